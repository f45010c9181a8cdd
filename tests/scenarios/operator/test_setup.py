"""`setup`, for a newcomer and for an operator who comes back."""

import asyncio
import io
import os
import re
import signal
import sys
import tomllib
from contextlib import AsyncExitStack
from subprocess import PIPE

import pytest

from bots.setup.interview import interview
from bots.telegram import admission
from config.problems import OperatorError
from config.saving import save_settings
from config.settings import load_settings
from tests.fakes.anthropic import API_KEY, WORKSPACE
from tests.fakes.server import until
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN, SECRET
from tests.fakes.telegram import TOKEN
from tests.harness import ASHA, BIKASH, NOWHERE

SKIP = ""


class Operator:
    def __init__(self, program, monkeypatch, capsys):
        self._program, self._monkeypatch, self._capsys = program, monkeypatch, capsys
        self.file = program.home / "settings.toml"
        self._seen = ""

    async def answers(self, *lines):
        for variable, value in self._program.environment.items():
            if variable.startswith(("MITRA_", "ANTHROPIC_", "TELEGRAM_", "SLACK_")):
                self._monkeypatch.setenv(variable, value)
        typed = io.BytesIO("".join(f"{line}\n" for line in lines).encode())
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(typed))
        await interview(load_settings())

    @property
    def sees(self):
        self._seen += self._capsys.readouterr().out
        return " ".join(self._seen.split())

    @property
    def saved(self):
        return tomllib.loads(self.file.read_text()) if self.file.exists() else {}


@pytest.fixture
def operator(program, no_tokens, monkeypatch, capsys):
    return Operator(program, monkeypatch, capsys)


async def test_each_token_is_checked_and_saved_for_the_owner_alone(operator, slack, model):
    await operator.answers(f"  {TOKEN} ", BOT_TOKEN, APP_TOKEN, API_KEY, "n")

    assert operator.saved == {
        "telegram_bot_token": TOKEN,
        "slack_bot_token": BOT_TOKEN,
        "slack_app_token": APP_TOKEN,
        "anthropic_api_key": API_KEY,
    }
    assert [path.stat().st_mode & 0o777 for path in (operator.file, operator.file.parent)] == [
        0o600,
        0o700,
    ]
    assert [method for method, _ in slack.calls] == ["auth.test", "apps.connections.open"]
    assert (len(model.requests), "@mitra_test_bot" in operator.sees) == (1, True)
    assert not any(token in operator.sees for token in operator.saved.values())


async def test_a_key_that_needs_a_workspace_is_saved_with_one_that_works(operator, model):
    model.key_is_scoped = False

    await operator.answers(SKIP, SKIP, API_KEY, TOKEN, "wrkspc_01Another", WORKSPACE)

    assert operator.saved == {"anthropic_api_key": API_KEY, "anthropic_workspace_id": WORKSPACE}
    assert "That is not like wrkspc_" in operator.sees


async def test_a_key_is_not_saved_without_the_workspace_that_it_needs(operator, model):
    model.key_is_scoped = False

    await operator.answers(SKIP, SKIP, API_KEY)

    assert operator.saved == {}


async def test_a_key_that_is_already_set_is_asked_for_its_workspace(operator, program, model):
    model.key_is_scoped = False
    program.options["anthropic_api_key"] = API_KEY

    await operator.answers(SKIP, SKIP, WORKSPACE)

    assert operator.saved == {"anthropic_workspace_id": WORKSPACE}


async def test_every_token_can_be_skipped(operator):
    await operator.answers()

    assert not operator.file.exists()
    assert "a chat in the terminal" in operator.sees


async def test_a_refused_token_is_asked_for_again_and_never_saved(operator):
    await operator.answers(f"{TOKEN}x", TOKEN, f"{BOT_TOKEN}x", SKIP, f"{API_KEY}x", SKIP, "n")

    assert operator.saved == {"telegram_bot_token": TOKEN}
    assert operator.sees.count("paste it here") == 3


@pytest.mark.parametrize("pasted", [BOT_TOKEN, API_KEY, "टोकन", f"{TOKEN}/../x", f'"{TOKEN}"'])
async def test_what_is_no_telegram_token_is_not_sent_to_telegram(operator, program, pasted):
    program.options["telegram_url"] = NOWHERE

    await operator.answers(pasted)

    assert "That is not like 123456789:" in operator.sees
    assert "did not answer" not in operator.sees


@pytest.mark.parametrize(("answer", "saved"), [("y", {"telegram_bot_token": TOKEN}), (SKIP, {})])
async def test_a_token_that_cannot_be_checked_is_saved_only_on_request(
    operator, program, answer, saved
):
    program.options["telegram_url"] = NOWHERE

    await operator.answers(TOKEN, answer)

    assert operator.saved == saved


async def test_a_second_setup_keeps_all_that_it_is_not_told_to_change(operator, program):
    program.home.mkdir()
    rest = f'# Ours\ntelegram_bot_token = "{TOKEN}"\n\n[limits]\nalerts = 5  # enough\n'
    operator.file.write_text(f'anthropic_api_key = "sk-ant-old"\n{rest}')
    operator.file.chmod(0o644)

    await operator.answers(SKIP, BOT_TOKEN, SKIP, SECRET, API_KEY, "n")

    assert operator.file.read_text() == (
        f'slack_bot_token = "{BOT_TOKEN}"\nslack_signing_secret = "{SECRET}"\n'
        f'anthropic_api_key = "{API_KEY}"\n{rest}'
    )
    assert operator.file.stat().st_mode & 0o777 == 0o600


def test_a_file_that_cannot_be_changed_safely_is_left_as_it_is(tmp_path):
    written = 'anthropic_api_key = """\nsk-ant-old"""\n'
    (tmp_path / "settings.toml").write_text(written)

    with pytest.raises(OperatorError, match="Edit it by hand"):
        save_settings(tmp_path, {"anthropic_api_key": API_KEY})

    assert (tmp_path / "settings.toml").read_text() == written


async def test_half_of_slacks_tokens_is_not_saved(operator):
    await operator.answers(SKIP, BOT_TOKEN, SKIP, SKIP)

    assert (operator.saved, "was not saved" in operator.sees) == ({}, True)


async def test_a_token_that_the_environment_would_override_is_not_asked_for(operator, tmp_path):
    (tmp_path / ".env").write_text(f"TELEGRAM_BOT_TOKEN={TOKEN}\n")

    await operator.answers(SKIP, API_KEY, "n")

    assert "TELEGRAM_BOT_TOKEN is set in .env" in operator.sees
    assert operator.saved == {"anthropic_api_key": API_KEY}


async def test_only_whoever_sends_the_code_becomes_admin(operator, program, telegram):
    await telegram.say(BIKASH, "/start")
    setting_up = asyncio.create_task(operator.answers(TOKEN))
    [code] = await until(lambda: re.findall(r"t.me/mitra_test_bot\?start=(\d+)", operator.sees))

    await telegram.say(BIKASH, "/start 1234567890")
    await telegram.say(BIKASH, f"/start {code}", group=True)
    await telegram.say(ASHA, f"/start {code}")
    await setting_up

    assert program.sql("SELECT id, role FROM users") == [(f"telegram:{ASHA}", "admin")]
    assert len(telegram.updates) == 4

    await operator.answers()
    assert operator.sees.count("no admin yet") == 1


@pytest.mark.parametrize("obstacle", ["polling", "webhook", "did not come", "is running"])
async def test_when_the_code_cannot_come_it_tells_the_other_way(
    operator, program, telegram, monkeypatch, obstacle
):
    telegram.has_a_rival = obstacle == "polling"
    telegram.webhook_info["url"] = "https://old.example" if obstacle == "webhook" else ""
    if obstacle == "did not come":
        monkeypatch.setattr(admission, "_PATIENCE_MINUTES", 0)

    async with program.assistant() as assistant, AsyncExitStack() as stack:
        if obstacle == "is running":
            lock = assistant.services.database.backend.run_lock(stand_by=False)
            await stack.enter_async_context(lock)
        await operator.answers(TOKEN)

    assert re.search(f"not let in.*{obstacle}.*nepse-mitra users admin", operator.sees)
    assert operator.saved == {"telegram_bot_token": TOKEN}


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
async def test_a_terminal_does_not_show_the_token_and_ctrl_c_keeps_it(program, no_tokens):
    keyboard, terminal = os.openpty()
    os.set_blocking(keyboard, False)
    process = await program.spawn(
        "setup", stdin=terminal, stdout=terminal, stderr=PIPE, start_new_session=True
    )
    await process.stderr.readuntil(b"(Enter skips): ")
    os.write(keyboard, f"{TOKEN}\n".encode())
    await process.stderr.readuntil(b"(Enter skips): ")
    process.send_signal(signal.SIGINT)
    _, errors = await process.communicate()
    screen = os.read(keyboard, 10_000).decode()
    for descriptor in (keyboard, terminal):
        os.close(descriptor)

    assert ("@mitra_test_bot" in screen, TOKEN in screen) == (True, False)
    assert (process.returncode, b"Traceback" in errors) == (130, False)
    assert TOKEN in (program.home / "settings.toml").read_text()
