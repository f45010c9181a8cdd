"""Commands that do sums."""

import re
from decimal import Decimal
from typing import Any

from agent.commands.arguments.trade_terms import unclear_figures
from agent.commands.invocation import Command, Invocation
from agent.parsing.command_values import take_account, take_dates
from agent.parsing.trade_arguments import read_terms, spellings
from tools.arguments import Side, check_typed
from tools.context import Role
from tools.results import Refusal

_A_TRADE = ("quantity", "price")
_INSTRUMENTS = spellings(mutual_fund="fund", debenture="debenture ऋणपत्र", equity="equity")
_INSTRUMENTS["mutual fund"] = "mutual_fund"
_WACC = "wacc cost lagat लागत"
_OF_A_SALE = spellings(
    average_cost=_WACC,
    held_days="days day din दिन",
    months="months month mahina महिना",
    years="years year barsa barsha वर्ष",
)
_DAYS_IN = {"months": Decimal(365) / 12, "years": Decimal(365)}
_OF_A_BOOK_CLOSE = spellings(
    cash_percent="cash dividend nagad नगद लाभांश",
    bonus_percent="bonus बोनस",
    rights_percent="rights right hakprad हकप्रद",
    price="price ltp bhau भाउ मूल्य",
    par_value="par",
)
_OF_AN_AVERAGE = spellings(
    average_cost=_WACC,
    quantity="buy add thap थप",
    budget="budget बजेट",
    target_average="target lakshya लक्ष्य",
    price="price at @ bhau भाउ",
)
_OF_A_TARGET = _OF_A_SALE | spellings(
    purchase_price="bought kineko किनेको", profit="profit nafa नाफा"
)
_IN_PERCENT = re.compile(r"%|percent|pratishat|प्रतिशत", re.IGNORECASE)


async def _read(
    command: Invocation, text: str, labels: dict[str, str], *ways: tuple[str, ...]
) -> dict[str, Any]:
    """Its figures, in the first of the ways that fits, and a security and a date if given."""
    days, text = take_dates(text, command.today)
    text = await command.with_figures(text)
    terms = next(filter(None, (read_terms(text, bare, labels) for bare in ways)), None)
    if terms is None:
        raise unclear_figures(command, text, ways[0], labels)
    if len(days) > 1:
        raise command.fault("one_date")
    if len(terms.names) > 1:
        raise await command.too_many(terms.names)
    given: dict[str, Any] = {"date": days[0]} if days else {}
    for name in terms.names:
        kind = _INSTRUMENTS.get(name.casefold())
        given |= {"instrument": kind} if kind else {"symbol": name}
    given |= terms.figures
    if spans := [given.pop(unit) * days for unit, days in _DAYS_IN.items() if unit in given]:
        given["held_days"] = round(sum(spans, given.get("held_days", 0)))
    return check_typed(given)


async def _work_out(command: Invocation, side: Side, given: dict[str, Any]) -> None:
    if not given.keys() & {"quantity", "budget"}:
        raise _ask_first(command, "budget" if command.name == "afford" else "quantity")
    if "price" in given:
        await command.call("calculate_trade", side=side, **given)
    elif "symbol" in given and "date" not in given:
        await command.call("estimate_trade", side=side, **given)
    elif "date" in given:
        raise _ask_last(command, "price")
    else:
        raise command.ask(
            "price_or_symbol", before=command.argument, figure="price", takes_a_name=True
        )


async def cost(command: Invocation) -> None:
    await _work_out(
        command,
        "buy",
        await _read(command, command.argument, {}, _A_TRADE, ("quantity",), ("price",), ()),
    )


async def afford(command: Invocation) -> None:
    ways = (("budget", "price"), ("budget",), ())
    await _work_out(command, "buy", await _read(command, command.argument, {}, *ways))


async def net(command: Invocation) -> None:
    account, text = take_account(command.argument)
    given = await _read(command, text, _OF_A_SALE, _A_TRADE, ("quantity",), ("price",), ())
    if not given:
        raise command.ask("symbol", after=command.argument, takes_a_name=True)
    could_be_own = "symbol" in given and given.keys() <= {"symbol", *_A_TRADE}
    # In a shared chat, a sum that can be done for all to see is done there.
    in_public = command.turn.shared or command.caller.role is Role.VISITOR
    if could_be_own and (account or "quantity" not in given or not in_public):
        await command.call("estimate_own_sale", **check_typed(given | {"account": account}))
    elif account:
        raise command.fault("account_needs_symbol")
    else:
        await _work_out(command, "sell", check_typed(given))


async def payout(command: Invocation) -> None:
    given = await _read_holding(command, _OF_A_BOOK_CLOSE, "quantity")
    percents = [value for name, value in given.items() if name.endswith("_percent")]
    if percents and not any(percents):
        raise command.fault("nothing_declared")
    if percents or "symbol" in given:
        await command.call("calculate_dividend", **given)
    if not percents:
        # After a company's declared dividend too, other percentages may follow as an answer.
        keywords = _spelt(_OF_A_BOOK_CLOSE, "cash_percent bonus_percent rights_percent")
        question = command.ask("declared", before=command.argument, keywords=keywords)
        if "symbol" not in given:
            raise question


async def average(command: Invocation) -> None:
    given = await _read_holding(command, _OF_AN_AVERAGE, "held_quantity")
    if "average_cost" not in given:
        raise _ask_last(command, "average_cost", "wacc")
    additions = "quantity budget target_average"
    if not _has_one_of(command, given, _OF_AN_AVERAGE, additions):
        keywords = _spelt(_OF_AN_AVERAGE, additions)
        raise command.ask("addition", before=command.argument, keywords=keywords)
    if not given.keys() & {"price", "symbol"}:
        raise _ask_last(command, "price", "at")
    await command.call("calculate_average", **given)


async def target(command: Invocation) -> None:
    labels = _OF_A_TARGET
    if _IN_PERCENT.search(command.argument):
        labels = {w: "profit_percent" if name == "profit" else name for w, name in labels.items()}
    given = await _read_holding(command, labels, "quantity")
    if not _has_one_of(command, given, labels, "average_cost purchase_price"):
        raise _ask_last(command, "average_cost", "wacc")
    if not given.keys() & {"profit", "profit_percent"}:
        raise _ask_last(command, "profit", "profit")
    await command.call("calculate_target_price", **given)


async def _read_holding(command: Invocation, labels: dict[str, str], units: str) -> dict[str, Any]:
    """For the sums that begin with the units held, and take no date or kind of security."""
    given = await _read(command, command.argument, labels, (units,), ())
    if given.keys() & {"date", "instrument"}:
        raise command.fault("no_date")
    if units not in given:
        raise _ask_first(command, "held_quantity")
    return given


def _has_one_of(
    command: Invocation, given: dict[str, Any], labels: dict[str, str], figures: str
) -> bool:
    """Whether the line gives one of these figures. It is refused if it gives several."""
    found = [name for name in figures.split() if name in given]
    if len(found) > 1:
        raise command.fault("only_one_of", choices=[_spelt(labels, name)[0] for name in found])
    return bool(found)


def _spelt(labels: dict[str, str], figures: str) -> tuple[str, ...]:
    return tuple(word for word, name in labels.items() if name in figures.split())


def _ask_first(command: Invocation, figure: str) -> Refusal:
    return command.ask(figure, after=command.argument, figure=figure)


def _ask_last(command: Invocation, figure: str, label: str = "") -> Refusal:
    return command.ask(figure, before=f"{command.argument} {label}", figure=figure)


COMMANDS = (Command(cost, tappable=True), *map(Command, (net, afford, payout, average, target)))
