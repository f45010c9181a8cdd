"""Every tool. Their order is part of the cached prompt, so it is fixed here."""

from config.settings import Settings
from tools.definition import Tool
from tools.families import (
    access,
    announcements,
    arithmetic,
    calculators,
    calendar,
    changes,
    charts,
    company,
    history,
    holdings,
    imports,
    own_data,
    quotes,
    screener,
    summary,
    tax_report,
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
        arithmetic.calculate,
        calculators.calculate_trade,
        calculators.calculate_dividend,
        holdings.get_portfolio,
        tax_report.get_tax_report,
        trades.record_trade,
        trades.record_event,
        changes.list_changes,
        changes.undo_change,
        imports.import_file,
        own_data.delete_my_data,
        own_data.export_my_data,
        own_data.get_my_log,
        access.set_access,
    )
}


def tools_for(settings: Settings) -> dict[str, Tool]:
    """Without SMTP settings, e-mail is not offered."""
    return dict(TOOLS)
