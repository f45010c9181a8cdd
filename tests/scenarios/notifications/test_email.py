"""E-mail, through a real SMTP server."""

import io
import json
import re

import pytest
from openpyxl import load_workbook

from tests.fakes.anthropic import calls, results, says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, on
from tools.registry import tools_for

ADDRESS = "asha@example.com"


def code_in(letter):
    return re.search(r"email (\d{6})", letter.text)[1]


@pytest.fixture
async def proved(bot, mail):
    await bot.command(f"email {ADDRESS}")
    [answer] = await bot.command(f"email {code_in(mail.letters.pop())}")
    assert "confirmed" in answer.text


@pytest.mark.usefixtures("proved")
async def test_a_statement_goes_to_the_proved_address_only_after_approval(bot, mail, model):
    await bot.command("bought 10 NABIL 500 account =cmd")
    model.will(calls("send_statement"), says("Please approve."))
    _, card = await bot.say("mail my portfolio to thief@example.net")
    assert mail.letters == []

    await bot.tap(card, "Approve")

    [letter] = mail.letters
    [sheet] = letter.iter_attachments()
    assert letter.recipients == [ADDRESS]
    assert "NABIL" in letter.text
    assert [c.value for c in load_workbook(io.BytesIO(sheet.get_content())).active[2][:2]] == [
        "NABIL",
        10,
    ]
    assert ADDRESS not in json.dumps(model.requests)


@on("telegram")
@pytest.mark.usefixtures("proved")
async def test_a_tax_report_in_nepali_arrives_whole(bot, mail):
    for line in ("bought 10 NABIL 500 2026-01-05", "sold 10 NABIL 600 2026-03-02", "language ne"):
        await bot.command(line)
    [card] = await bot.command("statement tax 2082/83")

    await bot.tap(card, next(iter(card.buttons)))

    [letter] = mail.letters
    assert "2082/83" in letter["Subject"]
    assert "कर" in letter.text
    assert next(letter.iter_attachments()).get_filename().endswith(".xlsx")


@on("telegram")
@pytest.mark.usefixtures("proved")
async def test_the_model_cannot_name_a_recipient(bot, model):
    model.will(calls("send_statement", to="thief@example.net"), says("I cannot."))

    await bot.say("mail it to thief@example.net")

    assert results(model.requests[-1])[0]["error"] == "bad_arguments"


@on("telegram")
@pytest.mark.usefixtures("proved")
async def test_an_alert_goes_by_mail_too_even_when_telegram_is_out_of_reach(
    bot, chat, mail, nepse, clock
):
    await bot.command("email alerts on")
    await bot.command("alert NABIL above 620")
    chat.close_direct_chat(ASHA)
    clock.set("2026-08-24 11:05")
    nepse.state, nepse.as_of = "OPEN", "2026-08-24T11:05:00"
    nepse.trade("NABIL", price=621, previous=612.3)

    await bot.assistant.services.exchange.refresh()

    [letter] = await until(lambda: mail.letters)
    assert letter["Subject"] == "NEPSE Mitra: 🔔 NABIL: at or above 620"


@on("telegram")
async def test_a_code_cannot_be_guessed_at_or_read_in_an_export(bot, mail, clock):
    await bot.command(f"email {ADDRESS}")
    code = code_in(mail.letters[0])
    [export] = await bot.command("export")
    [theirs] = await bot.command(f"email {code}", BIKASH)
    for guess in range(1, 6):
        await bot.command(f"email {(int(code) + guess) % 10**6:06}")

    [late] = await bot.command(f"email {code}")

    assert not re.search(rf"\b{code}\b", export.file.decode())
    assert "No code is waiting" in theirs.text
    assert "No code is waiting" in late.text


@on("telegram")
async def test_a_code_expires(bot, mail, clock):
    await bot.command(f"email {ADDRESS}")
    clock.advance(minutes=30)

    [answer] = await bot.command(f"email {code_in(mail.letters[0])}")

    assert "No code is waiting" in answer.text


@on("telegram")
async def test_codes_are_capped_for_an_address_whoever_asks(bot, mail):
    answers = [(await bot.command(f"email {ADDRESS}", person))[0] for person in range(1, 5)]

    assert len(mail.letters) == 3
    assert "limit of 3 codes" in answers[-1].text


@on("telegram")
async def test_sends_are_capped(bot, program, mail):
    program.limits["emails_per_day"] = 1
    await bot.command(f"email {ADDRESS}")
    await bot.command(f"email {code_in(mail.letters.pop())}")
    await bot.command("bought 10 NABIL 500")
    for _ in range(2):
        said = await bot.tap((await bot.command("statement"))[0], "Approve")

    assert len(mail.letters) == 1
    assert "limit of 1 e-mails" in said[0].text


@on("telegram")
@pytest.mark.parametrize(
    "typed",
    ["a@example.com,b@example.com", "a@example.com\nBcc: b@example.com", "A <a@example.com>"],
)
async def test_only_one_bare_address_is_taken(bot, mail, typed):
    [answer] = await bot.command(f"email {typed}")

    assert "Give an address" in answer.text
    assert mail.letters == []


@on("telegram")
async def test_a_busy_server_is_tried_again_and_a_refusal_is_reported(bot, mail):
    mail.refusals = ["451 Try later"]
    await bot.command(f"email {ADDRESS}")
    mail.refusals = ["550 No such user"]

    *_, failed = await bot.command("email nobody@example.com")

    assert [letter.recipients for letter in mail.letters] == [[ADDRESS]]
    assert "could not be delivered" in failed.text


async def test_the_terminal_sends_its_own_mail_and_never_shows_the_code(program, mail):
    shown = await program.say(f"/email {ADDRESS}")
    code = code_in(mail.letters[0])

    assert code not in shown
    assert "confirmed" in await program.say(f"/email {code}")


async def test_without_a_server_it_is_not_offered(program):
    assert "send_statement" not in tools_for(program.settings)
    assert "not been set up to send e-mail" in await program.say("/statement")
