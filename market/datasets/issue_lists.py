"""Cleans the lists of issues, which have the symbol, price and manager that notices lack."""

from collections import Counter
from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from config.problems import describe
from market.datasets.reading import BadShape, Tally, csv_rows

LISTS = {
    "ipo.csv": ("ipo", "public"),
    "ipo_local.csv": ("ipo", "local_residents"),
    "ipo_migrant.csv": ("ipo", "workers_abroad"),
    "fpo.csv": ("fpo", "public"),
    "right.csv": ("rights", "shareholders"),
    "mutual_fund.csv": ("mutual_fund", "public"),
    "bond.csv": ("debenture", "public"),
}
"""Each file's kind of issue, and who may apply."""


def _tidy(cell: str) -> str | None:
    return None if cell.casefold() in ("", "coming soon") else cell.replace(",", "")


_Figure = Annotated[Annotated[Decimal, Field(ge=0, lt=10**12)] | None, BeforeValidator(_tidy)]
_Day = Annotated[date | None, BeforeValidator(_tidy)]


class _Issue(BaseModel, frozen=True):
    symbol: str = Field(alias="Symbol", max_length=40)
    company: str = Field(alias="Company", min_length=1, max_length=200)
    units: _Figure = Field(alias="Units")
    price: _Figure = Field(alias="Price")
    opens_on: _Day = Field(alias="Opening Date")
    closes_on: _Day = Field(alias="Closing Date")
    listed_on: _Day = Field(alias="Listing Date")
    manager: str = Field(alias="Issue Manager", max_length=200)


def read_issues(name: str, content: bytes, tally: Tally) -> list[dict[str, Any]]:
    """Rows for the issue_terms table. The Status column goes out of date, so it is not read."""
    kind, open_to = LISTS[name]
    issues = []
    for line, row in csv_rows(content, [str(f.alias) for f in _Issue.model_fields.values()]):
        try:
            issues.append(_Issue.model_validate({k: " ".join(v.split()) for k, v in row.items()}))
        except ValidationError as error:
            raise BadShape(f"line {line}: {describe(error)}") from error
    distinct = sorted(dict.fromkeys(issues), key=lambda issue: issue.opens_on or date.max)
    tally.count(read=len(issues), kept=len(distinct))
    seen: Counter[str] = Counter()
    rows = []
    for issue in distinct:
        seen[symbol := issue.symbol.upper()] += 1
        key = {"symbol": symbol, "kind": kind, "open_to": open_to, "number": seen[symbol]}
        units = int(issue.units) if issue.units else None
        known = {"units": units, "price": issue.price or None, "manager": issue.manager or None}
        rows.append(dict(issue) | key | known)
    return rows
