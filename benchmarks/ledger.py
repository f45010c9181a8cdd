"""How the time to work out a portfolio grows from 1,000 to 10,000 entries. Linear growth is 10."""

import time
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.report import Line
from benchmarks.rounds import interleave
from market.board import Board
from market.rules import load_rules
from portfolio.books import work_out
from portfolio.entries import MAIN_ACCOUNT, Entry


def entries(count: int, symbols: int) -> list[Entry]:
    """Trades over ten years, each in both the trade book and the history."""
    chance, held, made = Random(count), dict.fromkeys(range(symbols), Decimal(0)), []
    for number in range(count // 2):
        day, symbol = (
            date(2016, 8, 1) + timedelta(number * 7300 // count),
            chance.randrange(symbols),
        )
        units, price = Decimal(chance.randrange(1, 5) * 10), Decimal(chance.randrange(200, 900))
        kind = "sell" if held[symbol] >= units and chance.random() < 0.4 else "buy"
        trade = Entry(f"S{symbol}", kind, day, units, price, source="trades", change=1)
        held[symbol] += trade.movement
        moved = day + timedelta(2)
        made += (
            trade,
            Entry(trade.symbol, kind, moved, units, None, held[symbol], source="history", change=2),
        )
    return made


async def _seconds(ledger: list[Entry], board: Board) -> float:
    began = time.process_time()
    work_out(MAIN_ACCOUNT, ledger, board, {})
    return time.process_time() - began


async def measure(quick: bool) -> list[Line]:
    board, lines = Board(load_rules(Path("nowhere"))), []
    for symbols in (1, 50):
        large, small = (partial(_seconds, entries(n, symbols), board) for n in (10_000, 1_000))
        medians = await interleave(large, small, 3 if quick else 9)
        lines.append(medians.line(f"ledger: CPU, 10,000 entries against 1,000, {symbols} held"))
    return lines
