"""Turns a list of words into a part of a regular expression."""

from collections.abc import Iterable
from itertools import groupby

import regex


def one_of(words: Iterable[str]) -> str:
    """Matches the longest of the words first. It has no named group, and suits a verbose pattern.

    A named list is tried word by word, at every place in a text. Here words that begin alike
    share a branch, so most places are ruled out by their first letter.
    """
    ordered = sorted({word.lower() for word in words})
    branches = [
        regex.escape(letter) + one_of(word[1:] for word in alike)
        for letter, alike in groupby(filter(None, ordered), key=lambda word: word[0])
    ]
    if branches and "" in ordered:
        branches.append("")
    return f"(?:{'|'.join(branches)})" if len(branches) > 1 else "".join(branches)
