"""Leases, claims and signals, between members that each have their own connections."""

import asyncio
import time
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from sqlalchemy.exc import DBAPIError

from messaging.channel import Pace
from messaging.events import Address, Conversation, Message
from messaging.queues import inbox
from messaging.queues.shared_pacer import SharedPacer
from store import scopes
from store.cluster import LeaseLost
from store.database import Database
from store.postgres import cluster as leases
from tests.fakes.server import until

USER = "telegram:1"


@pytest.fixture
async def join(program, monkeypatch):
    """Its members have no heartbeat, so a lease changes only when a test says so."""

    async def join(leads=False):
        database = await stack.enter_async_context(Database.open(program.settings.database))
        cluster = database.backend.cluster(14400)
        stack.push_async_callback(cluster.leave)
        await cluster.join(leads=leads)
        return SimpleNamespace(database=database, cluster=cluster)

    monkeypatch.setattr(leases, "_HEARTBEAT_SECONDS", 3600)
    async with AsyncExitStack() as stack:
        yield join


async def put(member, clock, *lanes):
    event = Message(conversation=Conversation(user=USER, address=Address.direct(USER)), text="hi")
    async with member.database.write() as tx:
        return [row.id for row in await inbox.put_all(tx, [(event, n) for n in lanes], clock())]


async def claim(member, room=100):
    values = {"member": member.cluster.member, "platforms": ["telegram"], "room": room}
    return sorted(
        row[0] for row in await member.cluster.run(inbox.SHARED.claim_statement(), **values)
    )


def expire(program, member):
    program.sql("UPDATE leases SET ends_at = 0 WHERE member = ?", member.cluster.member)


@pytest.mark.postgres
async def test_a_worker_learns_of_a_new_leader_without_waiting_for_a_heartbeat(join):
    worker, leader = await join(), await join(leads=True)

    assert await until(lambda: worker.cluster.leader) == leader.cluster.member


@pytest.mark.postgres
async def test_racing_members_claim_each_lanes_oldest_row_once(join, clock):
    members = [await join() for _ in range(4)]
    numbers = await put(members[0], clock, *(f"lane {n % 200}" for n in range(400)))

    claimed = []
    for _ in range(40):  # in rounds, so that none can fall behind and be left with nothing
        claimed += await asyncio.gather(*(claim(member, room=3) for member in members))

    assert all(claimed[: len(members)])
    assert sorted(number for theirs in claimed for number in theirs) == numbers[:200]


@pytest.mark.postgres
@pytest.mark.parametrize("write", [inbox.finish, inbox.set_aside, inbox.count_failure])
async def test_a_member_cannot_commit_after_its_lease_even_before_it_hears(
    program, join, clock, write
):
    frozen = await join()
    await put(frozen, clock, "lane")
    await claim(frozen)
    waiting = await inbox.oldest(frozen.database, "lane", frozen.cluster.member)

    expire(program, frozen)

    assert frozen.cluster.holds_lease
    with pytest.raises(LeaseLost):
        async with frozen.database.write(scopes.of_user(USER)) as tx:
            await write(tx, waiting)
    assert program.sql("SELECT lane, failures FROM inbox") == [("lane", 0)]


@pytest.mark.postgres
async def test_a_frozen_members_open_transaction_ends_with_its_lease(program, join, clock):
    frozen, has_finished, thaw = await join(), asyncio.Event(), asyncio.Event()
    numbers = await put(frozen, clock, "lane")
    await claim(frozen)
    waiting = await inbox.oldest(frozen.database, "lane", frozen.cluster.member)

    async def turn():
        async with frozen.database.write(scopes.of_user(USER)) as tx:
            await inbox.finish(tx, waiting)
            has_finished.set()
            await thaw.wait()

    async with Database.open(program.settings.database) as database:
        other = SimpleNamespace(database=database, cluster=database.backend.cluster(60))
        running = asyncio.create_task(turn())
        await has_finished.wait()
        expire(program, frozen)

        await other.cluster.join(leads=False)
        async with asyncio.timeout(40), database.write(scopes.of_user(USER)):
            claimed = await claim(other)
        await other.cluster.leave()

    thaw.set()
    with pytest.raises(DBAPIError):
        await running
    assert claimed == numbers


@pytest.mark.postgres
async def test_a_dead_members_claims_are_free_without_waiting_for_its_lease(program, join, clock):
    dead = await join()
    numbers = await put(dead, clock, "lane")
    await claim(dead)
    assert await claim(await join()) == []

    program.sql(
        "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity"
        " JOIN leases ON process = application_name WHERE member = ?",
        dead.cluster.member,
    )

    assert await claim(await join()) == numbers
    with pytest.raises(LeaseLost):
        await dead.cluster.raise_when_lost()


@pytest.mark.postgres
async def test_signals_of_any_size_arrive_whole_and_in_order(join):
    sender, hearer, heard = await join(), await join(), []
    hearer.cluster.subscribe("news", heard.append)
    sent = ["a" * 50_000, "नेप्से\0" * 5000, None, None, {"n": 1}]

    for value in sent:
        sender.cluster.publish("news", value)

    await until(lambda: len(heard) == len(sent))
    assert heard == sent


@pytest.mark.postgres
@pytest.mark.parametrize("chats", ["one chat", "many chats"])
async def test_members_share_a_platforms_rate_limit(join, chats):
    gap, each = 0.05, 4
    pace = Pace(gap, gap, overall=0) if chats == "one chat" else Pace(0, 0, overall=gap)
    members = [await join() for _ in range(3)]

    async def send(member):
        pacer = SharedPacer(pace, "telegram", member.cluster, member.database)
        for _ in range(each // 2):
            await pacer.book(Address.direct(USER))
            while not await pacer.take_for_broadcast(Address.direct(USER)):  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    began = time.monotonic()
    await asyncio.gather(*map(send, members))

    assert time.monotonic() - began >= (each * len(members) - 1) * gap  # a slow machine passes


@pytest.mark.sqlite
async def test_a_worker_on_sqlite_is_refused(program):
    status, _, errors = await program.shell("run", "--worker")

    assert (status, "needs PostgreSQL" in errors) == (2, True)
