"""The values that the floorsheet is made of, and what a feed must offer to supply them."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, NamedTuple, Protocol, TypeAlias, runtime_checkable

from pydantic import Field

UNIDENTIFIED = "#"
"""Begins the symbol of a security that is known only by NEPSE's id, such as #9352."""

BrokerNumber: TypeAlias = Annotated[int, Field(ge=1, le=9999)]


class Trade(NamedTuple):
    """One line of the floorsheet. Its limits apply wherever pydantic reads one."""

    contract: Annotated[int, Field(ge=1, lt=2**63)]
    symbol: Annotated[str, Field(pattern=r"^[^\x00-\x1f]{1,40}$")]
    buyer: BrokerNumber
    seller: BrokerNumber
    quantity: Annotated[int, Field(ge=1, le=10**10)]
    amount: Annotated[Decimal, Field(gt=0, le=10**12)]


@dataclass(frozen=True, slots=True)
class Broker:
    """A member of the exchange. Its staff and phone numbers are never kept."""

    number: int
    name: str


@dataclass(frozen=True)
class FloorsheetPage:
    """One page of the latest session's trades."""

    day: date
    trades: list[Trade]
    total_pages: int
    total_trades: int


@runtime_checkable
class FloorsheetFeed(Protocol):
    """What a `Feed` may also offer. Without it, the floorsheet comes from the archive alone."""

    async def floorsheet_page(self, number: int) -> FloorsheetPage:
        """Pages count from 1. It raises `FeedError` while the trades name no brokers."""

    async def brokers(self) -> list[Broker]: ...
