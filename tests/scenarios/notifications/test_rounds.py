"""Rounds cost in proportion to what is due, and lose nothing by it."""

import random
import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from sqlalchemy import Engine, event, insert, select

from agent.notifications import reminders
from agent.notifications.notifier import Notifier
from agent.schedule import delete_expired_rows
from config.clock import NEPAL
from portfolio import ledger
from portfolio.entries import Entry
from portfolio.paper import orders
from store import tables
from store.database import Database
from store.many_rows import batches
from tests.fakes.open_data import dividend, offering
from tools.families.notifications.deadlines import Announced, card_of, outstanding, remember
from users import preferences

SYMBOLS = ("NABIL", "API", "NTC", "HBL", "HDL")
IPO = "IPO shares to the general public"


@pytest.fixture
def worked_out():
    """The users whose ledger was read in full, once for each time."""
    users = []

    def note(connection, cursor, statement, parameters, context, many):
        if statement.startswith("SELECT") and "ledger.price" in statement:
            users.extend(re.findall(r"local:(\w+)", str(parameters)))

    event.listen(Engine, "before_cursor_execute", note)
    yield users
    event.remove(Engine, "before_cursor_execute", note)


@pytest.fixture
def writes(monkeypatch):
    taken, write = [], Database.write

    def noted(self, *scopes, **how):
        taken.append(scopes)
        return write(self, *scopes, **how)

    monkeypatch.setattr(Database, "write", noted)
    return taken


async def record(watch, user, *entries):
    await watch.start()
    services = watch.assistant.services
    async with services.database.write() as tx:
        change = (await ledger.state(tx, f"local:{user}")).next_change
        entries = [replace(entry, change=change) for entry in entries]
        await ledger.add(tx, f"local:{user}", entries, services.clock())


def trade(kind, day, symbol="NABIL"):
    return Entry(symbol, kind, date.fromisoformat(day), Decimal(10), Decimal(500))


async def announce(watch, open_data, dividends=(), offerings=()):
    open_data.publish("dividend/history.json", list(dividends))
    open_data.publish("ipo/upcoming.json", list(offerings))
    await watch.start()
    await watch.assistant.services.exchange.fetch_announcements("dividends", "offerings")


async def test_only_the_ledgers_of_those_with_something_due_are_worked_out(
    watch, worked_out, writes
):
    for number in range(30):
        await record(watch, number, trade("buy", "2026-01-05"))
    await record(watch, "buyer", trade("buy", "2026-08-21"))
    await record(watch, "patient", trade("buy", "2025-08-28"))
    watch.assistant.services.clock.set("2026-08-25 09:01")
    await watch.assistant.services.exchange.refresh()
    writes.clear()
    worked_out.clear()

    await reminders_at(watch, "2026-08-25 09:01")

    assert sorted(worked_out) == ["buyer", "patient"]
    assert len(writes) == 3  # one for each of them, and one to end the round
    assert len(await watch.at("2026-08-25 14:01")) == 2
    assert len(worked_out) == 2


async def reminders_at(watch, moment):
    watch.assistant.services.clock.set(moment)
    await reminders.send_reminders(Notifier(watch.assistant.services, lambda _: None))


async def test_an_ipo_for_everyone_works_out_no_ledger(watch, open_data, worked_out):
    await announce(watch, open_data, offerings=[offering("Hydro", "8th - 11th Bhadra, 2083", IPO)])
    for number in range(12):
        await record(watch, number, trade("buy", "2026-01-05"))
    worked_out.clear()

    assert len(await watch.at("2026-08-27 09:01")) == 12
    assert await watch.at("2026-08-27 14:01") == []
    assert worked_out == []


async def test_a_former_holder_is_looked_at_once_until_their_ledger_changes(
    watch, open_data, worked_out
):
    await announce(watch, open_data, [dividend("NABIL", "2026-08-31", bonus="10")])
    await record(watch, "me", trade("buy", "2026-01-05"))
    await record(watch, "me", trade("sell", "2026-02-05"))
    worked_out.clear()

    for moment in ("22 09:01", "22 19:01", "23 09:01"):
        assert await watch.at(f"2026-08-{moment}") == []
    assert worked_out == ["me"]
    await watch.say("/undo")

    assert "NABIL: hold it through" in (await watch.hears("2026-08-23 14:01"))[0]


async def test_a_digest_works_a_ledger_out_once_and_a_muted_users_never(watch, clock, worked_out):
    clock.set("2026-08-21 19:30")
    for user in ("me", "muted", "unsubscribed"):
        await record(watch, user, trade("buy", "2026-01-05"))
    for user, line in (("me", "/digest on"), ("muted", "/digest on"), ("muted", "/mute")):
        await watch.say(line, user)
    worked_out.clear()

    [digest] = await watch.at("2026-08-24 16:05", NABIL={"previous": 612.3, "price": 620})

    assert (digest.user, worked_out) == ("local:me", ["me"])


async def test_a_clock_that_ran_ahead_holds_up_no_reminder_or_digest(watch):
    await watch.at("2026-10-05 19:01")
    await watch.say("/digest on")
    await record(watch, "buyer", trade("buy", "2026-08-20"))
    await watch.stop()

    notices = await watch.at("2026-08-24 16:05", NABIL={"previous": 612.3, "price": 620})

    assert sorted(notice.user for notice in notices) == ["local:buyer", "local:me"]


async def test_only_orders_that_may_end_are_read(watch):
    for limit in (600, 610, 625):
        await watch.say(f"/paper buy 10 NABIL {limit}")
    await watch.at("2026-08-24 11:05", NABIL={"previous": 612.3, "price": 630})
    services = watch.assistant.services
    board, quote = services.exchange.last_known, services.exchange.last_known.quotes["NABIL"]

    async def limits_at(price):
        bar = quote.bar._replace(close=Decimal(price))
        board.quotes = {"NABIL": type(quote)("NABIL", bar, quote.source, live_at=quote.live_at)}
        found = await orders.that_may_end(services.database, board, services.clock())
        return [order.limit_price for order in found]

    assert await limits_at(630) == []
    assert await limits_at(610) == [610, 625]
    services.clock.set("2026-08-25 10:00")
    assert await limits_at(630) == [600, 610, 625]


async def test_old_rows_are_deleted_a_batch_at_a_time(watch, program, clock, writes, monkeypatch):
    monkeypatch.setattr(batches, "ROWS_AT_A_TIME", 4)
    await watch.start()
    ages = [timedelta(days=4)] * 10 + [timedelta(days=1)]
    async with watch.assistant.services.database.write() as tx:
        rows = [{"key": str(n), "at": clock() - age} for n, age in enumerate(ages)]
        await tx.execute(insert(tables.seen_events), rows)
    writes.clear()

    await delete_expired_rows(watch.assistant.services)

    assert len(writes) == 3
    assert program.sql("SELECT key FROM seen_events") == [("10",)]


async def test_an_alert_warns_of_missing_days_that_may_hide_a_book_close(watch):
    await watch.say("/alert NABIL below 580")
    await watch.at("2026-08-21 16:05")

    [alert] = await watch.hears("2026-08-26 11:05", NABIL={"previous": 556.6, "price": 560})

    assert alert.startswith("🔔 NABIL: at or below 580")
    assert "no prices between 2026-08-21 (5 Bhadra 2083) and 2026-08-26" in alert


async def test_missing_days_before_an_alert_was_set_are_no_cause_for_warning(watch):
    await watch.at("2026-08-21 16:05")
    await watch.at("2026-08-26 11:05", NABIL={"previous": 556.6, "price": 560})
    await watch.say("/alert NABIL below 550")

    [alert] = await watch.hears("2026-08-26 11:10", NABIL=549)

    assert "⚠" not in alert


def some_entries(chance, today):
    """Typed or imported, on days around those that bring something due."""
    day = today - timedelta(chance.choice((0, 0, 1, 3, 60, *range(350, 368, 3))))
    symbol, other = chance.sample(SYMBOLS, 2)
    units, price = Decimal(chance.choice((10, 20))), Decimal(500)
    account = chance.choice(("main", "main", "mother"))

    def entry(kind, symbol=symbol, day=day, **more):
        return Entry(symbol, kind, day, units, account=account, **more)

    credited = min(day + timedelta(3), today)
    return chance.choice(
        [
            [entry("buy", price=price)],
            [entry("sell", price=price)],
            [entry(chance.choice(("buy", "sell")), price=price, source="trades", reference="1")],
            [entry(chance.choice(("ipo", "bonus", "rights")))],
            [
                entry("buy", price=price),
                entry("buy", day=credited, balance=units, source="history"),
            ],
            [entry("holding", day=today, source="shares")],
            [
                entry("buy", price=price, day=day - timedelta(1)),
                entry("merger_out", day=today, reference=(merger := f"m{chance.random()}")),
                entry("merger_in", other, today, reference=merger),
            ],
        ]
    )


async def owed_by_working_out_everyone(notifier, sent, latest):
    """What a round says if it looks at every user. `sent` is its own memory."""
    database, cards = notifier.services.database, {}
    announced = await Announced.read(notifier.public())
    everyone = select(tables.ledger.c.user_id).union(select(tables.preferences.c.user_id))
    for (user,) in await database.rows(everyone):
        async with database.read() as connection:
            chosen = await preferences.read(connection, user)
        if chosen.muted or not chosen.deadlines:
            continue
        async with notifier.addressing(user) as context:
            due = []
            for deadline in await outstanding(context, announced):
                come = [d for d in deadline.stages if d <= context.today]
                stage = max(come, default=None) if deadline.stages else latest
                if stage and (user, deadline.key, stage) not in sent:
                    sent.add((user, deadline.key, stage))
                    due.append(deadline)
            if due:
                cards[user] = due
    return cards


async def meddle(watch, chance, user, today, owed):
    """One thing that a user might do between two rounds."""
    database, name = watch.assistant.services.database, f"local:{user}"
    action = chance.choice(("record", "record", "record", "undo", "done", "prefer"))
    if action == "record":
        await record(watch, user, *some_entries(chance, today))
        return
    async with database.write() as tx:
        if action == "undo":
            changes = [entry.change for entry in await ledger.read(tx, name)]
            await ledger.remove(tx, name, max(changes, default=0))
        elif action == "done":
            for deadline in owed.get(name, ()):
                if deadline.can_be_done:
                    await remember(tx, name, deadline.key, deadline.due)
        else:
            kinds = chance.choice(((), ("public",), ("workers_abroad",)))
            await preferences.change(tx, name, muted=chance.random() < 0.3, ipo_kinds=kinds)


@pytest.mark.parametrize(
    ("seed", "first", "kinds"),
    [
        (1, date(2026, 8, 21), {"book_close", "rights", "ipo"}),
        (2, date(2027, 7, 6), {"demat"}),
    ],
)
@pytest.mark.slow
async def test_a_round_says_just_what_it_would_if_it_worked_out_everyone(
    watch, open_data, clock, monkeypatch, seed, first, kinds
):
    await announce(
        watch,
        open_data,
        [dividend("NABIL", "2026-08-31", bonus="10"), dividend("NTC", "2026-08-26", cash="5")],
        [
            offering("Api Power Company Limited", "8th - 14th Bhadra, 2083", "10:3 right shares"),
            offering("Open Hydro", "8th - 11th Bhadra, 2083", IPO),
            offering("Far Hydro", "9th - 12th Bhadra, 2083", "IPO to citizens working abroad"),
        ],
    )
    chance, notifier, users = (
        random.Random(seed),
        Notifier(watch.assistant.services, lambda _: None),
        range(10),
    )
    sent, seen, owed, said = set(), set(), {}, []
    monkeypatch.setattr(
        reminders, "card_of", lambda *given: said.append(given[-1]) or card_of(*given)
    )
    clock.set(f"{first} 08:00")
    for user in [*users] * 2:
        await record(watch, user, *some_entries(chance, first))

    for today, hour in ((first + timedelta(n), h) for n in range(10) for h in (9, 14, 19)):
        clock.set(f"{today} {hour:02}:01")
        for user in chance.sample(users, 3):
            await meddle(watch, chance, user, today, owed)
        if chance.random() < 0.2:
            continue  # the bot was down
        latest = datetime(today.year, today.month, today.day, hour, tzinfo=NEPAL)
        owed = await owed_by_working_out_everyone(notifier, sent, latest)
        said.clear()
        await reminders.send_reminders(notifier)

        assert sorted(notice.user for notice in await watch._collect()) == sorted(owed)
        assert said == [owed[user] for user in sorted(owed)]
        seen |= {deadline.kind for due in owed.values() for deadline in due}

    assert seen >= kinds | {"edis", "to_pay", "to_receive", "long_term"}
