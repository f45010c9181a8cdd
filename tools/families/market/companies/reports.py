"""A company's financial reports as results show them: their periods, their trend and its chart."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, Self

from pydantic import BaseModel

from market import facts
from market.companies import ratios, reports
from market.sync import sources
from market.sync.company_data import REPORTS, stamp_of
from market.values import Report
from messaging import charts
from messaging.charts.quarters import Quarter, Quarters
from messaging.charts.shapes import Frame
from messaging.words import Phrase, Words
from tools.context import Public
from tools.pictures import Picture
from tools.results import PublicRefusal

_IN_THE_TREND = 5
_IN_THE_CHART = 8
_CRORE = 10**7


def period_label(words: Words, report: str, audited: bool) -> str:
    return words("reports.audited" if audited else "reports.unaudited", report=report)


class ReportRow(BaseModel):
    """One report in a company's trend."""

    report: str
    audited: bool
    profit_year_to_date: Annotated[Decimal | None, facts.money("company_profit")]
    profit_of_the_quarter: Annotated[Decimal | None, facts.money("company_profit")]
    eps: Annotated[Decimal | None, facts.money("eps")]

    @classmethod
    def of(cls, report: Report, filed: Sequence[Report]) -> Self:
        return cls(
            report=reports.name_of(report),
            audited=report.quarter == reports.ANNUAL,
            profit_year_to_date=report.profit,
            profit_of_the_quarter=ratios.profit_of_the_quarter(report, filed),
            eps=report.eps,
        )


def trend(filed: Sequence[Report]) -> list[ReportRow]:
    """The latest reports, newest first."""
    return [ReportRow.of(report, filed) for report in filed[::-1][:_IN_THE_TREND]]


def trend_lines(words: Words, rows: Sequence[ReportRow]) -> Iterator[str]:
    yield words("reports.trend")
    for row in rows:
        name = period_label(words, row.report, True) if row.audited else row.report
        yield f"{name}: {words.large_rupees(row.profit_year_to_date)} · {words.show(row.eps)}"
    yield words("reports.trend_note")


def can_be_drawn(rows: Sequence[ReportRow]) -> bool:
    return sum(not row.audited for row in rows) > 1


def doubts(context: Public, symbol: str, latest: Report, par: Decimal) -> Iterator[str]:
    """Why a reader should not take the latest report at its word."""
    words, name = context.words, reports.name_of(latest)
    if reports.is_overdue(latest, context.today):
        yield words("reports.overdue", symbol=symbol, report=name)
    if (implied := ratios.conflicting_eps(latest, par)) is not None:
        yield words("reports.conflict", symbol=symbol, report=name, eps=implied)


async def reports_warning(context: Public) -> str | None:
    """Says so if the data set of all companies' reports is failing or old."""
    if (await sources.health_of(context.database, REPORTS)).error:
        return context.words("reports.failing")
    stamp = await stamp_of(context.database, REPORTS, context.today)
    return context.words("reports.stale", day=stamp.day) if stamp and stamp.stale else None


def source_line(words: Words, shown: Sequence[Report]) -> str:
    names = [Phrase(f"sources.{source}") for source in sorted({r.source for r in shown})]
    return words("reports.source", sources=names)


async def chart_of(words: Words, symbol: str, filed: Sequence[Report]) -> Picture:
    """Leaves out annual reports, as an audit's changes belong to no one quarter."""
    by_number = {4 * r.year + r.quarter - 1: r for r in filed if r.quarter != reports.ANNUAL}
    last = max(by_number, default=0)
    shown = [by_number[number] for number in sorted(by_number) if last - number < _IN_THE_CHART]
    if len(shown) < 2:
        raise PublicRefusal("too_few_quarters", symbol=symbol)
    quarters = []
    for number in range(4 * shown[0].year + shown[0].quarter - 1, last + 1):
        (year, index), report = divmod(number, 4), by_number.get(number)
        profit = ratios.profit_of_the_quarter(report, filed) if report else None
        quarters.append(
            Quarter(
                label=f"Q{index + 1}\n{year % 100:02}/{(year + 1) % 100:02}",
                profit=None if profit is None else float(profit / _CRORE),
                eps=float(report.eps) if report and report.eps else None,
            )
        )
    first, latest = reports.name_of(shown[0]), reports.name_of(shown[-1])
    subtitle = words("reports.chart_subtitle", first=first, last=latest)
    frame = Frame(words("reports.chart_title", symbol=symbol), subtitle, source_line(words, shown))
    labels = words("reports.chart_profit"), words("reports.chart_eps")
    png = await charts.draw(Quarters(frame, tuple(quarters), *labels))
    return Picture(shown_to_the_user=f"{frame.title} · {subtitle}", png=png)
