"""CPU for one turn, user and system, with one message at a time so that no work is shared."""

from functools import partial

from benchmarks.asks import ECHO, MODEL_TURN, QUICK_ANSWER, Ask
from benchmarks.bot import Bot
from benchmarks.launch import AGENT_PEER, ECHO_PEER, MITRA, launch
from benchmarks.report import Line, Spoiled
from benchmarks.rounds import Medians, interleave


async def measure_turn(quick: bool) -> list[Line]:
    async with launch(MITRA) as ours, launch(AGENT_PEER) as peer:
        medians = await compare_model_turns(ours, peer, quick)
    return [medians.line("turn: CPU, against pydantic-ai", at_most=0.45)]


async def measure_quick_answer(quick: bool) -> list[Line]:
    # The system counts CPU in ticks of 10 ms, so cheaper turns need a longer round.
    rounds, turns = (3, 50) if quick else (9, 300)
    async with launch(MITRA) as ours, launch(ECHO_PEER) as peer:
        await ours.warm_up(QUICK_ANSWER)
        await peer.warm_up(ECHO)
        medians = await interleave(
            partial(_cpu_per_turn, ours, QUICK_ANSWER, turns, requests=0),
            partial(_cpu_per_turn, peer, ECHO, turns, requests=0),
            rounds,
        )
    return [medians.line("quick: CPU, against an echo handler", at_most=3)]


async def compare_model_turns(ours: Bot, against: Bot, quick: bool) -> Medians:
    rounds, turns = (3, 15) if quick else (9, 80)
    await ours.warm_up(MODEL_TURN)
    await against.warm_up(MODEL_TURN)
    return await interleave(
        partial(_cpu_per_turn, ours, MODEL_TURN, turns, requests=2),
        partial(_cpu_per_turn, against, MODEL_TURN, turns, requests=2),
        rounds,
    )


async def _cpu_per_turn(bot: Bot, ask: Ask, turns: int, requests: int) -> float:
    """`requests` is how many each turn must make of the model."""
    cpu_before, requests_before = bot.cpu_seconds, bot.model.requests
    for _ in range(turns):
        await bot.ask(ask)
    await bot.settle()
    if (made := bot.model.requests - requests_before) != turns * requests:
        raise Spoiled(f"{turns} turns made {made} model requests, not {requests} each")
    return (bot.cpu_seconds - cpu_before) / turns
