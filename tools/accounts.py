"""What the portfolio tools share: choosing an account, and changing the ledger safely."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy.ext.asyncio import AsyncConnection

from market.figures import Security
from messaging.words import Words
from portfolio import ledger
from portfolio.books import Book, open_book, open_books
from portfolio.entries import MAIN_ACCOUNT, Doubt, Entry, account_name
from portfolio.funds import OPEN_ENDED
from tools.arguments import find_security
from tools.context import Personal
from tools.results import Choices, Refusal

_DOUBTS_SHOWN = 10
_SYMBOL = re.compile(r"[A-Z][A-Z0-9/.-]{0,19}")
_AS_TYPED = "="
"""Before a symbol, it says that the user means just that, though NEPSE does not list it."""


async def read_ledger(context: Personal) -> list[Entry]:
    async with context.database.read() as connection:
        return await ledger.read(connection, context.user)


def accounts_in(entries: Sequence[Entry]) -> list[str]:
    return sorted({entry.account for entry in entries})


async def books_of(context: Personal, account: str | None) -> list[Book]:
    """The named account's, or else all."""
    entries = await read_ledger(context)
    if account is not None:
        name, known = account_name(account), accounts_in(entries)
        if known and name not in known:
            raise Refusal("unknown_account", account=name, accounts=known)
        entries = [entry for entry in entries if entry.account == name]
    board = await context.exchange.board()
    return list((await open_books(context.database, board, entries)).values())


async def find_holdable(context: Personal, text: str) -> Security:
    """One on NEPSE's list, an open-ended fund, or one that the user's ledger has."""
    symbol = text.upper()
    if symbol not in (await context.exchange.board()).securities and (
        symbol in OPEN_ENDED or any(entry.symbol == symbol for entry in await read_ledger(context))
    ):
        return Security(symbol, symbol)
    return await find_security(context, text)


async def find_recordable(context: Personal, text: str) -> tuple[Security, str]:
    """The security, and the argument that will find it again when a card is approved.

    A file may have any symbol, so any can be typed too. An unknown one is most often a slip, so
    the user must confirm it with a button.
    """
    symbol = text.removeprefix(_AS_TYPED).upper()
    is_symbol = _SYMBOL.fullmatch(symbol) is not None
    if is_symbol and text.startswith(_AS_TYPED):
        listed = (await context.exchange.board()).securities
        return listed.get(symbol) or Security(symbol, symbol), text
    try:
        security = await find_holdable(context, text)
    except Refusal as refusal:
        if is_symbol and refusal.code in ("unknown_symbol", "not_on_nepse", "no_market_data"):
            nearest = refusal.choices.options if refusal.choices else {}
            as_typed = {context.words("trade.as_typed", symbol=symbol): _AS_TYPED + symbol}
            refusal.choices = Choices(nearest | as_typed, asked=text)
        raise
    return security, security.symbol


async def choose_account(context: Personal, named: str | None) -> str:
    """The one that was named, or the only one. With several, the user is asked."""
    if named is not None:
        return account_name(named)
    known = accounts_in(await read_ledger(context))
    # A card in a group must not show an account's name that was not said there.
    if len(known) > 1 or (context.turn.shared and known not in ([], [MAIN_ACCOUNT])):
        choices = Choices({name: name for name in known}, argument="account")
        raise Refusal("which_account", choices, accounts=known)
    return known[0] if known else MAIN_ACCOUNT


@dataclass(frozen=True)
class Change:
    before: Book
    after: Book
    added: list[Entry]

    def oversold(self) -> tuple[str, Decimal] | None:
        """A symbol of which more would leave the account than it has, and by how many units."""
        for symbol in self.after.stories:
            if (excess := self.after.shortfall(symbol) - self.before.shortfall(symbol)) > 0:
                return symbol, excess
        return None

    def lacking(self, sale: Entry) -> Decimal:
        """How many of the units that it takes out were not there on its day.

        A later file's balance would be met by supposing more, so the shortfall alone cannot tell.
        """
        before, after = self.before.story(sale.symbol), self.after.story(sale.symbol)
        excess = after.shortfall - before.shortfall
        passed_over = [sum(d.code == "not_in_history" for d in s.doubts) for s in (before, after)]
        if after.units(sale.kind) == before.units(sale.kind) and passed_over[1] <= passed_over[0]:
            return max(excess, Decimal(0))  # a file has this very sale
        return max(excess, sale.quantity - before.held_on(sale.day), Decimal(0))

    def contradicts_the_list(self, sale: Entry) -> bool:
        """Whether a later list still has these very units, all of which the records explain."""
        before, after = self.before.story(sale.symbol), self.after.story(sale.symbol)
        return before.unexplained is not None and before.unexplained <= 0 < (after.unexplained or 0)

    def new_doubts(self) -> list[Doubt]:
        known = set(self.before.doubts)
        return [doubt for doubt in self.after.doubts if doubt not in known]


async def try_change(
    context: Personal,
    connection: AsyncConnection,
    account: str,
    add: Sequence[Entry] = (),
    without: int | None = None,
) -> Change:
    """Works the account out as it is, and as it would be. Nothing is stored."""
    entries = await ledger.read(connection, context.user)
    added, board = ledger.as_next_change(add, entries), context.exchange.last_known
    changed = [*(entry for entry in entries if entry.change != without), *added]
    before = await open_book(context.database, board, account, entries)
    return Change(before, await open_book(context.database, board, account, changed), added)


def doubt_lines(words: Words, doubts: Sequence[Doubt]) -> list[str]:
    lines = [
        words(f"doubts.{code}", symbol=symbol, first=words.exact(first), second=words.exact(second))
        for code, symbol, first, second in doubts[:_DOUBTS_SHOWN]
    ]
    more = len(doubts) - len(lines)
    return [*lines, words("common.and_more", count=more)] if more else lines
