"""Importing a MeroShare or TMS export that code has already read."""

import datetime as dt
from typing import Annotated

from pydantic import Field, SkipValidation, ValidationError

from config.problems import describe
from messaging.replies import Card
from messaging.words import Phrase, Words
from portfolio import ledger, previews
from portfolio.entries import UNREAD_SYMBOL, Source
from portfolio.imports.exports import Skipped
from portfolio.imports.lines import Line
from portfolio.imports.reading import read_in_child
from portfolio.imports.sheets import MAX_ROWS, Unreadable
from portfolio.imports.transcript_checks import Doubt
from store.database import Transaction
from tools.accounts import choose_account, doubt_lines, new_account_lines
from tools.arguments import Account
from tools.context import Personal
from tools.definition import Risk, tool
from tools.families.portfolio.recording.basis import Basis
from tools.families.portfolio.recording.picture_doubts import picture_doubt_lines, picture_lines
from tools.results import Json, PlainList, Plan, PublicRefusal, Refusal, Result

_SHOWN = 15

Row = Line


async def import_arguments(content: bytes, today: dt.date) -> Json:
    """All that is kept of a file. Names, codes and account numbers are never read out of it."""
    try:
        export = await read_in_child(content, today)
    except Unreadable as problem:
        raise PublicRefusal(problem.code, None, **problem.values) from problem
    return {"source": export.source, "rows": PlainList(export.lines), "skipped": export.skipped}


class Imported(Result):
    """Confirms that an export's rows were added to an account."""

    account: str
    rows: int

    def card(self, words: Words) -> Card:
        return Card(lines=(words("import.done", account=self.account),))


@tool(Risk.HIGH, offered=False, always_asks=True)
async def import_file(
    context: Personal,
    source: Source,
    rows: Annotated[list[SkipValidation[Row]], Field(min_length=1, max_length=MAX_ROWS)],
    skipped: list[Skipped],
    account: Account | None = None,
    picture_doubts: list[Doubt] | None = None,
) -> Plan:
    """Adds an export's rows to an account. Rows read from a picture come with their doubts."""
    name, words = await choose_account(context, account), context.words
    basis = await Basis.read(context, name)
    file = (rows, source, name, basis.state.next_change)
    try:  # the rows are validated there, since thousands would hold up the event loop
        preview = await basis.preview(previews.of_file, *file, more_rows=len(rows))
    except ValidationError as error:
        raise PublicRefusal("bad_arguments", problem=f"rows.{describe(error)}"[:500]) from error
    if preview is None and picture_doubts:
        doubts = "\n".join(picture_doubt_lines(words, picture_doubts))
        raise Refusal("picture_has_nothing_new", account=name, doubts=doubts)
    if preview is None:
        raise Refusal("already_imported", account=name)
    basis.check_room(preview.edit.growth)

    async def apply(tx: Transaction) -> Imported:
        await ledger.write(tx, context.user, preview.edit, context.now)
        return Imported(account=name, rows=len(rows))

    moved = [_line(words, difference) for difference in preview.differences]
    listed = context.exchange.last_known.securities
    unlisted = sorted({row[0] for row in rows if listed and row[0] not in listed} - {UNREAD_SYMBOL})
    from_picture = picture_doubts is not None  # then every line is shown, to be compared
    count = sum(not from_picture or row[0] != UNREAD_SYMBOL for row in rows)
    lines = [
        words("import.into", export=Phrase(f"exports.{source}"), count=count, account=name),
        *await new_account_lines(context, name),
        *(picture_lines(words, rows) if from_picture else ()),
        "",
        *((moved if from_picture else _first(words, moved)) or [words("import.no_change")]),
        *picture_doubt_lines(words, picture_doubts or ()),
        *doubt_lines(words, preview.warnings),
        *([words("import.unlisted", symbols=unlisted[:_SHOWN])] if unlisted else ()),
        *_first(words, [words("import.skipped", **row._asdict()) for row in skipped]),
    ]
    arguments: Json = {"source": source, "rows": PlainList(rows), "skipped": skipped}
    arguments["account"] = name
    if picture_doubts is not None:  # a card that an earlier release stored has no such argument
        arguments["picture_doubts"] = picture_doubts
    card = Card(title=words("import.ask"), lines=tuple(lines))
    return Plan(arguments, card, apply, is_current=basis.is_current)


def _first(words: Words, lines: list[str]) -> list[str]:
    more = len(lines) - _SHOWN
    return [*lines[:_SHOWN], words("common.and_more", count=more)] if more > 0 else lines


def _line(words: Words, difference: previews.Difference) -> str:
    symbol, before, after, wacc = difference
    units = " → ".join(dict.fromkeys(map(words.units, (before, after))))
    if not after:
        return f"{symbol}: {units}"
    return words("import.line", symbol=symbol, units=units, wacc=wacc)
