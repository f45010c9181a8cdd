"""What the portfolio tools share: choosing an account and a security, and reading the ledger."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from market.funds.symbols import current_symbol
from market.values import Security
from messaging.processes import COMPUTATION
from messaging.words import Words
from portfolio import ledger, named_accounts
from portfolio.account_names import existing, means_all, names_in, spelt_alike
from portfolio.books import Book, Reference, books_in
from portfolio.entries import MAIN_ACCOUNT, SYMBOL_PATTERN, LedgerWarning, account_name
from portfolio.rows import Row
from tools.arguments import find_security
from tools.context import Personal
from tools.open_ended import find_open_ended
from tools.results import Choices, Refusal

_T = TypeVar("_T")

MOST_ROWS_IN_PROCESS = 500
"""So few are worked out on a thread. More would hold the GIL for long enough to slow others."""
_DOUBTS_SHOWN = 10
_ACCOUNTS_OFFERED = 6
_AS_TYPED = "="
"""Before a symbol, it says that the user means just that, though NEPSE does not list it."""
_NEW = "new:"
"""Before an account's name, it says that the user has confirmed a new account."""


async def account_names(context: Personal) -> list[str]:
    async with context.database.read() as connection:
        return await named_accounts.every_name(connection, context.user)


def accounts_meant(typed: str, known: Sequence[str]) -> list[str]:
    """The existing accounts in "aama", "buwa, didi" or "all"."""
    names = names_in(typed, known)
    if len(names) == 1 and names[0] not in known and means_all(names[0]):
        return list(known)
    found = {name: existing(name, known) for name in names}
    if unknown := [name for name, match in found.items() if match is None]:
        raise Refusal("unknown_account", account=unknown[0], accounts=list(known))
    return sorted(set(filter(None, found.values())))


async def rows_of(context: Personal, account: str | None) -> list[Row]:
    """Those of the named account or accounts, or else all."""
    known = [] if account is None else await account_names(context)
    names: Sequence[str | None] = accounts_meant(account, known) if account and known else [None]
    async with context.database.read() as connection:
        return [
            row for name in names for row in await ledger.rows_of(connection, context.user, name)
        ]


async def books_of(context: Personal, account: str | None) -> list[Book]:
    """The named account's, or else all."""
    rows = await rows_of(context, account)
    reference = await Reference.read(context.database, await context.exchange.board())
    return await compute(len(rows), books_in, rows, reference)


async def find_holdable(context: Personal, text: str) -> Security:
    """One on NEPSE's list, an open-ended fund, or one that the user's ledger has."""
    if fund := await find_open_ended(context, text):
        return fund
    symbol = text.upper()
    if symbol not in (await context.exchange.board()).securities:
        async with context.database.read() as connection:
            if await ledger.has_symbol(connection, context.user, symbol):
                return Security(symbol, symbol)
    return await find_security(context, text)


async def find_recordable(context: Personal, text: str) -> tuple[Security, str]:
    """The security, and the argument that will find it again when a card is approved.

    A file may have any symbol, so any can be typed too. An unknown one is most often a slip, so
    the user must confirm it with a button.
    """
    symbol = current_symbol(text.removeprefix(_AS_TYPED).upper())
    is_symbol = SYMBOL_PATTERN.fullmatch(symbol) is not None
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
    known = await account_names(context)
    if named is not None:
        return _named_account(context, account_name(named), known)
    # A card in a group must not show an account's name that was not said there.
    if len(known) > 1 or (context.turn.shared and known not in ([], [MAIN_ACCOUNT])):
        choices = Choices({name: name for name in known}, argument="account")
        raise Refusal("which_account", choices, accounts=known)
    return known[0] if known else MAIN_ACCOUNT


def _named_account(context: Personal, name: str, known: list[str]) -> str:
    """The account that a name means. It asks first where a typing slip would open a new one."""
    if name in known:
        return name
    if confirmed := name.startswith(_NEW):
        name = name.removeprefix(_NEW).strip() or name
    names = names_in(name, known)
    if means_all(name) or len(names) > 1:
        meant = known if means_all(name) else [existing(one, known) or one for one in names]
        choices = Choices({one: one for one in meant}, argument="account") if meant else None
        raise Refusal("one_account_at_a_time", choices, account=name)
    if confirmed or not known or name == MAIN_ACCOUNT:
        return name
    alike, kind = spelt_alike(name, known), context.turn.kind
    # All but a typed command get an approval card, which says that the account is new.
    if kind in ("command", "step") or (alike and kind in ("file", "everyday")):
        options = {other: other for other in alike or known[:_ACCOUNTS_OFFERED]}
        options[context.words("accounts.create", account=name)] = _NEW + name
        code = "account_spelt_alike" if alike else "new_account"
        choices = Choices(options, argument="account")
        raise Refusal(code, choices, account=name, accounts=alike or known)
    return name


async def new_account_lines(context: Personal, name: str) -> list[str]:
    """For an approval card, if it would open an account. A group is not told which ones exist."""
    known = await account_names(context)
    if context.turn.shared or name in known or (name == MAIN_ACCOUNT and not known):
        return []
    if alike := spelt_alike(name, known):
        return [context.words("accounts.new_but_alike", account=name, accounts=alike)]
    return [context.words("accounts.new", account=name)]


async def compute(size: int, function: Callable[..., _T], *arguments: object) -> _T:
    """Runs a pure function off the event loop: in a child process if `size` rows are many."""
    if size <= MOST_ROWS_IN_PROCESS:
        return await asyncio.to_thread(function, *arguments)
    return await COMPUTATION.run(function, *arguments)


def doubt_lines(words: Words, doubts: Sequence[LedgerWarning]) -> list[str]:
    lines = [
        words(f"doubts.{code}", symbol=symbol, first=words.exact(first), second=words.exact(second))
        for code, symbol, first, second in doubts[:_DOUBTS_SHOWN]
    ]
    more = len(doubts) - len(lines)
    return [*lines, words("common.and_more", count=more)] if more else lines
