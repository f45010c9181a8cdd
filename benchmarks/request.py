"""The size of a request, and whether its prompt and tools can be cached."""

import json
import re

from benchmarks.asks import MODEL_TURN, QUICK_ANSWER
from benchmarks.launch import MITRA, launch
from benchmarks.report import Line, Spoiled

_QUESTIONS = (
    MODEL_TURN.text,
    "NABIL ko pachhillo karobar kasto thiyo, malai bujhaidinus na",
    "NABIL को पछिल्लो कारोबार कस्तो थियो, मलाई बुझाइदिनुस् न",
)


async def measure(quick: bool) -> list[Line]:
    requests: list[bytes] = []
    # A second process orders its sets differently, and must still hit the first one's cache.
    for _ in range(2):
        async with launch(MITRA) as bot:
            bot.model.recorded = requests
            for question in _QUESTIONS:
                user, ask = next(bot.users), MODEL_TURN._replace(text=question)
                for _ in range(2 if quick else 5):
                    await bot.ask(ask, user)
                    await bot.ask(QUICK_ANSWER, user)
    prefixes = [_as_sent(request, "system") + _as_sent(request, "tools") for request in requests]
    same = prefixes.count(prefixes[0])
    offered = len(json.loads(requests[0])["tools"])
    return [
        Line("request: a conversation's first", f"{len(requests[0]):,} B"),
        Line(f"request: its prompt and {offered} tools", f"{len(prefixes[0]):,} B"),
        Line(
            "request: those the same across turns, users, runs",
            f"{same} of {len(prefixes)}",
            target="byte-identical",
            met=same == len(prefixes),
        ),
    ]


def _as_sent(request: bytes, field: str) -> bytes:
    """The field's own bytes, since parsing it would hide a change of order or of escapes."""
    text = request.decode()
    if not (key := re.search(rf'[{{,]\s*"{field}":\s*', text)):
        raise Spoiled(f"A request has no {field}")
    _, end = json.JSONDecoder().raw_decode(text, key.end())
    return text[key.end() : end].encode()
