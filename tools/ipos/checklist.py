"""The checklist: where each account stands with an IPO, and a button for each."""

import datetime as dt
import hashlib
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from market import facts
from market.companies import issues
from market.rules import Rules
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio.ipo_applications import Application, Stage
from tools.buttons import command_button
from tools.ipos.family import BY_KEY, Family, Ipo
from tools.results import Result


def account_key(account: str) -> str:
    """A name in Devanagari would not fit in a button's data."""
    return hashlib.sha256(account.encode()).hexdigest()[:8]


def checklist_button(words: Words, company: str) -> Button:
    label = words("ipos.open_checklist", company=" ".join(company.split()[:2]))
    return Button.running(label, f"checklist {BY_KEY}{issues.issue_key(company)}")


def match_button(words: Words, key: str, symbol: str) -> Button:
    return Button.running(words("ipos.it_is", symbol=symbol), f"listed {BY_KEY}{key} as {symbol}")


def opening_range(words: Words, rules: Rules, symbol: str) -> str:
    par = rules.par_of(symbol, "equity")
    return words("ipos.opening_range", low=par, high=par * issues.OPENING_TIMES_PAR)


def _blocked(applications: Sequence[Application]) -> Decimal:
    return sum((one.amount for one in applications if one.stage == "applied"), Decimal(0))


class AccountRow(BaseModel):
    """Where one account stands."""

    account: str
    stage: Stage | Literal["not_applied"]
    units: Annotated[int | None, facts.units("quantity")] = None
    price: Annotated[Decimal | None, facts.money("price")] = None


class IpoRow(BaseModel):
    """One IPO, for every account."""

    company: str
    closes_on: Annotated[dt.date | None, facts.day()]
    opens_on: Annotated[dt.date | None, facts.day()] = None
    """Only while the public's round is still to open."""
    is_open: bool
    accounts: list[AccountRow]
    blocked: Annotated[Decimal, facts.money("value")]
    seems_listed_as: str | None
    """The user must confirm it before the shares join the portfolio."""

    @classmethod
    def of(cls, family: Family, ipo: Ipo) -> Self:
        own = family.of(ipo)
        rows = [
            AccountRow.model_validate(vars(own[name]))
            if name in own
            else AccountRow(account=name, stage="not_applied")
            for name in family.listed_accounts
        ]
        waits = any(row.stage == "allotted" for row in rows)
        return cls(
            company=ipo.company,
            closes_on=ipo.closes_on,
            opens_on=ipo.opens_on if ipo.opens_on and ipo.opens_on > family.today else None,
            is_open=family.is_open(ipo) and not ipo.opens_after(family.today),
            accounts=rows,
            blocked=_blocked([*own.values()]),
            seems_listed_as=family.listings.get(ipo.key) if waits else None,
        )

    @property
    def is_to_come(self) -> bool:
        return self.opens_on is not None and not self.is_open

    def lines(self, words: Words) -> Iterator[str]:
        yield self.company
        if self.opens_on:
            yield words("ipos.opens" if self.is_to_come else "ipos.opens_to_all", day=self.opens_on)
        if self.closes_on:
            has_closed = not (self.is_open or self.is_to_come)
            yield words("ipos.closed" if has_closed else "ipos.closes", day=self.closes_on)
        for row in self.accounts:
            yield words(f"ipo_stages.{row.stage}", **dict(row))
        if self.blocked:
            yield words("ipos.blocked", amount=self.blocked)
        if self.seems_listed_as:
            yield words("ipos.seems_listed", symbol=self.seems_listed_as)
        elif any(row.stage == "allotted" for row in self.accounts):
            yield words("ipos.awaits_listing")

    def buttons(self, words: Words) -> Iterator[Button]:
        """A button keeps its data when it is ticked, so that the card is edited in place."""
        key = issues.issue_key(self.company)
        for row in () if self.is_to_come else self.accounts:
            before = row.stage == "not_applied" or (row.stage == "applied" and self.is_open)
            stages = ("applied",) if before else ("allotted", "not_allotted")
            for stage in () if row.stage == "listed" else stages:
                box = "☑" if row.stage == stage else "☐"
                label = f"{box} {words(f'ipo_ticks.{stage}', account=row.account)}"
                line = f"checklist {BY_KEY}{key} {account_key(row.account)} {stage}"
                yield Button.refreshing(label, line)
        if self.seems_listed_as:
            yield match_button(words, key, self.seems_listed_as)


class Checklist(Result):
    """The IPOs that a user's accounts may apply for, or wait on."""

    ipos: list[IpoRow]
    blocked_in_all: Annotated[Decimal, facts.money("value")]
    results_page: str = issues.RESULTS_PAGE
    notes: list[str] = Field(default_factory=list)

    @classmethod
    def of(cls, family: Family, ipos: Sequence[Ipo], notes: Sequence[str] = ()) -> Self:
        rows = [IpoRow.of(family, ipo) for ipo in ipos]
        return cls(ipos=rows, blocked_in_all=_blocked(family.applications), notes=[*notes])

    def card(self, words: Words) -> Card:
        lines = [*self.notes, *(line for ipo in self.ipos for line in ("", *ipo.lines(words)))]
        if all(ipo.blocked != self.blocked_in_all for ipo in self.ipos):
            lines += ["", words("ipos.blocked_in_all", amount=self.blocked_in_all)]
        if any(ipo.blocked and not (ipo.is_open or ipo.is_to_come) for ipo in self.ipos):
            lines += ["", *words("ipos.results", page=self.results_page).splitlines()]
        alone = all(len(ipo.accounts) == 1 for ipo in self.ipos)
        footer = (words("ipos.more_accounts"),) if alone else ()
        return Card(title=words("ipos.title"), lines=tuple(lines), footer=footer)

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        if len(self.ipos) != 1:
            return tuple(checklist_button(words, ipo.company) for ipo in self.ipos)
        held = any(row.stage == "listed" for row in self.ipos[0].accounts)
        return (*self.ipos[0].buttons(words), *[command_button(words, "portfolio")] * held)
