"""Lists, renames and merges the user's accounts."""

from typing import Annotated

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market import facts
from messaging.replies import Button, Card, plain
from messaging.words import Words
from portfolio import ledger, moving_accounts, named_accounts
from portfolio.account_names import existing, means_all, names_in, spelt_alike
from portfolio.books import Reference
from portfolio.entries import account_name
from store.database import Transaction
from tools.accounts import account_names, compute, rows_of
from tools.arguments import Account
from tools.buttons import command_button
from tools.context import Personal
from tools.definition import Risk, tool
from tools.results import Plan, PublicRefusal, Refusal, Result

_MOST_BUTTONS = 6
_MOST_COMPARED = 50
_MOST_RECOUNTED = 20


class Accounts(Result):
    """The user's accounts."""

    holdings_by_account: Annotated[dict[str, int], facts.number()]
    spelt_alike: list[tuple[str, str]]

    def card(self, words: Words) -> Card:
        if not self.holdings_by_account:
            return plain(words("accounts.none"))
        lines = (
            *(
                words("accounts.line", account=a, count=n)
                for a, n in self.holdings_by_account.items()
            ),
            *(words("accounts.alike", account=a, other=b) for a, b in self.spelt_alike),
            "",
            *words("accounts.how_to_add").splitlines(),
            "",
            *words("accounts.how").splitlines(),
        )
        return Card(title=words("accounts.title"), lines=lines)

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        merges = [
            Button.running(
                words("accounts.merge", account=a, other=b), f"accounts merge {a} into {b}"
            )
            for a, b in self.spelt_alike
        ]
        held = [name for name, count in self.holdings_by_account.items() if count]
        views = [Button.running(name, f"portfolio account {name}") for name in held]
        return (*merges, *views)[:_MOST_BUTTONS]


@tool(Risk.MEDIUM, offered=False, noted=True)
async def list_accounts(context: Personal) -> Accounts:
    """The user's accounts, with how many securities each holds."""
    rows, names = await rows_of(context, None), await account_names(context)
    reference = await Reference.read(context.database, context.exchange.last_known)
    held = await compute(len(rows), moving_accounts.units_held, rows, reference)
    counts = {name: len(held.get(name, ())) for name in names}
    largest_first = sorted(names, key=lambda name: -counts[name])[:_MOST_COMPARED]
    pairs = [
        (name, alike[0])
        for position, name in enumerate(largest_first)
        if (alike := spelt_alike(name, largest_first[:position]))
    ]
    return Accounts(holdings_by_account=counts, spelt_alike=pairs)


class Renamed(Result):
    """Confirms that an account was renamed, or merged into another."""

    account: str
    new_name: str
    merged: bool

    def card(self, words: Words) -> Card:
        key = "accounts.merged" if self.merged else "accounts.renamed"
        return plain(words(key, account=self.account, other=self.new_name))

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (command_button(words, "accounts"),)


@tool(Risk.HIGH, always_asks=True)
async def rename_account(
    context: Personal,
    account: Account,
    new_name: Account,
    merge: Annotated[bool, Field(description="new_name is an account that it joins")] = False,
) -> Plan:
    """Renames one of the user's portfolio accounts, or merges it into another.

    Use it when they ask for that. Do not use it for a company's merger, or to move some shares. It
    needs both names; get_portfolio lists the accounts. The user must approve it on a card.
    """
    if context.turn.shared:
        raise PublicRefusal("only_in_direct_chat")
    async with context.database.read() as connection:
        version = await ledger.version(connection, context.user)
    known, words = await account_names(context), context.words
    old = _existing(account, known)
    new = _existing(new_name, known) if merge else account_name(new_name)
    if old == new:
        raise Refusal("same_account", account=old)
    if not merge:
        _check_new_name(old, new, known)

    async def is_current(connection: AsyncConnection) -> bool:
        same_names = await named_accounts.every_name(connection, context.user) == known
        return same_names and await ledger.version(connection, context.user) == version

    async def apply(tx: Transaction) -> Renamed:
        await moving_accounts.move(tx, context.user, old, new, context.now)
        return Renamed(account=old, new_name=new, merged=merge)

    card = Card(
        title=words("accounts.ask_merge" if merge else "accounts.ask_rename"),
        lines=(f"{old} → {new}", *(await _merge_lines(context, old, new) if merge else ())),
    )
    arguments = {"account": old, "new_name": new, "merge": merge}
    return Plan(arguments, card, apply, is_current=is_current)


def _existing(typed: str, known: list[str]) -> str:
    if not known:
        raise Refusal("no_accounts")
    if (name := existing(account_name(typed), known)) is None:
        raise Refusal("unknown_account", account=account_name(typed), accounts=known)
    return name


def _check_new_name(old: str, new: str, known: list[str]) -> None:
    if new in known:
        raise Refusal("account_exists", account=old, other=new)
    if not new[:1].isalnum() or means_all(new) or names_in(new, known) != [new]:
        raise Refusal("not_an_account_name", account=new)


async def _merge_lines(context: Personal, old: str, new: str) -> list[str]:
    words, rows = context.words, [*await rows_of(context, old), *await rows_of(context, new)]
    reference = await Reference.read(context.database, context.exchange.last_known)
    recounted = await compute(len(rows), moving_accounts.recounted, rows, reference, new)
    lines = [f"{s}: {words.units(a)} → {words.units(b)}" for s, (a, b) in recounted.items()]
    if (more := len(lines) - _MOST_RECOUNTED) > 0:
        lines[_MOST_RECOUNTED:] = [words("common.and_more", count=more)]
    return [words("accounts.merge_is_final"), *[words("accounts.recounted")] * bool(lines), *lines]
