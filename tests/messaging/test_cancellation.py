"""Work that is told to end does end, even if the code that it runs swallows the cancellation."""

import asyncio
from contextlib import suppress
from types import SimpleNamespace

import pytest

from market.sync.single_flight import SingleFlight
from messaging import drafts
from messaging.drafts import Draft, DraftText
from messaging.events import Address, Conversation
from messaging.queues.lanes import Lanes
from messaging.queues.pacer import UNPACED, Pacer
from tests.fakes.server import until


async def swallow_a_cancellation():
    """As a library does that calls asyncio.wait_for on Python 3.11."""
    with suppress(asyncio.CancelledError):
        await asyncio.Event().wait()


async def loop_steps(count):
    for _ in range(count):
        await asyncio.sleep(0)


@pytest.fixture
def sent():
    return []


@pytest.fixture
def channel(sent):
    async def draft(sketch):
        sent.append(sketch.status)
        return ""

    return SimpleNamespace(platform="telegram", draft=draft)


@pytest.fixture
def draft(channel, clock, monkeypatch):
    monkeypatch.setattr(drafts, "REDRAW_SECONDS", 0)
    dispatcher = SimpleNamespace(pacer=lambda _: Pacer(UNPACED), is_replying=lambda _: False)
    conversation = Conversation(address=Address(platform="telegram", chat="1"), user="telegram:1")
    return Draft(1, conversation, channel, dispatcher, None, clock)


@pytest.mark.parametrize("steps", range(5))
async def test_a_draft_ends_with_its_turn_however_soon_after_the_last_words(draft, sent, steps):
    async def look():
        return DraftText("", "Writing")

    before = asyncio.all_tasks()
    async with draft.showing(look, "", ()):
        await loop_steps(20)
        draft.touch()
        await loop_steps(steps)
    await loop_steps(20)

    assert (sent, asyncio.all_tasks()) == (["Writing"], before)


async def test_a_draft_is_not_sent_after_its_turn_if_its_check_swallows_the_end(draft, sent):
    async def look():
        await swallow_a_cancellation()
        return DraftText("", "Too late")

    before = asyncio.all_tasks()
    async with draft.showing(look, "", ()):
        await loop_steps(5)
    await loop_steps(20)

    assert (sent, asyncio.all_tasks()) == ([], before)


@pytest.fixture
def stubborn(monkeypatch):
    """A job that swallows its first cancellation and carries on."""
    monkeypatch.setattr("messaging.cancellation.REPEAT_SECONDS", 0.01)
    steps = []

    async def job(*_):
        steps.append("begun")
        await swallow_a_cancellation()
        try:
            await asyncio.Event().wait()
        finally:
            steps.append("ended")

    return job, steps


async def test_the_typing_sign_ends_with_its_turn(draft, channel, stubborn):
    channel.keep_typing, steps = stubborn

    async with draft.typing():
        await until(lambda: steps)

    await until(lambda: "ended" in steps)


async def test_a_lane_takes_no_more_work_once_it_is_cancelled():
    begun = []

    async def step(lane):
        begun.append(lane)
        if len(begun) == 1:
            await swallow_a_cancellation()
        return len(begun) == 1

    lanes = Lanes(step)
    lanes.wake("a")

    await lanes.drain(0.01)

    assert (begun, len(lanes)) == (["a"], 0)


async def test_a_step_that_carries_on_does_not_hold_up_the_shutdown(stubborn):
    job, steps = stubborn
    lanes = Lanes(job)
    lanes.wake("a")

    async with asyncio.timeout(40):
        await lanes.drain(0.01)

    assert (steps, len(lanes)) == (["begun", "ended"], 0)


async def test_a_fetch_that_carries_on_does_not_hold_up_the_shutdown(stubborn):
    job, steps = stubborn
    flights = SingleFlight()
    await flights.join("board", job, 0.01)

    async with asyncio.timeout(40):
        await flights.cancel()

    assert steps == ["begun", "ended"]
