"""Works out an account from entries, with no store and no market."""

from datetime import date
from decimal import Decimal
from pathlib import Path

from market.board import Board
from market.rules import load_rules
from market.values import Security
from portfolio.books import work_out
from portfolio.entries import MAIN_ACCOUNT, Entry

RULES = load_rules(Path("nowhere"))


def entry(kind, day, quantity, price=None, symbol="X", balance=None, **more):
    price, balance = (None if n is None else Decimal(str(n)) for n in (price, balance))
    return Entry(symbol, kind, date.fromisoformat(day), Decimal(quantity), price, balance, **more)


def book_of(*entries, instrument=None):
    board = Board(RULES)
    board.list_securities([Security("X", "X", instrument=instrument)])
    return work_out(MAIN_ACCOUNT, entries, board, {})
