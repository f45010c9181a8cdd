"""The shapes of NEPSE's floorsheet and of its list of brokers."""

from datetime import date
from decimal import Decimal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from config.problems import describe
from market.feeds.protocol import FeedError
from market.floorsheet.files import Member
from market.floorsheet.values import Broker, FloorsheetPage, Trade

_TRADES = TypeAdapter(list[Trade])


class BrokersNotNamed(FeedError):
    """The trades name no brokers, as is usual until the close."""


class _Line(BaseModel, alias_generator=to_camel):
    contract_id: int
    stock_symbol: str
    buyer_member_id: int | None
    """The broker's number, though it is called an id. Null until the close."""
    seller_member_id: int | None
    contract_quantity: int
    contract_amount: Decimal
    business_date: date

    def cells(self) -> tuple[object, ...]:
        brokers = self.buyer_member_id, self.seller_member_id
        figures = self.contract_quantity, self.contract_amount
        return self.contract_id, self.stock_symbol, *brokers, *figures


class _Lines(BaseModel, alias_generator=to_camel):
    content: list[_Line]
    total_pages: int
    total_elements: int


class Floorsheet(BaseModel):
    """One page of the latest session's trades."""

    floorsheets: _Lines

    def page(self) -> FloorsheetPage:
        lines = self.floorsheets.content
        if not lines:
            raise FeedError("a page of the floorsheet is empty")
        if not any(line.buyer_member_id or line.seller_member_id for line in lines):
            raise BrokersNotNamed("NEPSE has not yet named the brokers of the day's trades")
        try:
            trades = _TRADES.validate_python([line.cells() for line in lines])
        except ValidationError as error:
            raise FeedError(f"NEPSE's reply has changed shape: {describe(error)}") from error
        sizes = self.floorsheets.total_pages, self.floorsheets.total_elements
        return FloorsheetPage(lines[0].business_date, trades, *sizes)


class Members(BaseModel):
    """The list of brokers. Its people's names and phone numbers are not read."""

    content: list[Member] = Field(min_length=1)

    def brokers(self) -> list[Broker]:
        return [member.broker() for member in self.content]
