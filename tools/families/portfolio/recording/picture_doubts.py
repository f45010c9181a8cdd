"""What an import card says of rows that a model read from a picture."""

from collections.abc import Sequence

from messaging.words import Words
from portfolio.imports.lines import parse_lines
from portfolio.imports.transcript_checks import Doubt


def picture_lines(words: Words, rows: Sequence[object]) -> list[str]:
    """Asks for a comparison, and lists each trade, since no sum can check a side or a date."""
    trades = (
        words(f"pictures.{kind}", units=words.units(quantity), symbol=symbol, price=price, day=day)
        for symbol, kind, day, quantity, price, *_ in parse_lines(rows)
        if kind in ("buy", "sell")
    )
    return [words("pictures.compare"), *trades]


def picture_doubt_lines(words: Words, doubts: Sequence[Doubt]) -> list[str]:
    """Names every doubtful row. Those with the same doubt share a line."""
    rows: dict[Doubt, list[str]] = {}
    for doubt in doubts:
        row = words("pictures.row", row=doubt.row, symbol=doubt.symbol).strip()
        rows.setdefault(doubt._replace(row=0, symbol=""), []).append(row)
    return [
        words(f"picture_doubts.{doubt.reason}", rows=named, ours=doubt.ours, printed=doubt.printed)
        for doubt, named in rows.items()
    ]
