"""Valid arguments for every tool, so that guards can be tested on all of them."""

SAMPLE_ARGUMENTS = {
    "get_stock_price": {"symbol": "NABIL"},
    "get_company_profile": {"symbol": "NABIL"},
    "get_index_value": {},
    "get_market_summary": {},
    "get_price_history": {"symbol": "NABIL"},
    "show_chart": {},
    "screen_stocks": {},
    "get_announcements": {"kind": "disclosures"},
    "get_calendar": {},
    "get_portfolio": {},
    "record_trade": {"side": "buy", "symbol": "NABIL", "quantity": 10, "price": 610},
    "delete_my_data": {},
    "export_my_data": {},
    "get_my_log": {},
    "set_access": {"user": "telegram:99", "access": "admin"},
}
