"""Commands about the user's own holdings."""

from decimal import Decimal
from typing import Any

import regex

from agent.commands.arguments.trade_terms import read_trade
from agent.commands.invocation import Command, Invocation
from agent.commands.portfolio.batches import is_a_batch, lines_of, read_line, record_batch
from agent.parsing.command_values import read_number, take_account, take_dates, take_fiscal_year
from agent.parsing.trade_arguments import TradeArguments, read_terms, spellings, take_keywords
from agent.routing.questions import OpenQuestion, keep_open
from tools.arguments import check_typed
from tools.families.portfolio.viewing.holding_lines import VIEWS
from tools.results import Refusal

_A_TRADE = ("quantity", "price")
_FIGURES = {
    "ipo": _A_TRADE,
    "rights": _A_TRADE,
    "bonus": ("quantity",),
    "dividend": ("amount",),
    "interest": ("amount",),
    "merger": ("quantity", "new_quantity"),
}
_EVENTS = spellings(
    ipo="ipo आईपीओ आइपिओ",
    rights="rights right hakprad हकप्रद",
    bonus="bonus बोनस",
    dividend="dividend cash labhansh nagad लाभांश नगद",
    interest="interest byaj byaaj ब्याज व्याज",
    merger="merger मर्जर",
)
_WACC = spellings(wacc="wacc वाक")
_DONT_KNOW = (
    "unknown", "i don't know", "i don’t know", "i dont know", "i do not know", "don't know",
    "don’t know", "dont know", "no idea", "thaha chhaina", "thaha chaina", "taha chaina",
    "thaha xaina", "थाहा छैन",
)  # fmt: skip
_COST_UNKNOWN = regex.compile(r"(?i)(?<!\S)(?:cost )?\L<phrases>(?!\S)", phrases=_DONT_KNOW)
_TAX = regex.compile(
    r"(?i)(?<!\S)(?:(?P<after>after[ -]tax|net|(?:kar|tax) ?pac?hh?i|कर ?पछि)"
    r"|before[ -]tax|gross|(?:kar|tax) ?aghi|कर ?अघि)(?!\S)"
)
_VIEWS = {f"by:{view}": view for view in VIEWS}
_EVERY_ACCOUNT = {"", "all", "sabai", "सबै"}


def _account(text: str) -> str | None:
    named, rest = take_account(text)
    name = named or (None if rest.casefold() in _EVERY_ACCOUNT else rest)
    check_typed({"account": name})
    return name


async def portfolio(command: Invocation) -> None:
    """[SYMBOL or ACCOUNT] [account NAME] [by:ORDER]"""
    words = command.argument.split()
    views = [_VIEWS[word.casefold()] for word in words if word.casefold() in _VIEWS]
    text = " ".join(word for word in words if word.casefold() not in _VIEWS)
    account, rest = take_account(text)
    given = (
        {"account": account, "symbol": rest} if account and rest else {"account": _account(text)}
    )
    await command.call("get_portfolio", view=min(views, default=None), **check_typed(given))


async def allocation(command: Invocation) -> None:
    await command.call("get_portfolio", account=_account(command.argument), chart=True)


async def report(command: Invocation) -> None:
    """[YEAR] [ACCOUNT], in either order"""
    year, text = take_fiscal_year(command.argument, command.today)
    given = check_typed({"fiscal_year": year, "account": _account(text)})
    await command.call("get_tax_report", **given)


async def bought(command: Invocation) -> None:
    await _record(command, "buy")


async def sold(command: Invocation) -> None:
    await _record(command, "sell")


async def _record(command: Invocation, side: str) -> None:
    if is_a_batch(command.argument):
        await record_batch(command, _trade)
    elif side == "buy" and take_keywords(command.argument, _WACC)[0]:
        await hold(command)  # a WACC is the cost of a holding, and no trade's price
    else:
        await command.call("record_trade", side=side, **await _trade(command))


async def hold(command: Invocation) -> None:
    """QUANTITY SYMBOL WACC, on one line or several"""
    if not is_a_batch(command.argument):
        details = await _holding(command)
        await command.call("record_event", kind="holding", **details)
        if "price" not in details and not details["cost_unknown"]:
            _await_the_cost(command)
        return
    lines, account = lines_of(command)
    if len(lines) > (cap := command.services.settings.limits.tool_calls_per_turn):
        raise Refusal("too_many_trades", cap=cap)
    for details in [await read_line(line, _whole_holding, ("hold",)) for line in lines]:
        details["account"] = details["account"] or account
        await command.call("record_event", kind="holding", **details)


async def _trade(command: Invocation) -> dict[str, Any]:
    return await _details(command, *take_account(command.argument), _A_TRADE)


async def _holding(command: Invocation) -> dict[str, Any]:
    """Reads a holding's arguments. If no price was typed, the tool asks for it."""
    account, text = take_account(command.argument)
    text, unknown = _COST_UNKNOWN.subn("", text)
    words = ["@" if word.casefold() in _WACC else word for word in text.split()]
    text = " ".join(word for word in words if not (unknown and word == "@")).replace("@ @", "@")
    figures = ("quantity",) if unknown else _A_TRADE
    details = await _details(command, account, text, figures, optional=("price",))
    if details["date"] not in (None, command.today):
        raise _takes_no_date(details)
    return details | {"cost_unknown": bool(unknown) or None}


async def _whole_holding(command: Invocation) -> dict[str, Any]:
    details = await _holding(command)
    if "price" not in details and not details["cost_unknown"]:
        raise command.misused()
    return details


def _await_the_cost(command: Invocation) -> None:
    """The tool's question has a button for not knowing. This lets a typed answer work too."""
    if command.turn.kind in ("command", "step"):
        question = OpenQuestion(
            command="hold",
            before="@",
            after=command.argument,
            figure="price",
            keywords=(*_WACC, *dict.fromkeys(" ".join(_DONT_KNOW).split())),
            asked_at=command.services.clock(),
        )
        keep_open(command.turn, question)


def _takes_no_date(details: dict[str, Any]) -> Refusal:
    account = f" account {details['account']}" if details["account"] else ""
    line = f"{details['quantity']} {details['symbol']} {details.get('price', 'PRICE')}"
    return Refusal("holding_has_no_date", line=f"{line} {details['date']}{account}")


async def received(command: Invocation) -> None:
    account, text = take_account(command.argument)
    kinds, rest = take_keywords(text, _EVENTS)
    if not kinds:
        raise command.ask("event", after=command.argument, keywords=tuple(_EVENTS))
    if len(kinds) > 1:
        raise command.fault("only_one_of", choices=sorted(kinds))
    kind = kinds.pop()
    after_tax = None
    if kind == "dividend" and (said := _TAX.search(rest)):
        after_tax, rest = said["after"] is not None, rest.replace(said[0], "", 1)
    details = await _details(command, account, rest, _FIGURES[kind])
    await command.call("record_event", kind=kind, after_tax=after_tax, **details)


async def _details(
    command: Invocation,
    account: str | None,
    text: str,
    figures: tuple[str, ...],
    optional: tuple[str, ...] = (),
) -> dict[str, Any]:
    """The figures and the security, and a date if there is one."""
    days, text = take_dates(text, command.today)
    if len(days) > 1:
        raise command.fault("one_date")
    merger = "new_quantity" in figures
    terms = await (
        _read_merger(command, text) if merger else read_trade(command, text, figures, optional)
    )
    symbols = ("symbol", "new_symbol") if merger else ("symbol",)
    where = {"date": days[0] if days else None, "account": account}
    given = terms.figures | dict(zip(symbols, terms.names, strict=True)) | where
    # A fund's manager sells parts of a unit, and only the tool knows whether this is a fund.
    in_parts = _has_part_of_a_unit(terms.figures.get("quantity", Decimal(0)))
    check_typed(given | {"quantity": None} if in_parts else given)
    return given


async def _read_merger(command: Invocation, text: str) -> TradeArguments:
    terms = read_terms(await command.with_figures(text), _FIGURES["merger"], {})
    if terms and len(terms.names) > 2:
        raise await command.too_many(terms.names)
    if terms is None or len(terms.names) < 2:
        raise command.fault("merger")
    return terms


def _has_part_of_a_unit(units: Decimal) -> bool:
    return units < 10**8 and units % 1 != 0 and units == round(units, 4)


async def ledger(command: Invocation) -> None:
    account, text = take_account(command.without_page())
    check_typed({"account": account})
    await command.call_for_page("list_changes", containing=text[:80], account=account)


async def undo(command: Invocation) -> None:
    which = "" if command.argument.casefold() == "last" else command.argument
    number = read_number(which.strip("#."))
    if which and not (number and number % 1 == 0 and number < 10**9):
        raise command.misused()
    await command.call("undo_change", number=number)


async def import_(command: Invocation) -> None:
    command.say("import.how")


COMMANDS = (
    *(Command(run, tappable=True) for run in (portfolio, allocation, ledger, undo)),
    *map(Command, (report, bought, sold, hold, received)),
    Command(import_, takes_argument=False),
)
