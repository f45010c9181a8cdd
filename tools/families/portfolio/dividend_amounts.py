"""Sets a typed dividend or bonus against the declared ones: is it after tax, or a repeat?"""

from decimal import Decimal

from market.companies import announcements
from market.rules import in_force
from market.values import two_places
from portfolio.entries import Entry
from portfolio.valuing.dividend_tax import declared_before_tax
from portfolio.valuing.repeated_payouts import repeated_payout
from tools.accounts import doubt_lines
from tools.context import Personal
from tools.families.portfolio.recording.basis import Basis
from tools.results import Choices, Refusal


async def before_tax(context: Personal, typed: Entry) -> Decimal:
    """The ledger keeps a dividend before tax, but people type what their bank statement shows."""
    kept = 1 - in_force(context.exchange.rules.dividend_tax, typed.day).percent / 100
    return await _declared(context, typed) or two_places((typed.price or Decimal(0)) / kept)


async def ask_if_after_tax(context: Personal, typed: Entry) -> None:
    if gross := await _declared(context, typed):
        options = {
            context.words("dividend_amount.after_tax", amount=gross): "true",
            context.words("dividend_amount.before_tax", amount=typed.price): "false",
        }
        choices = Choices(options, "after_tax")
        raise Refusal(
            "dividend_after_tax", choices, symbol=typed.symbol, amount=typed.price, gross=gross
        )


async def repeat_warnings(context: Personal, typed: Entry) -> list[str]:
    basis = await Basis.read(context, typed.account, {typed.symbol})
    if not basis.rows:
        return []
    declared = await announcements.dividends_of(context.database, typed.symbol)
    repeats = await basis.preview(repeated_payout, declared, typed, context.today)
    return doubt_lines(context.words, repeats)


async def _declared(context: Personal, typed: Entry) -> Decimal | None:
    basis = await Basis.read(context, typed.account, {typed.symbol})
    if not basis.rows:
        return None
    await context.exchange.fetch_announcements("dividends")
    declared = await announcements.dividends_of(context.database, typed.symbol)
    return await basis.preview(declared_before_tax, declared, typed)
