"""The rows of a broker activity result."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, Self

from pydantic import BaseModel, Field

from market import facts
from market.floorsheet.activity import LargeTrade, Sides
from market.floorsheet.checking import Verdict
from market.values import two_places

BrokerNumber = Annotated[int, facts.number()]
Bought = Annotated[int, facts.Measure("bought", "units", gross=True)]
Sold = Annotated[int, facts.Measure("sold", "units", gross=True)]
BuyingPrice = Annotated[Decimal | None, facts.money("bought")]
SellingPrice = Annotated[Decimal | None, facts.money("sold")]


class Position(BaseModel):
    """What one broker's clients together bought and sold. A net sale is negative."""

    net_quantity: Annotated[int, facts.Measure("bought", "units", if_negative="sold")]
    net_amount: Annotated[Decimal, facts.Measure("bought", "money", if_negative="sold")]
    bought: Bought
    sold: Sold
    average_buy: BuyingPrice
    average_sell: SellingPrice

    @classmethod
    def of(cls, sides: Sides, *, priced: bool = True, **whose: object) -> Self:
        """An average price over different securities means nothing, so it is not `priced`."""
        figures = {
            "net_quantity": sides.net,
            "net_amount": sides.net_amount,
            "bought": sides.bought,
            "sold": sides.sold,
            "average_buy": sides.buying_price if priced else None,
            "average_sell": sides.selling_price if priced else None,
        }
        return cls.model_validate(whose | figures)


class NetBuyer(Position):
    """A broker through which more was bought than sold."""

    broker: BrokerNumber
    name: str | None


class NetSeller(NetBuyer):
    """A broker through which more was sold than bought."""


class NetAmount(BaseModel):
    """What was bought less what was sold through a broker, in rupees, over all securities."""

    broker: BrokerNumber
    name: str | None
    net_amount: Annotated[Decimal, facts.Measure("bought", "money", if_negative="sold")]


class NetBought(Position):
    """A security of which a broker bought more than it sold."""

    symbol: str


class NetSold(NetBought):
    """A security of which a broker sold more than it bought."""


class EitherSide(Position):
    """The position of the broker that was asked about, whichever side it was on."""


class Turnover(BaseModel):
    """What was bought and sold through a broker, in rupees."""

    turnover: Annotated[Decimal, facts.money("turnover")]
    bought_amount: Annotated[Decimal, facts.Measure("bought", "money", gross=True)]
    sold_amount: Annotated[Decimal, facts.Measure("sold", "money", gross=True)]
    share_percent: Annotated[Decimal, facts.percent("")]

    @classmethod
    def of(cls, sides: Sides, whole: Decimal, **whose: object) -> Self:
        """`whole` is the turnover that this is a share of, counting both sides of each trade."""
        figures = {
            "turnover": sides.turnover,
            "bought_amount": sides.bought_amount,
            "sold_amount": sides.sold_amount,
            "share_percent": two_places(100 * sides.turnover / whole),
        }
        return cls.model_validate(whose | figures)


class BrokerTurnover(Turnover):
    """A broker's turnover, and its share of the market's."""

    broker: BrokerNumber
    name: str | None
    rank: Annotated[int, facts.number()]


class SecurityTurnover(Turnover):
    """A broker's turnover in one security, and its share of that broker's."""

    symbol: str


class Concentration(BaseModel):
    """The share of all units that went through the five busiest brokers on each side."""

    top_5_bought_percent: Annotated[Decimal, facts.percent("bought")]
    top_5_sold_percent: Annotated[Decimal, facts.percent("sold")]
    buying_brokers: Annotated[int, facts.number()]
    selling_brokers: Annotated[int, facts.number()]


class OneTrade(BaseModel):
    """One of the period's largest trades."""

    symbol: str
    day: Annotated[dt.date, facts.day("trade_day")]
    buyer: BrokerNumber
    seller: BrokerNumber
    quantity: Annotated[int, facts.units("")]
    rate: Annotated[Decimal, facts.money("trade_price")]
    amount: Annotated[Decimal, facts.money("value")]

    @classmethod
    def of(cls, trade: LargeTrade) -> Self:
        return cls(**trade._asdict(), rate=two_places(trade.amount / trade.quantity))


class FlawedDay(BaseModel):
    """A day whose trades disagree with the prices' totals."""

    day: dt.date
    verdict: Verdict = Field(exclude=True)
    securities_affected: Annotated[int, facts.number()]
    units_missing: Annotated[int | None, facts.units("")] = None
    """Of the security that was asked about, if it has prices for the day."""
