"""One user's data never reaches a shared chat, and leaves when they say so."""

import asyncio
import json

import pytest

from store.tables import metadata
from tests.fakes.anthropic import Reply, calls, repeats_results, says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, on

SECRET = "7,771"


@pytest.fixture
async def investor(bot):
    await bot.command("bought 7771 NTC 880 2026-08-20 account secretaccount")


def in_the_group(chat):
    return " ".join(f"{s.text} {s.versions} {s.file}" for s in chat.shown if s.chat == chat.group)


def assert_nothing_leaked(chat, model):
    for seen in (in_the_group(chat), json.dumps(model.requests), " ".join(chat.notices)):
        assert not any(secret in seen for secret in (SECRET, "7771", "7,761", "secretaccount"))


@pytest.mark.usefixtures("investor")
@pytest.mark.parametrize(
    ("line", "private"),
    [("portfolio", SECRET), ("portfolio nosuch", "secretaccount"), ("log", "7771")],
)
async def test_a_command_in_a_group_answers_in_the_direct_chat(bot, chat, model, line, private):
    shown = {message.chat: message.text for message in await bot.command(line, group=True)}
    model.will(says("See your direct chat."))
    await bot.say("what was that?", group=True)

    assert private in shown[chat.direct(ASHA)]
    assert "see your direct chat" in shown[chat.group]
    assert_nothing_leaked(chat, model)


@pytest.mark.usefixtures("investor")
@pytest.mark.parametrize("arguments", [{}, {"account": "nosuch"}])
async def test_the_model_in_a_group_never_sees_the_result(bot, chat, model, arguments):
    model.will(Reply(calls=[("get_portfolio", arguments)] * 3), repeats_results)

    shown = await bot.say("judge my shares", group=True)

    assert sorted(message.chat for message in shown) == sorted([chat.group, chat.direct(ASHA)])
    assert_nothing_leaked(chat, model)


async def test_a_card_in_a_group_shows_only_that_it_was_done(bot, chat, model):
    await bot.command("bought 7771 NTC 880")
    sell = calls("record_trade", side="sell", symbol="NTC", quantity=10, price=880)
    model.will(sell, says("Approve it."), says("It went through."))
    _, card = await bot.say("I sold ten", group=True)

    [details] = await bot.tap(card, "Approve")
    await bot.say("done?", group=True)

    assert "Done. The details are in your direct chat" in card.text
    assert (details.chat, "You now hold 7,761" in details.text) == (chat.direct(ASHA), True)
    assert_nothing_leaked(chat, model)


async def test_the_reason_for_a_refusal_is_private_too(bot, chat, model):
    await bot.command("bought 7771 NTC 880")
    oversell = calls("record_trade", side="sell", symbol="NTC", quantity=9000, price=880)
    model.will(oversell, repeats_results)

    shown = await bot.say("I sold a lot", group=True) + await bot.command(
        "sold 9001 NTC 880", group=True
    )

    assert [SECRET in s.text for s in shown if s.chat == chat.direct(ASHA)] == [True, True]
    assert_nothing_leaked(chat, model)


@pytest.mark.usefixtures("investor")
@pytest.mark.parametrize("line", ["portfolio", "export"])
async def test_when_the_direct_chat_is_closed_the_group_gets_only_an_invitation(
    bot, chat, model, line
):
    chat.close_direct_chat(ASHA)

    *_, invitation = await bot.command(line, group=True)

    assert "Open a direct chat with me" in invitation.text
    if chat.name == "telegram":
        assert invitation.buttons == {
            "Open a direct chat": "https://t.me/mitra_test_bot?start=hello"
        }
    assert_nothing_leaked(chat, model)


async def test_a_private_card_cannot_be_pulled_into_a_group(bot, program, chat, model):
    trade = calls("record_trade", side="buy", symbol="NTC", quantity=7771, price=880)
    model.will(trade, says("Approve it."))
    _, card = await bot.say("I bought some")
    [public] = await bot.command("index", group=True)

    await bot.tap(public, card.buttons["Approve"])

    assert SECRET not in in_the_group(chat)
    assert program.count("ledger") == 0


@on("slack")
async def test_a_groups_card_answered_in_the_direct_chat_tells_the_group_nothing(bot, chat, model):
    await bot.command("bought 7771 NTC 880")
    chat.closed_chats.add(chat.group)
    sell = calls("record_trade", side="sell", symbol="NTC", quantity=10, price=880)
    model.will(sell, says("Approve it."), says("Yes."))
    _, card = await bot.command("I sold ten", group=True)

    await bot.tap(card, "Approve")
    await bot.command("did it work?", group=True)

    assert "You now hold 7,761" in card.text
    assert "7761" not in json.dumps(model.requests[-1]["messages"][-1])


@on("telegram")
async def test_an_export_does_not_hold_the_ones_still_waiting_to_be_sent(bot, program, chat):
    chat.gates["sendDocument"] = delivering = asyncio.Event()
    await bot.start()

    for _ in range(8):
        await chat.command(ASHA, "export")
    await until(lambda: program.count("outbox") == 8)
    delivering.set()
    await until(bot.is_quiet)

    assert max(len(export.file) for export in chat.shown) < 20_000


@on("telegram")
async def test_a_large_export_waits_compressed_and_arrives_whole(bot, program, chat, monkeypatch):
    monkeypatch.setattr("messaging.queues.packed_files.LARGE_BYTES", 100)
    await bot.command("bought 55 NABIL 610")
    chat.gates["sendDocument"] = delivering = asyncio.Event()

    await chat.command(ASHA, "export")
    [(waiting,)] = await until(lambda: program.sql("SELECT length(file) FROM outbox"))
    delivering.set()
    await until(bot.is_quiet)

    export = chat.shown[-1].file
    assert waiting < len(export) / 2
    assert json.loads(export)["tables"]["ledger"][0]["quantity"] == 55


async def test_a_direct_conversation_is_not_the_groups_context(bot, model):
    model.brain = says("Noted.")
    await bot.say("I hold 7771 units")

    await bot.say("what did I say?", group=True)

    assert "7771" not in json.dumps(model.requests[-1])


@pytest.mark.usefixtures("investor")
async def test_export_gives_a_user_their_own_data_only(bot, chat):
    await bot.command("bought 55 NABIL 610", BIKASH)

    [export] = [shown for shown in await bot.command("export", group=True) if shown.file]

    assert export.chat == chat.direct(ASHA)
    [entry] = json.loads(export.file)["tables"]["ledger"]
    assert (entry["symbol"], entry["quantity"], entry["price"]) == ("NTC", 7771, 880)
    assert str(BIKASH) not in export.file.decode()


def files_of(program):
    return b"".join(path.read_bytes() for path in program.home.glob("mitra.db*"))


@pytest.mark.usefixtures("mail")
async def test_deletion_ends_turns_and_leaves_no_trace_in_the_file(bot, program, chat, model):
    await bot.command("bought 55 NABIL 610", BIKASH)
    await bot.command("bought 7771 NTC 880 2026-08-20 account secretaccount")
    await bot.tap((await bot.command("paper buy 10 NTC 880"))[0], "Approve")
    for line in ("sold 1 NTC 880", "done", "watch NTC", "digest on", "timezone Doha"):
        await bot.command(line)
    await bot.command("email secretaddress@example.com")
    await program.change(
        "INSERT INTO access_requests VALUES (?, 'r', 'secretname', '{}', 'en', ?)",
        chat.user(ASHA),
        2 * 10**15,
    )
    await program.change("INSERT INTO accounts VALUES (?, 'secretname')", chat.user(ASHA))
    for rest, values in {
        "user_names VALUES (?, 'secretname')": (),
        "sign_in_links VALUES (?, ?, 2000000000000000)": (b"secret",),
        "sign_in_codes (user_id, attempt_hash, code_hash, guesses, expires_at) "
        "VALUES (?, ?, ?, 0, 2000000000000000)": (b"secret", b"secret"),
        "sign_ins (user_id, token_hash, id, device, signed_in_at, last_seen_at) "
        "VALUES (?, ?, 'a', 'secretdevice', 0, 2000000000000000)": (b"secret",),
    }.items():
        await program.change(f"INSERT INTO {rest}", chat.user(ASHA), *values)
    await program.change(
        "INSERT INTO ipo_applications VALUES (?, 'a', 'secretname', 'A', 'applied', 10, 1, "
        "'2026-08-21', NULL)",
        chat.user(ASHA),
    )
    await program.change(
        "INSERT INTO sips VALUES (?, 'secretname', 'SSIS', 1, 1, 'sambat', '2027-01-01', NULL)",
        chat.user(ASHA),
    )
    model.will(calls("record_trade", side="buy", symbol="NTC", quantity=1, price=880), says("Ok."))
    for row in (
        "web_chats VALUES (?, 1)",
        "web_messages VALUES (?, 1, 1, 'user', 'secretkey', false, '{}', 2000000000000000, NULL)",
        "web_uploads VALUES ('r', ?, 2000000000000000, 'secretfile')",
        "linked_chats VALUES (?, 'other', 'secretchat')",
    ):
        await program.change(f"INSERT INTO {row} ON CONFLICT DO NOTHING", chat.user(ASHA))
    await bot.say("ma secretword bhanchhu ho")
    await bot.command("price himalayan")
    [card] = await bot.command("delete_my_data")
    model.will(says("Never finished", gate=asyncio.Event()))
    await chat.say(ASHA, "secretquestion")
    await chat.say(ASHA, "secretqueued")
    await until(lambda: len(model.requests) == 3 and program.count("inbox") == 2)
    for table in metadata.sorted_tables:
        if table.info["holds"] == "personal" and table.name != "outbox":
            owner = table.info["owner"]
            assert program.sql(f"SELECT 1 FROM {table.name} WHERE {owner} = ?", chat.user(ASHA)), (
                table
            )

    assert await bot.tap(card, "Swikar") == []

    assert "Tapaiko data metiyo" in card.text
    await until(lambda: str(ASHA).encode() not in files_of(program))
    assert b"secret" not in files_of(program)
    assert len(model.requests) == 3
    assert "55" in (await bot.command("portfolio", BIKASH))[0].text


async def test_deleting_data_does_not_reset_limits(bot, program):
    program.limits["messages_per_minute"] = 1
    [card] = await bot.command("delete_my_data")
    await bot.tap(card, "Approve")

    [answer] = await bot.command("index")

    assert "limit of 1 messages a minute" in answer.text


@on("slack")
async def test_a_slash_command_in_a_chat_with_a_colleague_is_answered_privately(bot, chat):
    [answer] = await bot.command("portfolio", channel="DCOLLEAGUE")

    assert answer.chat == chat.direct(ASHA)
