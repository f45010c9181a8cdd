"""The peer's tools, as many as ours. Only the first is called; the rest are there to be offered."""

from collections.abc import Awaitable, Callable
from datetime import date
from typing import Literal

Side = Literal["buy", "sell"]
Period = Literal["1w", "1m", "3m", "6m", "1y", "5y"]


async def get_stock_price(symbol: str) -> dict[str, str | float]:
    """The latest price of one security, with the day's change, range and volume."""
    return {
        "symbol": symbol,
        "name": "Nabil Bank Limited",
        "price": 436.8,
        "change": 8.1,
        "change_percent": 1.89,
        "previous_close": 428.7,
        "high": 436.9,
        "low": 426.3,
        "volume": 61124,
        "market": "closed",
    }


async def get_company_profile(symbol: str) -> None:
    """A company's sector, market capitalisation, earnings and book value."""


async def get_index_value(index: str = "nepse") -> None:
    """The latest value and day's change of the main index or a sector's."""


async def get_market_summary() -> None:
    """Whether the market is open, its turnover, and the top gainers and losers."""


async def get_price_history(symbols: list[str], period: Period = "1y") -> None:
    """Returns, drawdown and moving averages over a period."""


async def show_chart(symbols: list[str], period: Period = "6m") -> None:
    """Sends a chart of one security, or a comparison of several."""


async def screen_stocks(sector: str | None = None, max_price: float | None = None) -> None:
    """Finds securities by sector and price."""


async def get_announcements(symbol: str | None = None) -> None:
    """Recent disclosures, dividends and share issues."""


async def get_calendar(day: date | None = None) -> None:
    """Trading days, settlement dates and holidays around a date."""


async def calculate(expression: str) -> None:
    """Works out an arithmetic expression exactly."""


async def calculate_trade(side: Side, quantity: int, price: float) -> None:
    """What a purchase costs or a sale brings, after fees and tax."""


async def calculate_dividend(quantity: int, cash_percent: float, bonus_percent: float = 0) -> None:
    """What a cash dividend or a bonus issue pays."""


async def get_portfolio(account: str | None = None) -> None:
    """The user's holdings, with their cost, value and gain."""


async def get_tax_report(fiscal_year: int | None = None) -> None:
    """The user's realised gains and tax in a fiscal year."""


async def record_trade(side: Side, symbol: str, quantity: int, price: float) -> None:
    """Records a purchase or a sale that the user has made."""


async def record_event(kind: Literal["ipo", "rights", "bonus"], symbol: str, quantity: int) -> None:
    """Records shares that the user received without a trade."""


async def set_alert(symbol: str, direction: Literal["above", "below"], price: float) -> None:
    """Tells the user when a price is crossed."""


async def list_alerts() -> None:
    """The user's alerts that have not yet fired."""


async def place_paper_order(side: Side, symbol: str, quantity: int) -> None:
    """Buys or sells with play money."""


async def cancel_paper_order(order: int) -> None:
    """Cancels a practice order that has not been filled."""


async def read_guide(question: str) -> None:
    """Articles on how the market works, for new investors."""


async def get_broker_activity(symbol: str | None = None, broker: int | None = None) -> None:
    """The brokers that bought and sold the most."""


async def get_fundamentals(symbols: list[str]) -> None:
    """Earnings, book value and dividends, side by side."""


async def get_performance(account: str | None = None, start: date | None = None) -> None:
    """The user's return over a period, beside the index's."""


async def rename_account(account: str, name: str) -> None:
    """Gives one of the user's accounts another name."""


async def track_ipo(issue: str, step: Literal["applied", "allotted", "not_allotted"]) -> None:
    """Notes how far an application for new shares has come."""


async def calculate_average(quantity: int, cost: float, more: int, price: float) -> None:
    """The average cost of a holding after buying more."""


async def calculate_target_price(quantity: int, cost: float, profit: float) -> None:
    """The price at which a sale brings a given profit."""


async def delete_my_data() -> None:
    """Deletes all that is stored about the user."""


TOOLS: list[Callable[..., Awaitable[object]]] = [
    get_stock_price,
    get_company_profile,
    get_index_value,
    get_market_summary,
    get_price_history,
    show_chart,
    screen_stocks,
    get_announcements,
    get_calendar,
    calculate,
    calculate_trade,
    calculate_dividend,
    get_portfolio,
    get_tax_report,
    record_trade,
    record_event,
    set_alert,
    list_alerts,
    place_paper_order,
    cancel_paper_order,
    read_guide,
    get_broker_activity,
    get_fundamentals,
    get_performance,
    rename_account,
    track_ipo,
    calculate_average,
    calculate_target_price,
    delete_my_data,
]
