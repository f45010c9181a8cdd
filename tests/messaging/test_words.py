"""The three catalogues."""

import ast
import re
from datetime import date
from decimal import Decimal
from pathlib import Path
from string import Formatter

import pytest

from agent.commands import COMMANDS
from messaging.words import HELP_GROUPS, LANGUAGES, Words, catalogue

ROOT = Path(__file__).parents[2]
ENGLISH = catalogue("en")


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_each_catalogue_has_every_key_with_the_same_placeholders(language):
    theirs = {key: placeholders(text) for key, text in catalogue(language).items()}

    assert theirs == {key: placeholders(text) for key, text in ENGLISH.items()}


def test_latin_nepali_has_no_devanagari():
    assert not re.search("[\u0900-\u097f]", "".join(catalogue("ne-Latn").values()))


def keys_in_the_source():
    sections = "|".join({key.partition(".")[0] for key in ENGLISH})
    for layer in ("agent", "bots", "messaging", "portfolio", "tools", "users"):
        for path in (ROOT / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                match node:
                    case ast.Constant(str(text)) if re.fullmatch(rf"({sections})\.\w*[^\W_]", text):
                        yield text
                    case ast.Call(ast.Name(name), [ast.Constant(str(code)), *_]) if re.search(
                        "Refusal$|Reached$|Unreadable", name
                    ):
                        yield f"errors.{code}"


def test_every_key_in_the_source_is_in_the_catalogue():
    used = set(keys_in_the_source())

    assert len(used) > 50
    assert used - {"chart.png", "portfolio.xlsx"} <= ENGLISH.keys()


@pytest.mark.parametrize("language", LANGUAGES)
def test_help_names_every_command(language):
    words = Words(language)
    listed = re.findall(r"/(\w+)", "\n".join(map(words, (*HELP_GROUPS, "help.admin"))))

    assert set(listed) == COMMANDS.keys() - {"start", "help"}


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (Decimal("12345678.5"), "1,23,45,678.50"),
        (Decimal("-123.4567"), "-123.4567"),
        (Decimal("1E+3"), "1,000.00"),
        (100000, "1,00,000"),
        (date(2026, 12, 25), "2026-12-25 (10 Poush 2083)"),
        (date(2049, 1, 1), "2049-01-01"),
        (None, "unknown"),
    ],
)
def test_values_are_shown_as_investors_write_them(value, shown):
    assert Words().show(value) == shown
