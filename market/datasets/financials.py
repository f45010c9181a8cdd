"""Reads yonepse's copy of the financial reports that companies have filed with NEPSE."""

from datetime import date

from pydantic import BaseModel, Field, JsonValue, ValidationError

from market.companies import reports
from market.datasets.reading import BadShape, Tally, json_rows, json_value, shaped
from market.feeds.nepse_replies import Number, Symbol
from market.sambat import fiscal_year_of
from market.values import Report

FINANCIALS = "company/financials.json"
FINANCIALS_CHECKED = "company/run_metadata.json"


class _Document(BaseModel):
    submitted_date: date | None = None


class _Filing(BaseModel):
    """The figures must be named, though they may be null: a renamed one is a change of shape."""

    type: str
    quarter: str | None = None
    fy_nepali: str = Field(pattern=r"^20\d\d")
    eps: Number | None
    profit: Number | None
    net_worth_per_share: Number | None
    paid_up_capital: Number | None = None
    documents: list[_Document] = Field([])

    def report(self) -> Report | None:
        """None unless it is plainly a quarter's report or a year's."""
        quarter = reports.quarter_named(self.quarter)
        if "annual" in self.type.casefold():
            quarter = reports.ANNUAL
        elif quarter == reports.ANNUAL:
            return None
        figures = (self.eps, self.net_worth_per_share, self.profit, self.paid_up_capital)
        eps, book_value, profit, capital = (figure or None for figure in figures)  # 0 is a blank
        filed_on = max(filter(None, (d.submitted_date for d in self.documents)), default=None)
        year = int(self.fy_nepali[:4])
        return Report(year, quarter, eps, book_value, profit, capital, filed_on, "yonepse")


class _Company(BaseModel):
    symbol: Symbol
    reports: list[JsonValue]


class _Checked(BaseModel):
    financials_last_checked: date


def read_financials(content: bytes, today: date, tally: Tally) -> dict[str, tuple[Report, ...]]:
    """Each company's reports. A few bad ones are dropped; if most are, the shape has changed."""
    found, this_year = {}, fiscal_year_of(today)
    for company in json_rows(content, _Company):
        readable = [report for row in company.reports if (report := _report(row))]
        past = [report for report in readable if report.year <= this_year]
        found[company.symbol] = reports.distinct(past)
        tally.read += len(company.reports)
        for reason, count in (
            ("unreadable", len(company.reports) - len(readable)),
            ("for a year that has not begun", len(readable) - len(past)),
            ("duplicate or blank", len(past) - len(found[company.symbol])),
        ):
            if count:
                tally.dropped[reason] += count
    if not tally.read:
        raise BadShape("it holds no reports")
    if 2 * tally.dropped["unreadable"] > tally.read:
        raise BadShape("most of its reports lack a period, EPS, profit or net worth")
    return found


def _report(row: JsonValue) -> Report | None:
    try:
        return _Filing.model_validate(row).report()
    except ValidationError:
        return None


def checked_on(content: bytes) -> date:
    """When the publisher last looked for new reports."""
    return shaped(json_value(content), _Checked).financials_last_checked
