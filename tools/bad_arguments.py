"""Arguments that do not fit a tool: explained in English to the model, and in words to people."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from config.problems import describe
from messaging.replies import Card
from messaging.words import Words, catalogue
from tools.results import PublicRefusal

_FAULTS = {
    "missing": "missing",
    "string_too_long": "too_long",
    "too_long": "too_many",
    "greater_than": "above",
    "greater_than_equal": "at_least",
    "less_than": "below",
    "less_than_equal": "at_most",
    "decimal_max_places": "decimals",
    "int_from_float": "whole",
}
"""From pydantic's type of error to a sentence under `[invalid]`."""
_LIMITS = ("max_length", "gt", "ge", "lt", "le", "decimal_places")


class BadArguments(PublicRefusal):
    """Its payload has pydantic's account of each fault. Its card names the first one."""

    def __init__(self, error: ValidationError) -> None:
        super().__init__("bad_arguments", problem=describe(error)[:500])
        self._first: ErrorDetails = error.errors()[0]

    def card(self, words: Words) -> Card:
        name = str(next(iter(self._first["loc"]), ""))[:40]
        known = f"arguments.{name}" in catalogue(words.language)
        what = words(f"arguments.{name}") if known else words("arguments.other", name=name)
        details = self._first.get("ctx", {})
        limit = next((details[key] for key in _LIMITS if key in details), None)
        fault = _FAULTS.get(self._first["type"], "other")
        return Card(lines=(words(f"invalid.{fault}", what=what, limit=words.exact(limit)),))
