import asyncio
from datetime import timedelta

import pytest

from messaging.channel import Pace, Rejected, TryLater, Unreachable
from messaging.events import EMAIL, Address
from messaging.queues import outbox
from messaging.queues.dispatcher import BROADCASTS_AT_ONCE, Dispatcher
from messaging.queues.pacer import Pacer
from messaging.replies import Outgoing, Post
from messaging.text.styled import Styled
from store.database import Database
from tests.fakes.server import until
from tests.timing import NEVER


class Recorder:
    pace = Pace(0, 0, 0)

    def __init__(self, platform):
        self.platform, self.sent, self.begun = platform, [], []
        self.faults, self.gates = {}, {}

    async def send(self, outgoing):
        text = outgoing.post.body.text
        self.begun.append(text)
        if text in self.faults:
            raise self.faults.pop(text)
        if text in self.gates:
            await self.gates[text].wait()
        self.sent.append(text)
        return "1"


class Office:
    def __init__(self, database, clock):
        self.database, self.clock = database, clock
        self.chat, self.mail = Recorder("telegram"), Recorder(EMAIL)
        senders = {"telegram": self.chat, EMAIL: self.mail}
        self.dispatcher = Dispatcher(database, senders, clock, paced=True)

    async def queue(self, *messages):
        async with self.database.write() as tx:
            await outbox.put(tx, messages, self.clock())
        self.dispatcher.wake(messages)

    async def deliver(self, *messages):
        await self.queue(*messages)
        await self.dispatcher.resume()
        await self.dispatcher.drain(30)
        return self.chat.sent


@pytest.fixture
async def office(program, clock):
    async with Database.open(program.settings.database) as database:
        office = Office(database, clock)
        yield office
        await office.dispatcher.drain(0)


def message(text, due_at=None, chat="1", platform="telegram", **more):
    address = Address(platform=platform, chat=chat, shared=chat.startswith("-"))
    post = Post(body=Styled(text=text))
    return Outgoing(address=address, user="telegram:1", post=post, due_at=due_at, **more)


async def test_a_broadcast_waits_for_its_time_and_holds_up_nothing(office, clock):
    later = message("later", clock() + timedelta(days=3))
    assert await office.deliver(later, message("now", clock()), message("reply")) == [
        "reply",
        "now",
    ]
    clock.advance(days=3)
    assert (await office.deliver())[2:] == ["later"]


async def test_a_reply_passes_a_crowd_of_broadcasts_even_in_the_same_chat(
    office, clock, monkeypatch
):
    monkeypatch.setattr("messaging.queues.dispatcher._SLOW_SECONDS", NEVER)
    office.chat.gates["brief"] = gate = asyncio.Event()
    await office.queue(*(message("brief", clock(), chat=str(n)) for n in range(30)))
    await until(lambda: len(office.chat.begun) == BROADCASTS_AT_ONCE)
    await office.queue(message("reply", chat="0"))
    await until(lambda: office.chat.sent)
    assert office.chat.begun == ["brief"] * BROADCASTS_AT_ONCE + ["reply"]
    gate.set()
    assert await office.deliver() == ["reply"] + ["brief"] * 30


async def test_a_postponed_broadcast_keeps_its_place_and_frees_the_lane(office, clock):
    office.chat.faults["first"] = TryLater("flood", 3600)
    assert await office.deliver(message("first", clock()), message("other", clock(), "2")) == [
        "other"
    ]
    assert await office.deliver(message("second", clock())) == ["other"]
    clock.advance(hours=1)
    assert await office.deliver() == ["other", "first", "second"]


async def test_postponing_does_not_keep_a_broadcast_alive_for_ever(office, clock, program):
    office.chat.faults["news"] = TryLater("down", 47 * 3600)
    await office.deliver(message("news", clock()))
    clock.advance(hours=49)
    assert await office.deliver() == []
    assert program.count("outbox") == 0


async def test_a_broadcast_for_a_lost_group_goes_to_nobody(office, clock, program):
    office.chat.faults["brief"] = Unreachable("removed")
    assert await office.deliver(message("brief", clock(), chat="-5")) == []
    assert program.count("outbox") == 0


async def test_an_email_is_never_split(office, clock):
    await office.deliver(message("word " * 2000, clock(), "a@example.org", EMAIL))
    assert office.mail.sent == ["word " * 2000]


@pytest.mark.parametrize("fault", [Unreachable, Rejected])
async def test_an_email_that_cannot_go_is_replaced_by_its_fallback(office, clock, fault):
    office.mail.faults["mail"] = fault("550")
    mail = message("mail", clock(), "a@example.org", EMAIL, fallback=message("it bounced"))
    assert await office.deliver(mail) == ["it bounced"]


async def test_no_place_is_spare_while_replies_have_booked_them():
    pacer = Pacer(Pace(direct_chat=0, shared_chat=0, overall=3600))
    await pacer.book(message("").address)
    assert not pacer.take_spare(message("", chat="2").address)
