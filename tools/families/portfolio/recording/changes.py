"""Looking back over what was recorded or imported, and taking some of it back."""

from itertools import islice
from typing import Annotated

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.replies import Card
from messaging.words import Phrase, Words
from portfolio import ledger, previews
from portfolio.books import Reference
from portfolio.entries import Entry
from portfolio.ledger import Upload
from portfolio.valuing.lots import holders_and_entries
from store.database import Transaction
from tools.accounts import account_names, accounts_meant, compute, rows_of
from tools.arguments import Account, Page
from tools.context import Personal
from tools.definition import Risk, tool
from tools.families.portfolio.recording.basis import Basis
from tools.families.portfolio.recording.typed_entries import describe
from tools.families.portfolio.viewing.one_holding import Movement, movement_of
from tools.results import Plan, PublicRefusal, Refusal, Result

_LISTED = 15


async def _read_changes(context: Personal) -> dict[int, Upload | list[Entry]]:
    async with context.database.read() as connection:
        return await ledger.changes(connection, context.user)


def _described(words: Words, change: Upload | list[Entry]) -> str:
    if isinstance(change, Upload):
        what = words("entry.file", export=Phrase(f"exports.{change.source}"), count=change.rows)
        return f"{what} [{change.account}]"
    return f"{words.show([describe(words, entry) for entry in change])} [{change[0].account}]"


class Changes(Result):
    """The changes that the user has made to their ledger."""

    changes: dict[int, str]
    has_next_page: bool = False
    symbol: str | None = None
    trades: list[Movement] = Field(default_factory=list)
    """Of that security, typed or imported, with each counted once."""

    def card(self, words: Words) -> Card:
        if self.trades:
            how = ("", words("undo.how")) if any(trade.number for trade in self.trades) else ()
            shown = (trade.line(words) for trade in self.trades)
            return Card(title=words("holding.ledger", symbol=self.symbol), lines=(*shown, *how))
        lines = [f"{number}. {what}" for number, what in self.changes.items()]
        return Card(title=words("undo.title"), lines=(*lines, "", words("undo.how")))


@tool(Risk.MEDIUM, offered=False)
async def list_changes(
    context: Personal,
    containing: Annotated[str, Field(max_length=80)] = "",
    page: Page = 1,
    account: Account | None = None,
) -> Changes:
    """The latest things that the user recorded or imported, or one security's trades."""
    if trades := await _trades_in(context, containing.upper(), account, page):
        return trades
    changes = await _read_changes(context)
    if account:
        names = accounts_meant(account, await account_names(context)) if changes else []
        changes = {n: change for n, change in changes.items() if _account_of(change) in names}
    latest_first = reversed(changes.items())
    described = ((number, _described(context.words, change)) for number, change in latest_first)
    matching = (item for item in described if containing.casefold() in item[1].casefold())
    if not (found := list(islice(matching, (page - 1) * _LISTED, page * _LISTED + 1))):
        raise Refusal("no_such_page", page=page) if page > 1 else Refusal("nothing_recorded")
    return Changes(changes=dict(reversed(found[:_LISTED])), has_next_page=len(found) > _LISTED)


def _account_of(change: Upload | list[Entry]) -> str:
    return change.account if isinstance(change, Upload) else change[0].account


async def _trades_in(
    context: Personal, symbol: str, account: str | None, page: int
) -> Changes | None:
    """None unless the ledger has trades of that symbol."""
    async with context.database.read() as connection:
        if not symbol or not await ledger.has_symbol(connection, context.user, symbol):
            return None
    rows = await rows_of(context, account)
    reference = await Reference.read(context.database, context.exchange.last_known)
    holding = await compute(
        len(rows), holders_and_entries, rows, reference, symbol, page * _LISTED + 1
    )
    if not holding.latest:
        return None
    if not (found := holding.latest[(page - 1) * _LISTED :]):
        raise Refusal("no_such_page", page=page)
    trades = [movement_of(entry) for entry in reversed(found[:_LISTED])]
    typed = {trade.number: trade.line(context.words) for trade in trades if trade.number}
    return Changes(changes=typed, symbol=symbol, trades=trades, has_next_page=len(found) > _LISTED)


class Undone(Result):
    """Confirms that a change to the ledger was taken back."""

    undone: str

    def card(self, words: Words) -> Card:
        return Card(lines=(words("undo.done"),))


@tool(Risk.HIGH, offered=False, always_asks=True)
async def undo_change(
    context: Personal,
    number: Annotated[int, Field(ge=1, le=10**9)] | None = None,
    shown_as: str | None = None,
) -> Plan:
    """Takes back one entry or one imported file; by default, the last."""
    if context.turn.shared:
        raise PublicRefusal("only_in_direct_chat")
    async with context.database.read() as connection:
        version = await ledger.version(connection, context.user)
    changes = await _read_changes(context)
    number = number or max(changes, default=0)
    if (change := changes.get(number)) is None:
        raise Refusal("nothing_recorded")
    # Part of the arguments, so that a card cannot undo a later change that was given its number.
    what = _described(Words(), change)
    if isinstance(change, Upload):
        account, symbols = change.account, None
    else:
        account, symbols = change[0].account, {entry.symbol for entry in change}
    basis = await Basis.read(context, account, symbols)
    if over := await basis.preview(previews.oversold_without, account, basis.symbols, number):
        raise Refusal("undo_would_oversell", symbol=over[0], quantity=context.words.units(over[1]))

    async def is_current(connection: AsyncConnection) -> bool:
        return await ledger.version(connection, context.user) == version

    async def apply(tx: Transaction) -> Undone:
        await ledger.remove(tx, context.user, number)
        return Undone(undone=what)

    card = Card(title=context.words("undo.ask"), lines=(_described(context.words, change),))
    return Plan({"number": number, "shown_as": what}, card, apply, is_current=is_current)
