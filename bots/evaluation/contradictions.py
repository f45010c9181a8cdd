"""Where a tool's result today contradicts the saved one that a model's answer was written from.

A result may gain fields, fill in what was null, and reword its sentences. It may not lose a field,
change a value, or drop a figure from a sentence.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from tools.results import Json, dumps

_FIGURE = re.compile(r"\d+(?:\.\d+)?")
_SHOWN_LENGTH = 80


def contradictions(tool: str, saved: Json, today: Json) -> list[str]:
    if saved.get("status") == today.get("status") == "error":
        return []  # either way the model was given no data
    if saved.get("status") != today.get("status"):
        why = f" ({today['message']})" if today.get("status") == "error" else ""
        return [_changed(f"{tool}.status", saved.get("status"), today.get("status")) + why]
    return list(_compare(tool, saved, today))


def _compare(path: str, saved: object, today: object) -> Iterator[str]:
    match saved, today:
        case None, _:
            return
        case dict(), dict():
            yield from _compare_fields(path, saved, today)
        case list(), list():
            yield from _compare_lists(path, saved, today)
        case str(), str() if " " in saved and _figures(saved) <= _figures(today):
            return
        case _ if saved != today:
            yield _changed(path, saved, today)


def _compare_lists(path: str, saved: list[Any], today: list[Any]) -> Iterator[str]:
    if all(isinstance(item, str) for item in (*saved, *today)):
        figures = _figures(" ".join(today))
        for text in saved:
            if not (text in today or (" " in text and _figures(text) <= figures)):
                yield f"{path} no longer has {_shown(text)}"
        return
    if len(saved) != len(today):
        yield f"{path} had {len(saved)} rows, and now has {len(today)}"
    for position, (old, new) in enumerate(zip(saved, today, strict=False)):
        yield from _compare(f"{path}[{position}]", old, new)


def _compare_fields(path: str, saved: Json, today: Json) -> Iterator[str]:
    for name, old in saved.items():
        if name.endswith("_omitted"):
            continue
        new = today.get(name)
        was_cut = f"{name}_omitted" in saved or f"{name}_omitted" in today
        if was_cut and isinstance(old, list) and isinstance(new, list):
            # A result is cut to a size, so new fields change how many of its rows fit.
            rows = min(len(old), len(new))
            yield from _compare(f"{path}.{name}", old[:rows], new[:rows])
        else:
            yield from _compare(f"{path}.{name}", old, new)


def _figures(text: str) -> set[Decimal]:
    return set(map(Decimal, _FIGURE.findall(text.replace(",", ""))))


def _changed(path: str, saved: object, today: object) -> str:
    return f"{path} was {_shown(saved)}, and is now {_shown(today)}"


def _shown(value: object) -> str:
    text = dumps(value)
    return text if len(text) <= _SHOWN_LENGTH else f"{text[:_SHOWN_LENGTH]}…"
