"""Expands the braces with which the word lists in config/ give several spellings at once."""

from collections.abc import Iterator
from itertools import product

import regex


def expand_braces(entry: str) -> Iterator[str]:
    """Every spelling in an entry: "b{a,}hayo" gives "bahayo" and "bhayo"."""
    return map("".join, product(*(part.split(",") for part in regex.split("[{}]", entry))))
