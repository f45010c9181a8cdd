"""Requests that the web chat's routes refuse."""

import asyncio
import json

import pytest

from agent.intake import worker
from bots.web.chat import writing
from tests.fakes.server import until
from tests.fakes.web import form, text_in
from tests.harness import ASHA, on

pytestmark = on("web")

KEY = "a-good-key"
JSON, FORM = "application/json", "multipart/form-data; boundary=b"
PART = '--b\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n'
MALFORMED = [
    ("messages", JSON, "{"),
    ("messages", JSON, "[" * 100_000),
    ("messages", JSON, b"\xff\xfe\xfd"),
    ("messages", JSON, "[]"),
    ("messages", JSON, json.dumps({"text": "hello"})),
    ("messages", JSON, json.dumps({"key": "short", "text": "hello"})),
    ("messages", JSON, json.dumps({"key": f"{KEY}\n", "text": "hello"})),
    ("messages", JSON, json.dumps({"key": KEY, "text": 5})),
    ("messages", JSON, json.dumps({"key": KEY, "text": " \n"})),
    ("messages", "text/plain", json.dumps({"key": KEY, "text": "hello"})),
    ("messages", "multipart/form-data", "no boundary"),
    ("messages", FORM, ""),
    ("messages", FORM, PART.format("key", KEY) + PART.format("text", "cut off")),
    ("messages", FORM, PART.format("key", KEY) + PART.format("other", "x") + "--b--\r\n"),
    ("messages", FORM, PART.format("text", "hello") + "--b--\r\n"),
    ("taps", JSON, json.dumps({"key": KEY, "message": "1", "action": "a"})),
    ("taps", JSON, json.dumps({"key": KEY, "message": 10**30, "action": "a"})),
    ("taps", JSON, json.dumps({"key": KEY, "message": 1, "action": "a" * 65})),
    ("home", JSON, "{}"),
]


async def device_of(bot):
    await bot.start()
    return await bot.chat.sign_in(bot.chat.user(ASHA))


async def test_what_is_malformed_is_refused_and_nothing_is_stored(bot, program, chat):
    phone = await device_of(bot)

    for route, kind, body in MALFORMED:
        sent = {"data": body, "headers": {"Content-Type": kind}}
        status, answer = await phone.call("POST", f"/api/chat/{route}", **sent)
        assert (status, answer["error"]) == (400, "bad_request"), body[:80]
    for path in ("messages", "messages?before=-1", "files/१", f"files/{10**30}", "stream?after=x"):
        assert (await phone.call("GET", f"/api/chat/{path}"))[0] == 400, path

    assert (await phone.call("GET", "/api/chat/suggestions?language=fr"))[0] == 400
    assert program.count("seen_events") == 0


async def test_every_route_needs_a_sign_in(bot, program, chat):
    phone = await device_of(bot)
    await program.change("DELETE FROM sign_ins")

    reads = ("", "/messages?before=9", "/files/1", "/suggestions", "/stream")
    statuses = [(await phone.call("GET", f"/api/chat{path}"))[0] for path in reads]
    statuses += [(await phone.post(route))[0] for route in ("messages", "taps", "home")]

    assert statuses == [401] * 8


@pytest.mark.parametrize(
    ("route", "kind", "body"),
    [
        ("messages", JSON, json.dumps({"key": KEY, "text": "/index"})),
        ("messages", FORM, PART.format("key", KEY) + PART.format("text", "/index") + "--b--\r\n"),
        ("taps", JSON, json.dumps({"key": KEY, "message": 1, "action": "a"})),
        ("home", JSON, json.dumps({"key": KEY})),
    ],
    ids=["message", "upload", "tap", "home"],
)
async def test_a_request_that_ends_after_its_sign_in_is_refused(
    bot, program, monkeypatch, route, kind, body
):
    phone, signed_in, was_let_in = await device_of(bot), writing.signed_in, asyncio.Event()

    async def noting(request):
        sign_in = await signed_in(request)
        was_let_in.set()
        return sign_in

    async def slowly():
        yield body[:5].encode()
        await was_let_in.wait()
        await program.change("DELETE FROM sign_ins")
        yield body[5:].encode()

    monkeypatch.setattr(writing, "signed_in", noting)
    sent = {"data": slowly(), "headers": {"Content-Type": kind}}

    status, _ = await phone.call("POST", f"/api/chat/{route}", **sent)

    assert (status, program.count("seen_events")) == (401, 0)


async def test_uploads_have_the_limits_that_the_page_is_told(bot, program, chat):
    program.limits["file_bytes"] = 100
    phone = await device_of(bot)
    limits = (await phone.get())["limits"]

    async def upload(*sizes):
        files = [(f"{number}.csv", b"x" * size) for number, size in enumerate(sizes)]
        return await phone.call("POST", "/api/chat/messages", data=form(KEY, files=files))

    too_many, too_large = await upload(*[1] * (limits["files"] + 1)), await upload(100, 100, 100, 1)
    await upload(limits["file_bytes"] + 1)

    await until(bot.is_quiet)
    assert (too_many[0], too_many[1]["error"]) == (413, "too_many_files")
    assert (too_large[0], too_large[1]["error"], limits["upload_bytes"]) == (413, "too_large", 300)
    assert "100 bytes" in text_in((await phone.get())["messages"][-1]["body"])


async def test_odd_characters_are_stored_and_come_back_as_text(bot, chat):
    phone, text = await device_of(bot), "/price <b>𝒩</b>\x00\u2028\n\nevent: end"

    _, whole = await phone.post("messages", text=text)
    _, halved = await phone.post("messages", text="/price \ud83d")

    assert text_in(whole["message"]["body"]) == text
    assert text_in(halved["message"]["body"]) == "/price ?"


async def test_under_overload_a_message_is_left_with_its_browser(bot, program, chat, monkeypatch):
    phone = await device_of(bot)
    with monkeypatch.context() as patch:
        patch.setattr(worker, "MAX_ARRIVING", 0)
        status, answer = await phone.post("messages", key=KEY, text="/index")
    assert (status, answer["error"], program.count("web_messages")) == (503, "busy", 0)

    assert (await phone.post("messages", key=KEY, text="/index"))[0] == 200
