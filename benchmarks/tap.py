"""Time from a tap on Approve or Deny until the card shows the outcome.

A slow tap in a crowd may have waited for a turn, or only for the CPU. So taps are also made while
the model answers nobody: one that waits for a turn then never ends.
"""

import asyncio
import time
from dataclasses import dataclass
from statistics import median

from benchmarks.asks import MODEL_TURN
from benchmarks.bot import PATIENCE_SECONDS, Bot
from benchmarks.crowd import REQUEST_SECONDS, USERS
from benchmarks.launch import MITRA, launch
from benchmarks.report import Line, Spoiled, duration
from benchmarks.standins.chats import Shown
from benchmarks.standins.script import PURCHASE

_TAPS = 10
_HELD_SECONDS = 20
_OUTCOMES = {"Approve": "Approved", "Deny": "Denied"}


@dataclass(frozen=True)
class Card:
    user: int
    shown: Shown
    label: str
    """The button that will be tapped."""


async def measure(quick: bool) -> list[Line]:
    async with launch(MITRA) as bot:
        await bot.warm_up(MODEL_TURN)
        await _when_idle(bot)
        rounds = [
            (await _when_idle(bot), *await _in_a_crowd(bot)) for _ in range(1 if quick else 5)
        ]
        held = await _while_the_model_is_held(bot)
    idle, bystanders, askers = zip(*rounds, strict=True)
    slowest = max(max(taps) for taps in (*bystanders, *askers))
    return [
        _against_idle("tap: in the crowd, against idle", bystanders, idle),
        _against_idle("tap: with the user's own turn running", askers, idle),
        Line(
            "tap: the slowest of those",
            duration(slowest),
            target=f"under one request, {REQUEST_SECONDS} s",
            met=slowest < REQUEST_SECONDS,
        ),
        Line(
            "tap: done while the model holds every turn",
            f"{held} of {2 * _TAPS}",
            target="never waits for a turn",
            met=held == 2 * _TAPS,
        ),
    ]


def _against_idle(name: str, busy: tuple[list[float], ...], idle: tuple[list[float], ...]) -> Line:
    ours, against = [median(taps) for taps in busy], [median(taps) for taps in idle]
    ratio = median(mine / theirs for mine, theirs in zip(ours, against, strict=True))
    return Line(name, duration(median(ours)), duration(median(against)), ratio)


async def _when_idle(bot: Bot) -> list[float]:
    return [await _tap(bot, card, after=0.05) for card in await _cards(bot)]


async def _in_a_crowd(bot: Bot) -> tuple[list[float], list[float]]:
    """Bystanders' taps are spread over a turn's length. Askers tap as their turn begins."""
    bystanders, askers = await _cards(bot), await _cards(bot)
    bot.model.seconds = REQUEST_SECONDS
    turns, heard = _start_crowd(bot, askers)
    gap = 2 * REQUEST_SECONDS / _TAPS
    taps = await asyncio.gather(
        *(_tap(bot, card, after=gap * number) for number, card in enumerate(bystanders)),
        *(_tap_once_heard(bot, card, heard[card.user]) for card in askers),
    )
    await turns
    bot.model.seconds = 0
    return taps[:_TAPS], taps[_TAPS:]


async def _while_the_model_is_held(bot: Bot) -> int:
    """How many taps were done."""
    bystanders, askers = await _cards(bot), await _cards(bot)
    bot.model.answering.clear()
    turns, heard = _start_crowd(bot, askers)
    # A bot may bound its requests, in which case the later askers are never heard.
    await asyncio.wait([asyncio.create_task(e.wait()) for e in heard.values()], timeout=10)
    taps = [asyncio.create_task(_tap(bot, card)) for card in (*bystanders, *askers)]
    done, _ = await asyncio.wait(taps, timeout=_HELD_SECONDS)
    bot.model.answering.set()
    await asyncio.gather(turns, *taps)
    return len(done)


def _start_crowd(
    bot: Bot, askers: list[Card]
) -> tuple[asyncio.Future[list[float]], dict[int, asyncio.Event]]:
    """The crowd's turns, and for each asker among them, a sign that the model has their words."""
    turns, heard = [], {}
    for card in askers:
        own = MODEL_TURN._replace(text=f"{MODEL_TURN.text} I am investor {card.user}.")
        heard[card.user] = bot.model.hearing(own.text)
        turns.append(bot.ask(own, card.user))
        turns += [bot.ask(MODEL_TURN) for _ in range(USERS // len(askers) - 1)]
    return asyncio.gather(*turns), heard


async def _cards(bot: Bot) -> list[Card]:
    cards = []
    for label in list(_OUTCOMES) * (_TAPS // len(_OUTCOMES)):
        user = next(bot.users)
        with bot.telegram.watching(user) as sent:
            bot.telegram.say(user, PURCHASE)
            async with asyncio.timeout(PATIENCE_SECONDS):
                while label not in (shown := await sent.get()).buttons:
                    pass
        cards.append(Card(user, shown, label))
    await bot.settle()
    return cards


async def _tap_once_heard(bot: Bot, card: Card, heard: asyncio.Event) -> float:
    async with asyncio.timeout(PATIENCE_SECONDS):
        await heard.wait()
    return await _tap(bot, card)


async def _tap(bot: Bot, card: Card, after: float = 0) -> float:
    await asyncio.sleep(after)
    began = time.perf_counter()
    async with asyncio.timeout(PATIENCE_SECONDS):
        edited = await bot.telegram.tap(card.user, card.shown, card.label)
    if _OUTCOMES[card.label] not in edited.text:
        raise Spoiled(f"A tap on {card.label} left the card as: {edited.text!r}")
    return time.perf_counter() - began
