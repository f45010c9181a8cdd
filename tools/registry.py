"""Every tool. Their order is part of the cached prompt, so it is fixed here."""

from config.settings import Settings
from tools.definition import Tool
from tools.families.market import (
    announcements,
    calendar,
    company,
    quotes,
    returns,
    screener,
    sources,
    summary,
)
from tools.families.notifications import deadlines, digest, email, settings, watchlist
from tools.families.portfolio import (
    changes,
    holdings,
    imports,
    paper,
    paper_account,
    tax_report,
    trades,
)
from tools.families.sums import arithmetic, calculators, estimates, payouts, targets
from tools.families.users import access, conversation, own_data

TOOLS: dict[str, Tool] = {
    tool.name: tool
    for tool in (
        quotes.get_stock_price,
        company.get_company_profile,
        quotes.get_index_value,
        summary.get_market_summary,
        returns.get_price_history,
        screener.screen_stocks,
        announcements.get_announcements,
        calendar.get_calendar,
        arithmetic.calculate,
        calculators.calculate_trade,
        payouts.calculate_dividend,
        targets.calculate_average,
        targets.calculate_target_price,
        holdings.get_portfolio,
        tax_report.get_tax_report,
        trades.record_trade,
        trades.record_event,
        watchlist.get_watchlist,
        watchlist.change_watchlist,
        paper.place_paper_order,
        paper_account.find_orders,
        paper.cancel_paper_order,
        email.send_statement,
        email.set_email,
        email.confirm_email,
        email.forget_email,
        estimates.estimate_trade,
        estimates.estimate_own_sale,
        watchlist.change_watched_symbols,
        deadlines.get_deadlines,
        deadlines.mark_done,
        settings.get_settings,
        settings.change_settings,
        digest.set_digest,
        conversation.set_language,
        conversation.forget_conversation,
        changes.list_changes,
        changes.undo_change,
        imports.import_file,
        own_data.delete_my_data,
        own_data.export_my_data,
        own_data.get_my_log,
        sources.get_sources,
        access.set_access,
    )
}


def tools_for(configured: Settings) -> dict[str, Tool]:
    """Without SMTP settings, e-mail is not offered."""
    unusable = None if configured.smtp_host else email.send_statement
    return {name: tool for name, tool in TOOLS.items() if tool is not unusable}
