"""What the model is asked, and what it does about it: one tool call, then an answer."""

import json
from typing import Any

QUESTION = "I am wondering about NABIL. Could you explain how it did in the last session?"
ANSWER_ENDS = "so it says little about the longer trend."
PURCHASE = "I bought 10 NABIL at 500, because it had fallen."


def call_for(words: str) -> tuple[str, dict[str, Any]]:
    if PURCHASE in words:
        return "record_trade", {"side": "buy", "symbol": "NABIL", "quantity": 10, "price": 500}
    return "get_stock_price", {"symbol": "NABIL"}


def answer_from(result: str) -> str:
    """Its figures are the tool's, since the answer check withholds any others."""
    quote = json.loads(result)
    if "volume" not in quote:
        return "Please check the details on the card, and approve it if they are right."
    return (
        f"**{quote['name']}** last traded at Rs {quote['price']:,.2f}, against a previous close of "
        f"Rs {quote['previous_close']:,.2f}. The day's low was Rs {quote['low']:,.2f} and its high "
        f"was Rs {quote['high']:,.2f}. Volume was {quote['volume']:,} units. That is only the "
        f"latest session, {ANSWER_ENDS}"
    )
