"""Tells from a header which export it is, and where the columns that we use are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from portfolio.entries import Source

Column: TypeAlias = tuple[str, ...]
"""The headings that it goes by, surest first. Readers and messages call it by the first."""

_UNIT = re.compile(r"[(\[] ?(?:in )?(?:npr|n?rs\.?|रु\.?|kitta|units?|nos?\.?|ad) ?[)\]]")
_SHORT_FORMS = {"qty": "quantity", "bal": "balance", "txn": "transaction", "script": "scrip"}

_SYMBOL = ("Scrip", "Symbol", "Stock Symbol", "Scrip Symbol", "Security Symbol", "Scrip Code")
_SYMBOL_OR_NAME = (*_SYMBOL, "Company Code", "Ticker", "Scrip Name", "Stock", "Security")
_QUANTITY = ("Quantity", "Units", "Kitta", "No of Shares", "Shares", "Total Quantity")
_HELD = ("Current Balance", "Total Balance", "Current Quantity", "Balance Quantity", "Balance")
_VALUE = (
    "Value as of Last Closing Price",
    "Value as of Previous Closing Price",
    "Value as of LTP",
    "Value as of Last Transaction Price",
)
_MARKET_PRICE = ("Last Closing Price", "Previous Closing Price", "Last Transaction Price (LTP)")
_RESTRICTIONS = ("Free Balance", "Pledge Balance", "Lockin Balance", "Freeze Balance")
_CREDIT = ("Credit Quantity", "Credit", "Cr Quantity", "Credit Units")
_DEBIT = ("Debit Quantity", "Debit", "Dr Quantity", "Debit Units")
_TRADE_ID = ("EXCHANGE TRADE ID", "Contract No", "Contract Number", "Contract ID", "Trade ID")
_TRADE_DATE = ("TRADE DATE", "Traded Date", "Business Date")
_SIDE = ("BUY/SELL", "Buy or Sell", "B/S", "Side", "Trade Type", "Transaction Type", "Type")
_FILL = (
    ("SYMBOL", *_SYMBOL_OR_NAME),
    ("TRADE QTY", "Traded Quantity", *_QUANTITY),
    ("PRICE(NPR)", "Trade Price", "Traded Price", "Rate"),
    _SIDE,
)
_DEALINGS = (*_CREDIT, *_DEBIT, *_TRADE_ID, *_TRADE_DATE, "BUY/SELL", "Transaction Date")


def plain(heading: str) -> str:
    """Without case, punctuation, a unit in brackets or abbreviations."""
    words = re.findall(r"[a-z]+", _UNIT.sub("", heading.casefold()))
    return "".join(_SHORT_FORMS.get(word, word) for word in words)


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of export."""

    source: Source
    needed: tuple[Column, ...]
    """The symbol, then a quantity, then the rest."""
    optional: tuple[Column, ...] = ()
    date: str = ""
    only_beside: Column = ()
    """One of these must be there too. They are not read, but tell similar files apart."""
    never_beside: Column = ()

    @property
    def symbol(self) -> str:
        return self.needed[0][0]

    @property
    def quantity(self) -> str:
        return self.needed[1][0]

    @property
    def is_whole(self) -> bool:
        """Whether such a file replaces the previous one, so that a missing row has meaning."""
        return self.source in ("values", "shares", "wacc")

    def may_be(self, header: Sequence[str]) -> bool:
        marked = not self.only_beside or _places(self.only_beside, header)
        return bool(marked) and not _places(self.never_beside, header)

    def lacking(self, header: Sequence[str]) -> list[str]:
        return [column[0] for column in self.needed if not _places(column, header)]

    def places(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Where each column is. A heading that is repeated has several places."""
        return {column[0]: _places(column, header) for column in (*self.needed, *self.optional)}


def _places(column: Column, header: Sequence[str]) -> list[int]:
    found = next((name for name in map(plain, column) if name in header), None)
    return [place for place, name in enumerate(header) if name == found]


def _holdings(source: Source, held: Column, only_beside: Column = ()) -> Layout:
    # A list of holdings removes whatever it leaves out, so no other file may pass for one.
    return Layout(source, (_SYMBOL_OR_NAME, held), only_beside=only_beside, never_beside=_DEALINGS)


LAYOUTS = (
    _holdings("values", (*_HELD, *_QUANTITY), only_beside=_VALUE),
    _holdings("values", _HELD, only_beside=_MARKET_PRICE),
    _holdings("shares", (*_HELD, *_QUANTITY), only_beside=_RESTRICTIONS),
    Layout(
        "wacc",
        (
            ("Scrip Name", *_SYMBOL_OR_NAME),
            ("WACC Calculated Quantity", "WACC Quantity", "Calculated Quantity", *_QUANTITY),
            ("WACC Rate", "WACC", "WACC Price", "Weighted Average Cost"),
        ),
        optional=(("Last Modification Date", "Last Modified Date", "Last Modified", "Date"),),
        date="Last Modification Date",
    ),
    Layout(
        "history",
        (
            _SYMBOL_OR_NAME,
            _CREDIT,
            _DEBIT,
            ("Balance After Transaction", "Balance After", "Closing Balance", *_HELD),
            ("Transaction Date", "Date"),
            ("History Description", "Description", "Particulars", "Narration", "Remarks"),
        ),
        date="Transaction Date",
    ),
    # A trade's id begins with its date, so either will do.
    Layout("trades", (*_FILL, _TRADE_ID), optional=((*_TRADE_DATE, "Date"),), date="TRADE DATE"),
    Layout("trades", (*_FILL, _TRADE_DATE), optional=(_TRADE_ID,), date="TRADE DATE"),
    _holdings("values", _HELD),
)
"""The first that a header satisfies is taken."""
