"""A conversation with made-up results, against which a test can have an answer judged."""

import json
from datetime import date
from pathlib import Path

from agent.answer_check.check import AnswerCheck
from agent.answer_check.evidence import gather
from market.calendar import Calendar
from market.rules import load_rules
from market.symbols.names import Names
from market.values import Security
from tools.registry import TOOLS

TODAY = date(2026, 8, 21)
NAMES = Names(
    Security(symbol=symbol, name=name, instrument="equity", status="active")
    for symbol, name in {
        "NABIL": "Nabil Bank Limited",
        "EBL": "Everest Bank Limited",
        "CHCL": "Chilime Hydropower Company Limited",
        "NTC": "Nepal Doorsanchar Company Limited",
    }.items()
)
CALENDAR = Calendar(load_rules(Path("no such folder")), {})
DATED = {"date": "2026-08-21", "stale": False}


def result(tool, given=None, /, **fields):
    return tool, given or {}, {"status": "ok"} | fields


NABIL = result(
    "get_stock_price",
    symbol="NABIL",
    price=612.3,
    change=-4.7,
    change_percent=-0.76,
    previous_close=617,
    high=621.4,
    low=608.2,
    volume=123456,
    high_52_weeks=688,
    low_52_weeks=431,
    below_52_week_high=75.7,
    below_52_week_high_percent=11.0,
    **DATED,
)
EBL = result("get_stock_price", symbol="EBL", price=791, change=9, change_percent=1.15, **DATED)
DIVIDENDS = result(
    "get_company_profile",
    symbol="EBL",
    dividends=[
        {
            "fiscal_year": "2081/2082",
            "bonus_percent": 7,
            "cash_percent": 13,
            "book_close": "2025-10-12",
        },
        {"fiscal_year": "2080/2081", "bonus_percent": 11, "cash_percent": 4.5},
    ],
)
HISTORY = result(
    "get_price_history",
    symbol="CHCL",
    start_date="2026-02-17",
    start_close=502,
    end_close=471.3,
    return_percent=-6.12,
    highest_close=533,
    lowest_close=458,
    average_20=476.15,
    average_50=481.62,
    rsi_14=41.37,
    compared=[{"symbol": "NEPSE index", "return_percent": 2.84}],
    **DATED,
)
MARKET = result(
    "get_market_summary",
    index=2711.46,
    index_change=-8.21,
    index_change_percent=-0.3,
    turnover=3_871_400_000,
    advancers=74,
    decliners=203,
    sector_change_percent={"banking": 0.12, "hydropower": -0.83},
    **DATED,
)
PORTFOLIO = result(
    "get_portfolio",
    market_value=98_765.4,
    invested=90_112.5,
    unrealised_gain=8652.9,
    todays_gain=-312.6,
    holdings=[
        {"symbol": "NABIL", "quantity": 110, "market_value": 67_353, "unrealised_gain": 9120.4},
        {"symbol": "NTC", "quantity": 36, "market_value": 31_412.4, "unrealised_gain": -467.5},
    ],
)
ALERT = {"action": "add", "symbol": "EBL", "condition": "above", "value": 800}
CARD = ("change_watchlist", ALERT, {"status": "awaiting_approval", "arguments": ALERT})


def check_of(*results, question="how is it doing?", notes=()):
    context = json.dumps({"since_your_last_reply": notes})
    texts = (f"<context>{context}</context>", question)
    messages = [{"role": "user", "content": [{"type": "text", "text": text} for text in texts]}]
    for number, (tool, given, payload) in enumerate(results):
        call = {"type": "tool_use", "id": f"call{number}", "name": tool, "input": given}
        reply = {"type": "tool_result", "tool_use_id": call["id"], "content": json.dumps(payload)}
        messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [reply]}]
    return AnswerCheck(gather(messages, TOOLS, TODAY), CALENDAR, NAMES)


def objections(text, *results, **conversation):
    return check_of(*results, **conversation).judge(text).unsupported
