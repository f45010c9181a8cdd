"""Limits, approvals and deletion, when two processes act at the same moment."""

import asyncio
from datetime import date
from decimal import Decimal

import pytest

from agent.notifications.notifier import Notifier
from agent.notifications.reminders import send_reminders
from agent.turns import new_turn
from bots.terminal.session import Session
from messaging.events import Address, Conversation
from messaging.queues import outbox
from messaging.replies import plain
from portfolio.alerts import stored
from portfolio.alerts.stored import Reading
from store.scopes import of_user, subject
from store.unit_of_work import UnitOfWork
from tests.fakes.server import until
from tests.harness import text_of
from tests.races import must_wait, race, uncommitted
from tools.context import Caller, Role
from tools.runtime.limits import HOUR, RateReached, Window, take, take_from_each
from users import digests

pytestmark = pytest.mark.postgres

BUY = {"side": "buy", "symbol": "NABIL", "quantity": 10, "price": 600}
SELL = BUY | {"side": "sell"}
COUNT = "INSERT INTO limit_counts"
ASHA, ADMIN = "telegram:1", "telegram:9"


def limited(**limits):
    return pytest.mark.parametrize("limits", [limits])


async def card(assistant, tool, arguments, user=ASHA):
    outcome, turn = await Session(assistant, user).call(tool, arguments)
    assert outcome.status == "awaiting_approval", outcome.payload
    return turn


async def approving_both(program, here, there, first, second):
    taps = Session(here, ASHA).approve(first), Session(there, ASHA).approve(second)
    outcomes = await race(program, here.services.database, "UPDATE approvals", *taps)
    return [outcome and outcome.status for outcome in outcomes]


async def test_one_users_open_transaction_does_not_hold_up_anothers_turn(program, here, there):
    hers = Session(here, ASHA).say("/bought NABIL 10 600")

    async with uncommitted(here.services.database, "INSERT INTO ledger ", hers):
        for process, user in ((here, "bikash"), (there, "chandra")):
            his = asyncio.create_task(Session(process, user).say("/bought NABIL 20 600"))
            assert not await must_wait(program, his)
        stored = program.sql("SELECT user_id FROM ledger ORDER BY id")

    assert stored == [("local:bikash",), ("local:chandra",)]
    assert program.count("ledger") == 3


@pytest.mark.slow
async def test_nor_does_it_hold_up_a_real_second_process(program, here):
    async with here.services.database.write(of_user(ASHA)):
        asking = asyncio.create_task(program.shell("ask", "/language ne"))
        assert not await must_wait(program, asking)

    assert program.sql("SELECT pinned_language FROM users") == [("ne",)]


@limited(user_tool_calls_per_hour=1)
async def test_a_users_last_tool_call_is_made_once(program, here, there):
    calls = (Session(each, ASHA).call("get_index_value", {}) for each in (here, there))

    outcomes = await race(program, here.services.database, COUNT, *calls)

    assert [outcome.status for outcome, _ in outcomes] == ["ok", "error"]


async def test_the_last_place_of_a_bot_wide_limit_goes_to_one_user(program, here, there, clock):
    async def ask(database, user):
        async with database.write(of_user(user)) as tx:
            return await take(database, tx, Window("everyone", "", 1, HOUR), clock())

    one, other = here.services.database, there.services.database

    refusals = await race(program, one, COUNT, ask(one, ASHA), ask(other, ADMIN))

    assert refusals == (None, clock() + HOUR)


async def test_the_days_last_new_account_goes_to_one_network(program, here, there, clock):
    def sign_up(assistant, network):
        windows = Window("per_network", network, 5, HOUR), Window("per_day", "", 1, HOUR)
        return take_from_each(assistant.services.database, windows, clock())

    with pytest.raises(RateReached, match="per_day"):
        await race(program, here.services.database, COUNT, sign_up(here, "a"), sign_up(there, "b"))


@limited(pending_cards=1)
async def test_the_last_place_for_a_card_is_taken_once(program, here, there):
    asks = (Session(each, ASHA).call("record_trade", BUY) for each in (here, there))

    await race(program, here.services.database, "INSERT INTO approvals", *asks)

    assert program.count("approvals") == 1


async def test_a_card_that_is_approved_twice_at_once_runs_once(program, here, there):
    asking = await card(here, "record_trade", BUY)

    assert await approving_both(program, here, there, asking, asking) == ["ok", None]
    assert program.count("ledger") == 1


@limited(approved_actions=1)
async def test_two_cards_cannot_both_be_the_last_approved_action(program, here, there):
    cards = [await card(here, "record_trade", BUY | {"quantity": units}) for units in (10, 20)]

    assert await approving_both(program, here, there, *cards) == ["ok", "error"]
    assert program.count("ledger") == 1


async def test_the_same_units_cannot_be_sold_twice(program, here, there):
    await Session(here, ASHA).say("/bought NABIL 10 600")
    cards = [await card(here, "record_trade", SELL | {"price": price}) for price in (610, 620)]

    assert await approving_both(program, here, there, *cards) == ["ok", "error"]
    assert program.count("ledger") == 2


async def test_a_deletion_takes_with_it_what_was_being_written(program, here, there):
    asking = await card(there, "delete_my_data", {})
    buying, deleting = Session(here, ASHA).say("/bought NABIL 10 600"), Session(there, ASHA).approve

    await race(program, here.services.database, "INSERT INTO ledger ", buying, deleting(asking))

    assert program.count("ledger") == 0


async def test_a_deletion_takes_with_it_a_notice_that_was_being_queued(program, here, there):
    async def notify():
        async with Notifier(here.services, lambda _: None).addressing("local:me") as context:
            context.turn.say(plain("Your alert."))

    asking = await card(there, "delete_my_data", {}, "me")
    deleting = Session(there, "me").approve(asking)

    await race(program, here.services.database, "INSERT INTO outbox", notify(), deleting)

    assert (program.count("outbox"), program.count("notes")) == (0, 0)


async def test_a_deletion_takes_with_it_the_role_that_an_admin_was_giving(program, here, there):
    program.sql("INSERT INTO users (id, role) VALUES (?, 'admin')", ADMIN)
    giving = await Session(here, ADMIN).say(f"/allow {ASHA}")
    asking = await card(there, "delete_my_data", {})
    taps = Session(here, ADMIN).approve(giving), Session(there, ASHA).approve(asking)

    await race(program, here.services.database, "INSERT INTO users", *taps)

    assert program.sql("SELECT id FROM users") == [(ADMIN,)]


async def test_a_deletion_takes_with_it_a_strangers_request_to_that_admin(program, here, there):
    async def request_access():
        services, stranger = here.services, Conversation(address=Address.direct(ASHA), user=ASHA)
        async with UnitOfWork.on(services.database, of_user(ASHA)) as work:
            turn = new_turn(services.settings, stranger, work, "en")
            await here.runner.call(Caller(turn, Role.OUTSIDER), "command", "request_access", {})
            await outbox.put(await work.begin(), turn.replies, services.clock())

    program.sql("INSERT INTO users (id, role) VALUES (?, 'admin')", ADMIN)
    deleting = Session(there, ADMIN).approve(await card(there, "delete_my_data", {}, ADMIN))

    await race(program, here.services.database, "INSERT INTO outbox", request_access(), deleting)

    assert program.count("outbox") == 0


async def test_a_group_whose_digest_changes_hands_is_not_owed_it_twice(program, here, there):
    group, eve, day = Address(platform="telegram", chat="-1"), date(2026, 8, 20), date(2026, 8, 21)
    one, other = here.services.database, there.services.database

    async def subscribe(user):
        async with other.write(of_user(user)) as tx:
            await digests.subscribe(tx, digests.Subscription(group, user), eve)

    async def send():
        async with one.write(of_user(ASHA)) as tx:
            await digests.claim(tx, group, day)

    await subscribe(ASHA)
    await race(program, one, "UPDATE digests", send(), subscribe(ADMIN))

    assert await digests.owed(one, day) == []


async def test_prices_trip_alerts_while_another_is_being_removed(program, here, there):
    async def trip():
        async with there.services.database.write(subject("alerts")) as tx:
            await stored.trip(tx, [Reading("NABIL", "above", Decimal(800), date(2026, 8, 24))])

    for user in ("asha", "bikash"):
        await Session(here, user).say("/alert NABIL above 700")
    removing = Session(here, "asha").say("/unwatch NABIL")

    async with uncommitted(here.services.database, "DELETE FROM alerts", removing):
        tripping = asyncio.create_task(trip())
        assert not await must_wait(program, tripping)
    await tripping

    assert program.sql("SELECT user_id, tripped FROM alerts") == [("local:bikash", True)]


async def test_a_sale_that_commits_after_a_later_one_is_reminded_of(program, here, there):
    reminding = Notifier(there.services, lambda _: None)
    for user in ("asha", "bikash"):
        await Session(here, user).say("/bought NABIL 10 600 2026-08-03")
    await send_reminders(reminding)
    backend, looks = there.services.database.backend, []
    look = backend.open_writes
    backend.open_writes = lambda connection: looks.append(1) or look(connection)
    hers = Session(here, "asha").say("/sold NABIL 10 610")

    async with uncommitted(here.services.database, "INSERT INTO ledger ", hers):
        assert "NABIL" in text_of(await Session(there, "bikash").say("/sold NABIL 10 610"))
        job = asyncio.create_task(send_reminders(reminding))
        await until(lambda: job.done() or len(looks) > 1)
    await job
    await send_reminders(reminding)

    reminded = program.sql("SELECT user_id FROM outbox WHERE CAST(outgoing AS text) LIKE '%EDIS%'")
    assert sorted(reminded) == [("local:asha",), ("local:bikash",)]
