"""Every tool. Their order is part of the cached prompt, so it is fixed here."""

from tools.definition import Tool
from tools.families import (
    access,
    announcements,
    calendar,
    charts,
    company,
    history,
    holdings,
    own_data,
    quotes,
    screener,
    summary,
    trades,
)

TOOLS: dict[str, Tool] = {
    tool.name: tool
    for tool in (
        quotes.get_stock_price,
        company.get_company_profile,
        quotes.get_index_value,
        summary.get_market_summary,
        history.get_price_history,
        charts.show_chart,
        screener.screen_stocks,
        announcements.get_announcements,
        calendar.get_calendar,
        holdings.get_portfolio,
        trades.record_trade,
        own_data.delete_my_data,
        own_data.export_my_data,
        own_data.get_my_log,
        access.set_access,
    )
}
