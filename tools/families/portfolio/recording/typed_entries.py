"""The plan that adds typed entries to the ledger, with its card and its confirmation."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from market.values import Security
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio import ledger, previews
from portfolio.entries import Entry
from store.database import Transaction
from tools.accounts import doubt_lines, new_account_lines
from tools.buttons import command_button, undo_button
from tools.context import Personal
from tools.families.portfolio.recording.basis import Basis
from tools.guide.buttons import article_button
from tools.results import Json, Plan, PublicRefusal, Refusal, Result

FundUnits = Annotated[
    Decimal,
    Field(gt=0, le=100_000_000, decimal_places=4, description="Of an open-ended fund"),
]


def describe(words: Words, entry: Entry) -> str:
    units = words.units(entry.quantity)
    kind = "interest" if entry.is_interest else entry.kind
    if kind == "holding" and entry.price is None:
        return words("entry.holding_of_unknown_cost", quantity=units, symbol=entry.symbol)
    return words(
        f"entry.{kind}", quantity=units, symbol=entry.symbol, price=entry.price, day=entry.day
    )


class Recorded(Result):
    """Confirms an entry in the ledger, and says what is now held."""

    recorded: str
    symbol: str
    account: str
    now_held: Decimal
    wacc: Decimal | None
    warnings: list[str]
    number: int | None = Field(None, exclude=True)
    """Of the change, as /ledger lists it."""
    is_a_sale: bool = Field(False, exclude=True)

    def card(self, words: Words) -> Card:
        held = words("trade.now_held", quantity=words.units(self.now_held), account=self.account)
        wacc = [words("trade.wacc", wacc=self.wacc)] if self.wacc else []
        lines = (words("trade.recorded", what=self.recorded), held, *wacc, *self.warnings)
        return Card(lines=lines)

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (
            undo_button(words, f"undo {self.number}"),
            command_button(words, "portfolio"),
            *([article_button(words, "edis")] if self.is_a_sale else []),
        )


def _plainly(units: Decimal) -> int | Decimal:
    return units if units % 1 else int(units)


def units_of(context: Personal, security: Security, quantity: int | Decimal | None) -> Decimal:
    """NEPSE trades whole units. A fund's manager also sells parts of one."""
    units = Decimal(quantity or 0)
    if units % 1 and security.symbol in context.exchange.last_known.securities:
        raise PublicRefusal("bad_quantity", typed=str(units))
    return units


async def plan_entries(
    context: Personal,
    entries: Sequence[Entry],
    arguments: Json,
    title: str,
    lines: Sequence[str],
    warnings: Sequence[str] = (),
) -> Plan:
    words, first, last = context.words, entries[0], entries[-1]
    basis = await Basis.read(context, last.account, {entry.symbol for entry in entries})
    basis.check_room(len(entries))
    number = basis.state.next_change
    undated = last.day == context.today and last.kind != "holding"
    added = [replace(entry, change=number, undated=undated) for entry in entries]
    preview = await basis.preview(previews.of_typed, basis.symbols, added)
    if preview.lacking:
        raise Refusal(
            "oversold",
            held=_plainly(max(first.quantity - preview.lacking, Decimal(0))),
            quantity=_plainly(first.quantity),
            symbol=first.symbol,
            day=first.day,
            account=first.account,
        )
    if preview.still_listed_on:
        raise Refusal("still_in_the_list", symbol=first.symbol, day=preview.still_listed_on)

    async def apply(tx: Transaction) -> Recorded:
        await ledger.add(tx, context.user, added, context.now)
        return Recorded(
            recorded=words.show([describe(words, entry) for entry in added]),
            symbol=last.symbol,
            account=last.account,
            number=number,
            is_a_sale=last.kind == "sell",
            now_held=preview.held,
            wacc=preview.wacc,
            warnings=[*warnings, *doubt_lines(words, preview.warnings)],
        )

    where = (words("trade.date", day=last.day), words("trade.account", account=last.account))
    shown = where[1:] if last.kind == "holding" else where
    opens = await new_account_lines(context, last.account)
    card = Card(title=title, lines=(*lines, *shown, *opens, *warnings))
    filled_in = arguments | {"date": last.day, "account": last.account}
    return Plan(filled_in, card, apply, is_current=basis.is_current)
