"""Proving an e-mail address, and sending statements to it."""

import secrets
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from config.settings import EMAIL_ADDRESS
from market.sambat import fiscal_year_of
from messaging.events import EMAIL, Address
from messaging.processes import COMPUTATION
from messaging.replies import Card, File, plain
from messaging.words import Words
from portfolio.entries import account_name
from portfolio.reports.spreadsheet import Cell, workbook
from store.database import Transaction
from tools.arguments import Account
from tools.context import Personal
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.portfolio.viewing.holdings import get_portfolio
from tools.families.portfolio.viewing.holdings_result import Portfolio
from tools.families.portfolio.viewing.tax_report import TaxReport, get_tax_report
from tools.results import Plan, PublicRefusal, Refusal, Result
from tools.runtime import limits
from tools.runtime.limits import DAY, LimitReached, Window, email_allowance
from users import mailboxes, preferences


class Said(Result):
    """A result that is only a message."""

    message: str

    def card(self, words: Words) -> Card:
        return plain(self.message)


def _require_a_server(context: Personal) -> None:
    if not context.settings.smtp_host:
        raise PublicRefusal("no_email")


async def _count(context: Personal, tx: Transaction, window: Window) -> None:
    if lifts_at := await limits.take(context.database, tx, window, context.now):
        raise LimitReached(window.name, cap=window.cap, lifts_at=lifts_at)


def _mail(context: Personal, address: str, letter: Card, *, secret: bool = False) -> None:
    """A secret letter belongs to no user, so that /export cannot show it while it waits."""
    turn, owner = context.turn, None if secret else context.user
    failed = turn.addressed(plain(context.words("email.failed")), Address.direct(context.user))
    outgoing = turn.addressed(letter, Address(platform=EMAIL, chat=address))
    fallback = failed.model_copy(update={"user": owner})
    turn.replies.append(outgoing.model_copy(update={"user": owner, "fallback": fallback}))


@tool(Risk.HIGH, offered=False)
async def set_email(
    context: Personal, address: Annotated[str, Field(pattern=EMAIL_ADDRESS, max_length=254)]
) -> Plan:
    """Sends a code to an address that the user says is theirs."""
    _require_a_server(context)
    words, cap = context.words, context.settings.limits.email_codes_per_day

    async def apply(tx: Transaction) -> Said:
        await _count(context, tx, Window.of_user("limit_email_codes", context.user, cap, DAY))
        await _count(context, tx, Window("limit_email_codes", address.casefold(), cap, DAY))
        code = f"{secrets.randbelow(10**6):06}"
        await mailboxes.await_code(context.database, tx, context.user, address, code, context.now)
        lines = tuple(words("email.code", code=code).splitlines())
        _mail(context, address, Card(title=words("email.code_title"), lines=lines), secret=True)
        return Said(message=words("email.code_sent"))

    return Plan({"address": address}, plain(address), apply)


@tool(Risk.HIGH, offered=False)
async def confirm_email(context: Personal, code: Annotated[str, Field(max_length=12)]) -> Plan:
    """Takes the code that was sent to the user's address."""
    _require_a_server(context)
    cap = context.settings.limits.email_code_attempts

    async def apply(tx: Transaction) -> Said:
        if not await mailboxes.count_attempt(tx, context.user, cap, context.now):
            raise Refusal("no_code_waiting")
        # A wrong code is a result, since a refusal would roll back the count of attempts.
        right = await mailboxes.prove(context.database, tx, context.user, code)
        return Said(message=context.words("email.confirmed" if right else "email.wrong_code"))

    return Plan({"code": code}, plain(code), apply)


@tool(Risk.HIGH, offered=False)
async def forget_email(context: Personal) -> Plan:
    """Removes the user's address."""

    async def apply(tx: Transaction) -> Said:
        await mailboxes.forget(tx, context.user)
        await preferences.change(tx, context.user, by_email=False)
        return Said(message=context.words("email.forgotten"))

    return Plan({}, Card(), apply)


@tool(Risk.HIGH, always_asks=True, available=lambda settings: bool(settings.smtp_host))
async def send_statement(
    context: Personal,
    kind: Literal["portfolio", "tax"] = "portfolio",
    fiscal_year: Annotated[int, Field(ge=2060, le=2097, description="For tax: 2082 for 2082/83")]
    | None = None,
    account: Account | None = None,
) -> Plan:
    """E-mails the user's portfolio or a fiscal year's tax report to their own confirmed address.

    Use it when they ask for a statement by e-mail. Do not use it for any other recipient: there is
    no way to name one, and only the user can set their address, with the email command. It needs
    nothing for the portfolio. The user must approve it on a card.
    """
    _require_a_server(context)
    words, year = context.words, fiscal_year or fiscal_year_of(context.today)
    if kind == "tax":
        statement = await get_tax_report.function(context, fiscal_year=year, account=account)
        what = words("email.tax", year=f"{year}/{(year + 1) % 100:02}")
    else:
        statement = await get_portfolio.function(context, account=account)
        what = words("email.portfolio")
    letter = await _letter(words, statement)

    async def recipient(connection: AsyncConnection) -> str:
        if address := await mailboxes.address_of(connection, context.user):
            return address
        raise Refusal("no_address")

    async def check(connection: AsyncConnection) -> None:
        await recipient(connection)

    async def apply(tx: Transaction) -> Said:
        await _count(context, tx, email_allowance(context, context.user))
        _mail(context, await recipient(tx), letter)
        return Said(message=words("email.on_its_way"))

    named = [words("trade.account", account=account_name(account))] if account else []
    card = Card(title=words("email.ask"), lines=(what, *named, words("email.to_your_own")))
    arguments = {"kind": kind, "fiscal_year": year if kind == "tax" else None, "account": account}
    return Plan(arguments, card, apply, check)


async def _letter(words: Words, statement: object) -> Card:
    if isinstance(statement, TaxReport):
        return statement.card(words)
    if not isinstance(statement, Portfolio) or not statement.holdings:
        raise Refusal("nothing_to_send")
    name, *heading = words("sheets.holdings").split("|")
    rows: list[list[Cell]] = [
        [
            h.symbol,
            h.quantity,
            h.wacc,
            h.invested,
            h.price,
            h.date,
            h.market_value,
            h.unrealised_gain,
        ]
        for h in statement.holdings
    ]
    remarks = [[text] for text in (*statement.warnings, *footer(words, statement.stamps()))]
    content = await COMPUTATION.run(workbook, {name: [heading, *rows, *remarks]})
    file = File(name="portfolio.xlsx", content=content)
    return statement.card(words).model_copy(update={"file": file})
