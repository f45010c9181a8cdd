"""One smoke test against each emulator that somebody else wrote."""

import asyncio
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest

from bots.service import serve
from tests.fakes.anthropic import calls, says
from tests.fakes.telegram import TOKEN
from tests.ports import reserved_port
from tests.shared import require

HERE = Path(__file__).parent
INSTALLED = shutil.which("node") and (HERE / "node_modules").exists()


@asynccontextmanager
async def node(script, *arguments):
    require(INSTALLED, "Node.js and `make peers`")
    process = await asyncio.create_subprocess_exec(
        "node", HERE / script, *arguments, stdout=asyncio.subprocess.PIPE
    )
    try:
        yield (await process.stdout.readline()).decode().strip()
    finally:
        process.kill()
        await process.wait()


@pytest.fixture
def port():
    with reserved_port() as reserved:
        yield reserved


async def test_a_streamed_tool_call_against_aimock(program):
    async with node("aimock.mjs") as url:
        program.options["anthropic_base_url"] = url

        answer = await program.say("Did Nabil do well?")

    assert answer.startswith("NABIL closed at Rs 612.30.")


async def test_an_approval_against_telegram_test_api(program, model, port):
    model.will(
        calls("record_trade", side="buy", symbol="NABIL", quantity=10, price=610), says("Ok.")
    )
    person, chat = (
        {"id": 1, "first_name": "Investor", "is_bot": False},
        {"id": 1, "type": "private"},
    )
    message = {"botToken": TOKEN, "date": 1, "from": person, "chat": chat}
    async with node("telegram.cjs", str(port)) as url, aiohttp.ClientSession(url) as client:

        async def shown_with(words):
            async with asyncio.timeout(40):
                while True:
                    history = await client.post("/getUpdatesHistory", json={"token": TOKEN})
                    for update in (await history.json())["result"]:
                        if words in update.get("message", {}).get("text", ""):
                            return update
                    await asyncio.sleep(0.05)

        program.options |= {"telegram_bot_token": TOKEN, "telegram_url": url}
        async with program.assistant() as assistant:
            serving = asyncio.create_task(serve(assistant, stop := asyncio.Event()))
            try:
                await client.post("/sendMessage", json=message | {"text": "I bought 10 NABIL"})
                card = await shown_with("Record this purchase?")
                [[approve, _]] = card["message"]["reply_markup"]["inline_keyboard"]
                tapped = {"message": message | {"message_id": card["messageId"]}}
                await client.post(
                    "/sendCallback", json=message | tapped | {"data": approve["callback_data"]}
                )

                assert (await shown_with("✅ Approved"))["messageId"] == card["messageId"]
            finally:
                stop.set()
                await serving

    assert program.count("ledger") == 1
