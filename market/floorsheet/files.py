"""Reads the files that hold a day's trades or the list of brokers."""

import datetime as dt
import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ParamSpec

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from market.datasets.reading import BadShape, csv_rows, json_rows, json_value, shaped
from market.floorsheet.sums import DaySums, sum_day
from market.floorsheet.values import UNIDENTIFIED, Broker, BrokerNumber, Trade
from messaging.processes import COMPUTATION, OverLimit

P = ParamSpec("P")

LARGEST_FILE = 40_000_000
"""In bytes, unpacked. NEPSE's busiest day, with 205,000 trades, is about 12 MB."""

_CSV_COLUMNS = ("Contract No.", "Stock Symbol", "Buyer", "Seller", "Quantity", "Amount (Rs)")
_ARCHIVE_COLUMNS = ("contractId", "stockId", "buyer", "seller", "qty", "amount")
_TRADE = TypeAdapter(Trade)


class Member(BaseModel):
    """A row of NEPSE's list of brokers. Trades name a broker by its code, and not by its `id`."""

    code: BrokerNumber = Field(alias="memberCode")
    name: str = Field(alias="memberName", pattern=r"\S", max_length=200)

    def broker(self) -> Broker:
        return Broker(self.code, " ".join(self.name.split()))


class _ArchivedDay(BaseModel):
    date: dt.date
    columns: list[str]
    transactions: list[list[Any]]


class _Stock(BaseModel):
    symbol: str | None


async def sum_in_a_child(read: Callable[P, DaySums], *args: P.args, **kwargs: P.kwargs) -> DaySums:
    """Runs one of this module's readers. A day is a second of work, too much for a thread."""
    try:
        return await COMPUTATION.run(read, *args, **kwargs)
    except OverLimit as error:
        raise BadShape(f"it is too large to read ({error})") from error


def read_csv(day: dt.date, content: bytes) -> DaySums:
    """A file with the columns of NEPSE's floorsheet page. It may be compressed with gzip."""
    trades = (
        _trade(f"line {line}", _CSV_COLUMNS, _csv_cells(*row.values()))
        for line, row in csv_rows(_unpacked(content), _CSV_COLUMNS)
    )
    return sum_day(day, trades)


def read_archived(day: dt.date, content: bytes, symbols: Mapping[int, str]) -> DaySums:
    """A file of yonepse's archive, which gives NEPSE's ids in place of symbols."""
    file = shaped(json_value(_unpacked(content)), _ArchivedDay)
    if file.date != day:
        raise BadShape(f"it holds {file.date}, not {day}")
    if missing := [name for name in _ARCHIVE_COLUMNS if name not in file.columns]:
        raise BadShape(f"it lacks these columns: {', '.join(missing)}")
    positions, trades = [file.columns.index(name) for name in _ARCHIVE_COLUMNS], []
    for number, row in enumerate(file.transactions, start=1):
        if len(row) != len(file.columns):
            raise BadShape(f"trade {number} has {len(row)} cells, not {len(file.columns)}")
        contract, stock, *rest = (row[at] for at in positions)
        if not isinstance(stock, int):
            raise BadShape(f"trade {number}: its stockId is not a whole number")
        symbol = symbols.get(stock) or f"{UNIDENTIFIED}{stock}"
        trades.append(_trade(f"trade {number}", _ARCHIVE_COLUMNS, (contract, symbol, *rest)))
    return sum_day(day, trades)


def page_as_text(trades: Sequence[Trade]) -> str:
    return TypeAdapter(Sequence[Trade]).dump_json(trades).decode()


def read_pages(day: dt.date, pages: Iterable[str]) -> DaySums:
    """Pages that `page_as_text` wrote."""
    reader = TypeAdapter(list[Trade])
    return sum_day(day, (trade for page in pages for trade in reader.validate_json(page)))


def read_stock_ids(content: bytes) -> dict[int, str]:
    """The archive's own table of ids, which also has promoter shares and merged companies."""
    stocks = shaped(json_value(content), dict[int, _Stock])
    return {number: stock.symbol for number, stock in stocks.items() if stock.symbol}


def read_brokers_csv(content: bytes) -> list[Broker]:
    rows = [row for _, row in csv_rows(content, ("memberCode", "memberName"))]
    return _brokers(shaped(rows, list[Member]))


def read_brokers_json(content: bytes) -> list[Broker]:
    return _brokers(json_rows(content, Member))


def _brokers(members: list[Member]) -> list[Broker]:
    if not members:
        raise BadShape("it lists no brokers")
    return [member.broker() for member in members]


def _csv_cells(contract: str, symbol: str, *figures: str) -> tuple[str, ...]:
    return contract, symbol.upper(), *(figure.replace(",", "") for figure in figures)


def _trade(place: str, columns: Sequence[str], cells: tuple[object, ...]) -> Trade:
    try:
        return _TRADE.validate_python(cells)
    except ValidationError as error:
        problem = error.errors()[0]
        column = columns[int(problem["loc"][0])]
        raise BadShape(f"{place}, {column}: {problem['msg']}") from error


def _unpacked(content: bytes) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LARGEST_FILE + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise BadShape(f"it cannot be unpacked: {error}") from error
    if len(content) > LARGEST_FILE:
        raise BadShape(f"it is larger than {LARGEST_FILE // 10**6} MB")
    return content
