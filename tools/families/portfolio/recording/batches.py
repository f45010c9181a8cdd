"""Recording several trades on one card: brokers' texts that code has read, and typed lines."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, NamedTuple

from pydantic import Field

from market import costs
from market.costs import Fill
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio import batches, ledger
from portfolio.entries import FROM_A_TEXT, Entry
from store.database import Transaction
from tools.accounts import choose_account, doubt_lines, find_recordable, new_account_lines
from tools.arguments import Account, Day, Price, Quantity, Side, Symbol
from tools.buttons import command_button, undo_button
from tools.context import Personal
from tools.definition import Risk, tool
from tools.families.portfolio.past_prices import fetch_days_of
from tools.families.portfolio.recording.basis import Basis
from tools.families.portfolio.recording.trade_warnings import trade_warnings
from tools.families.portfolio.recording.typed_entries import FundUnits, units_of
from tools.results import Plan, PublicRefusal, Refusal, Result

MOST_TRADES = 40
_ROUNDING = Decimal("0.05")
"""In rupees. A bill rounds each of its fees."""


class BatchTrade(NamedTuple):
    """One purchase or sale."""

    side: Side
    symbol: Symbol
    quantity: Quantity | FundUnits
    price: Price


class Confirmation(NamedTuple):
    """One broker's text, or one typed line."""

    day: Day
    trades: Annotated[list[BatchTrade], Field(min_length=1, max_length=MOST_TRADES)]
    pasted: bool = False
    broker: Annotated[int, Field(ge=0, le=999)] | None = None
    payable: Decimal | None = None
    """The bill's amount. It is negative if the client receives it."""
    day_inferred: bool = False


class RecordedBatch(Result):
    """Confirms several trades, and says what is now held."""

    account: str
    trades: int
    holdings: list[str]
    warnings: list[str]
    number: int = Field(exclude=True)

    def card(self, words: Words) -> Card:
        done = words("batch.done", count=self.trades, account=self.account)
        return Card(lines=(done, *self.holdings, *self.warnings))

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return undo_button(words, f"undo {self.number}"), command_button(words, "portfolio")


@tool(Risk.HIGH, offered=False, always_asks=True)
async def record_trades(
    context: Personal,
    confirmations: Annotated[list[Confirmation], Field(min_length=1, max_length=MOST_TRADES)],
    account: Account | None = None,
) -> Plan:
    """Records several trades as one change. Those of a text that is already known count once."""
    if context.turn.shared:
        raise PublicRefusal("only_in_direct_chat")
    words, symbols = context.words, {}
    for typed in dict.fromkeys(t.symbol for each in confirmations for t in each.trades):
        symbols[typed] = (await find_recordable(context, typed))[0]
    name = await choose_account(context, account)
    basis = await Basis.read(context, name, {security.symbol for security in symbols.values()})
    number = basis.state.next_change
    groups = [
        [
            Entry(
                symbols[trade.symbol].symbol,
                trade.side,
                each.day,
                units_of(context, symbols[trade.symbol], trade.quantity),
                trade.price,
                reference=f"{FROM_A_TEXT} {each.broker or ''}".strip() if each.pasted else "",
                account=name,
                change=number,
                undated=each.day == context.today and not each.pasted,
            )
            for trade in each.trades
        ]
        for each in confirmations
    ]
    preview = await basis.preview(batches.of_batch, basis.symbols, groups)
    added = [entry for group in preview.new for entry in group]
    if not added:
        raise Refusal("already_recorded", account=name)
    if preview.oversold:
        symbol, units = preview.oversold
        raise Refusal("batch_oversold", symbol=symbol, quantity=words.units(units), account=name)
    basis.check_room(len(added))

    async def apply(tx: Transaction) -> RecordedBatch:
        await ledger.add(tx, context.user, added, context.now)
        return RecordedBatch(
            account=name,
            trades=len(added),
            holdings=[_held(words, symbol, *held) for symbol, held in preview.held.items()],
            warnings=doubt_lines(words, [*preview.possible_repeats, *preview.warnings]),
            number=number,
        )

    await fetch_days_of(context, added)
    lines: list[str] = []
    for each, group, new in zip(confirmations, groups, preview.new, strict=True):
        lines += [*await _section(context, each, group, new), ""]
    lines += doubt_lines(words, preview.possible_repeats)
    lines += [words("trade.account", account=name), *await new_account_lines(context, name)]
    card = Card(title=words("batch.ask"), lines=tuple(lines))
    arguments = {"confirmations": confirmations, "account": name}
    return Plan(arguments, card, apply, is_current=basis.is_current)


def _held(words: Words, symbol: str, units: Decimal, wacc: Decimal | None) -> str:
    if not units:
        return f"{symbol}: {words.units(units)}"
    return words("import.line", symbol=symbol, units=words.units(units), wacc=wacc)


async def _section(
    context: Personal, confirmation: Confirmation, group: Sequence[Entry], new: Sequence[Entry]
) -> list[str]:
    words, unshown = context.words, Counter(new)
    lines, warnings = [words("trade.date", day=confirmation.day)], []
    if confirmation.day_inferred:
        lines.append(words("batch.day_inferred"))
    for entry in group:
        units = words.units(entry.quantity)
        line = words(f"batch.{entry.kind}", quantity=units, symbol=entry.symbol, price=entry.price)
        unshown[entry] -= 1
        if unshown[entry] < 0:
            lines.append(words("batch.repeat", trade=line))
        else:
            lines.append(line)
            warnings += await trade_warnings(context, entry)
        lines += [warning for warning in dict.fromkeys(warnings) if warning not in lines]
    if confirmation.payable is not None:
        lines.append(_bill_check(context, group, confirmation.payable))
    return lines


def _bill_check(context: Personal, trades: Sequence[Entry], billed: Decimal) -> str:
    """A sale's bill may also have gains tax taken off, which rests on the broker's own WACC."""
    board = context.exchange.last_known
    rules = board.calendar.rules
    ours = purchases = most_tax = Decimal(0)
    for trade in trades:
        price, listed = trade.price or Decimal(0), board.securities.get(trade.symbol)
        instrument = costs.instrument_at(price, listed.instrument if listed else None)
        alike = (t.quantity for t in trades if (t.symbol, t.kind) == (trade.symbol, trade.kind))
        side: Side = "buy" if trade.kind == "buy" else "sell"
        fill = Fill(side, trade.quantity, price, trade.day, instrument, sum(alike, Decimal(0)))
        settled = costs.bill(fill, rules).settled
        ours += settled if side == "buy" else -settled
        if side == "buy":
            purchases += settled
        else:
            most_tax += costs.tax_on(settled, costs.tax_percent(rules, trade.day, None))
    if purchases and abs(billed - purchases) <= _ROUNDING:  # its sales are settled apart
        ours = purchases
    excess = billed - ours
    verdict = "differs"
    if abs(excess) <= _ROUNDING:
        verdict = "agrees"
    elif 0 < excess <= most_tax:
        verdict = "may_have_tax"
    billed, ours, excess = (round(abs(amount), 2) for amount in (billed, ours, excess))
    return context.words(f"batch.bill_{verdict}", billed=billed, ours=ours, difference=excess)
