"""What a model's tokens cost, from config/models.toml."""

import math
from decimal import Decimal
from typing import Any, NamedTuple

from agent.llm.model import Usage
from config.files import read_toml

_PRICES = read_toml("models.toml")


class _Rates(NamedTuple):
    """Dollars for a million tokens, which is microdollars for one."""

    input: Decimal
    output: Decimal
    cache_read: Decimal


def is_listed(model: str) -> bool:
    return model in _PRICES["models"]


def microdollars(model: str, usage: Usage) -> int:
    rates = _rates(model, usage.input + usage.cache_write + usage.cache_read)
    return math.ceil(
        (usage.input + usage.cache_write * Decimal(_PRICES["cache_write_factor"])) * rates.input
        + usage.cache_read * rates.cache_read
        + usage.output * rates.output
    )


def _rates(model: str, prompt_tokens: int) -> _Rates:
    if is_listed(model):
        return _read(_PRICES["models"][model], prompt_tokens)
    listed = [_read(entry, prompt_tokens) for entry in _PRICES["models"].values()]
    return _Rates(*map(max, zip(*listed, strict=True)))


def _read(entry: dict[str, Any], prompt_tokens: int) -> _Rates:
    if "long_prompt" in entry and prompt_tokens > entry["long_prompt"]["above"]:
        entry = entry["long_prompt"]
    usual_cache_read = entry["input"] * _PRICES["cache_read_factor"]
    return _Rates(entry["input"], entry["output"], entry.get("cache_read", usual_cache_read))
