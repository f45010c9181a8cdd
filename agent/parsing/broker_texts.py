"""Reads the text messages in which brokers confirm trades. Two wordings are known:

    BNo.58 Purchased on 2026-08-20 <client code> (NABIL 10 kitta @ 545) - BAmt.5,495.44
    <name> bought NABIL,10@545;sold NTC,5@880;On 05/04 Bill No83/84-17 .Pay Rs 1,100.BNo 58

Only trades, dates, amounts and the broker's number are picked out, so whatever else a text holds
is left behind. A text is read whole or not at all.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Literal, NamedTuple

import regex

from agent.parsing.command_values import FIRST_SAMBAT_YEAR, LATIN_DIGITS
from market.sambat import from_sambat, to_sambat

UNREAD = "BNo.0 Purchased ?"
"""Stands in for a text that could not be read. Reading it fails in the same way."""

_PARTS = {
    "verb": r"\b(?:purchased?|bought|sold)",
    "gap": r"\s{0,8}+",
    "date": r"\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d)",
    "symbol": r"(?<![a-z0-9/])[a-z][a-z0-9/]{1,19}+",
    "number": r"\d{1,9}+(?:,\d{2,3}(?!\d)){0,4}+(?:\.\d{1,4}+)?+(?!\d)",
    "rs": r"(?:(?:n?rs|npr)\.?\s{0,8}+)?",
    "units": r"(?:kittaa?s?|units?|shares?|कित्ता)",
    "broker": r"\bB\.? ?No[.: ]{0,3}+",
}


def _pattern(template: str) -> regex.Pattern[str]:
    """`<name>` stands for one of the parts."""
    filled = regex.sub(r"(?<!\?P)<(\w{1,9})>", lambda part: _PARTS[part[1]], template)
    return regex.compile(filled, regex.IGNORECASE)


_START = _pattern(
    r"(?:<broker>\d{1,3}[\s,:.-]{0,8}+)?(?P<verb><verb>)<gap>(?:on)?[\s:]{0,8}+(?P<date><date>)"
    r"|(?<!\d<gap>(?:[;,]|and)<gap>)<verb><gap>(?=<symbol><gap>,<gap>\d)"
)
_TRADE = _pattern(
    r"(?:(?P<verb><verb>)<gap>)?(?P<symbol><symbol>)[\s,:-]{1,8}+(?P<quantity><number>)<gap>"
    r"<units>?<gap>@<gap><rs>(?P<price><number>)"
)
_TRACE_OF_A_TRADE = _pattern(r"\d<gap>(?:<units>(?:<gap>@)?|@)|@<gap><rs>\d")
_DAY = _pattern(r"\bon[\s:]{0,8}+(?:(?P<date><date>)|(?P<month>\d\d?)[/-](?P<day>\d\d?)(?![\d/-]))")
_FISCAL_YEAR = _pattern(r"\bBill ?No[.: ]{0,3}+(?:20|0)?(?P<year>[6-9]\d)[/-]?(?:20|0)?\d\d-")
_AMOUNT = _pattern(
    r"(?:\bB\.? ?Amt|(?P<pay>\bPay(?:able)?)|(?P<receive>\bRec(?:eive|eivable|v)?))"
    r"[\s.:=]{0,8}+<rs>(?P<amount><number>)"
)
_BROKER = _pattern(r"<broker>(\d{1,3})(?!\d)")
_MARK = _pattern(r"<broker>\d|\bB\.? ?Amt|\bBill ?No|\bclient ?(?:code|id)[\s.:]{0,4}+\w{0,9}\d")
_DEAL = _pattern(r"<verb>|@|\d<gap>kitta|<date>")
_SURE_SIGN = _pattern(
    r"<verb><gap>on<gap><date><gap>(?:\(<gap><symbol> \d|[a-z]{0,6}\d{6}|\w{1,20}+<gap>\(<symbol>)"
    r"|\d<gap>;<gap>on<gap>\d"
    r"|\w(?<!\b(?:i|we|have|ve|just|also|and|maile|today|yesterday)) (?:bought|sold) <symbol>,\d++@"
    r"|\bdear\b[^\n]{0,80}?\byou(?: have)? <verb>"
)


class Trade(NamedTuple):
    """One purchase or sale in a text."""

    side: Literal["buy", "sell"]
    symbol: str
    quantity: Decimal
    price: Decimal


@dataclass(frozen=True)
class BrokerText:
    """All that is kept of one text."""

    day: date
    trades: tuple[Trade, ...]
    broker: int | None
    payable: Decimal | None
    """The bill's amount. It is negative if the client receives it."""
    day_inferred: bool
    """The text gave only a month and a day, which are taken as Bikram Sambat."""

    def written(self) -> str:
        """The text without its client, in a form that reads back the same."""
        trades = ";".join(
            f"{'bought' if side == 'buy' else 'sold'} {symbol},{quantity}@{price}"
            for side, symbol, quantity, price in self.trades
        )
        when = self.day.isoformat()
        if self.day_inferred:
            year, month, day = to_sambat(self.day)
            fiscal = (year - (month < 4)) % 100
            when = f"{month}/{day} Bill No{fiscal}/{fiscal + 1}-"
        parts = [f"{trades};On {when}"]
        if self.payable is not None:
            parts.append(f"{'Receive' if self.payable < 0 else 'Pay'} {abs(self.payable)}")
        if self.broker is not None:
            parts.append(f"BNo{self.broker}.")
        return " ".join(parts)


def is_from_a_broker(text: str) -> bool:
    """Whether it has a broker's text in it, even one that is cut short or cannot be read."""
    text = _plain(text)
    return bool(_SURE_SIGN.search(text) or (_MARK.search(text) and _DEAL.search(text)))


def read_texts(message: str, today: date) -> list[BrokerText | None]:
    """Each text in the message, in order, with None for one that cannot be read."""
    texts: list[BrokerText | None] = []
    for number, part in enumerate(_plain(message).split(UNREAD)):
        texts += [None] if number else []
        texts += _texts_in(part, today)
    return texts or [None]


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).translate(LATIN_DIGITS)
    return regex.sub(r"\p{Cf}", "", regex.sub(r"\p{Pd}", "-", text))


def _texts_in(text: str, today: date) -> Iterator[BrokerText | None]:
    starts = [match.start() for match in _START.finditer(text)]
    before = text[: starts[0]] if starts else text
    if _TRACE_OF_A_TRADE.search(before) or is_from_a_broker(before):
        yield None
    for start, end in pairwise([*starts, len(text)]):
        try:
            yield _read(text[start:end], today)
        except ValueError:
            yield None
        if len(_BROKER.findall(text[start:end])) > 1:  # the start of one more, cut short
            yield None


def _read(text: str, today: date) -> BrokerText:
    """Raises ValueError unless the date and every trade are clear."""
    head, found = _START.match(text), list(_TRADE.finditer(text))
    if not head or not found or _TRACE_OF_A_TRADE.search(_TRADE.sub(" ", text)):
        raise ValueError("a trade cannot be read")
    tail = text[found[-1].end() :]
    bill, broker = _AMOUNT.search(tail), _BROKER.search(text)
    if "(" in text[: found[0].start()].rpartition(")")[2] and ")" not in tail and not bill:
        raise ValueError("it is cut short")
    verb, trades = head["verb"], []
    for match in found:
        verb = match["verb"] or verb or ""
        figures = map(_number, match.group("quantity", "price"))
        side: Literal["buy", "sell"] = "sell" if verb.casefold() == "sold" else "buy"
        trades.append(Trade(side, match["symbol"].upper(), *figures))
    if not all(0 < t.quantity <= 10**8 and 0 < t.price <= 10**6 for t in trades):
        raise ValueError("a figure is impossible")
    if not (when := head if head["date"] else _DAY.search(tail)):
        raise ValueError("it has no date")
    day = _full_date(when["date"]) if when["date"] else _sambat_day(when, tail, today)
    if not 1990 <= day.year < 2050:
        raise ValueError("the year is impossible")
    payable = None
    if bill:
        receives = bill["receive"] or all(trade.side == "sell" for trade in trades)
        payable = _number(bill["amount"]) * (-1 if receives else 1)
    number = int(broker[1]) if broker else None
    return BrokerText(day, tuple(trades), number, payable, day_inferred=not when["date"])


def _number(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))


def _full_date(text: str) -> date:
    year, month, day = map(int, regex.split(r"\D", text))
    return from_sambat(year, month, day) if year >= FIRST_SAMBAT_YEAR else date(year, month, day)


def _sambat_day(when: regex.Match[str], tail: str, today: date) -> date:
    """In the bill's fiscal year, which begins in the fourth month, or else the latest such day."""
    month, day = int(when["month"]), int(when["day"])
    if fiscal := _FISCAL_YEAR.search(tail):
        return from_sambat(2000 + int(fiscal["year"]) + (month < 4), month, day)
    year, *so_far = to_sambat(today)
    return from_sambat(year - ([month, day] > so_far), month, day)
