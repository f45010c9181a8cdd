"""Shows text that people must judge, with nothing in it left unseen."""

import json

import regex

from tools.results import Json

# A joiner is part of the spelling after a virama, and can carry a hidden message anywhere else.
_UNSEEN = regex.compile(
    r"(?!(?<=\u094d)[\u200c\u200d])[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]--[ ]]", regex.V1
)


def spelt_out(line: str) -> str:
    """Each control or invisible character becomes its escape, instead of acting or vanishing."""
    return _UNSEEN.sub(lambda match: match[0].encode("unicode_escape").decode(), line)


def argument_lines(arguments: Json) -> tuple[str, ...]:
    """As JSON, so that no value can pose as another argument or as the card's own words."""
    return tuple(
        spelt_out(f"• {name if name.isidentifier() else _quoted(name)}: {_quoted(value)}")
        for name, value in arguments.items()
    )


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
