"""Storing a row once, and reading one security, give the books that whole files give."""

from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest

from market.board import Board
from portfolio import ledger
from portfolio.books import Reference
from portfolio.entries import Entry
from portfolio.rows import edit_for, entries_that_count, every_entry, without
from store.database import Database
from tests.portfolio.books import RULES

MARKET = Reference(Board(RULES), {})
SYMBOLS = "ABCD"


def some_rows(random, source):
    for _ in range(8):
        symbol, day = random.choice(SYMBOLS), date(2026, 3, 2) + timedelta(random.randrange(3) * 7)
        units, price = (Decimal(random.choice(pair)) for pair in ((10, 20), (500, 510)))
        side = random.choice(["buy", "buy", "sell"])
        if source == "trades":
            number = random.choice(["", *(f"202603020100000{n}" for n in (0, 0, 1, 2))])
            yield Entry(symbol, side, day, units, price, None, number, source)
        elif source == "history":
            kind, mark = random.choice([(side, ""), ("ipo", ""), ("ipo", "fund")])
            yield Entry(symbol, kind, day, units, None, units * 2, mark, source)
        elif source == "wacc":
            yield Entry(symbol, "wacc", day, units, price, source=source)
        elif source == "values":
            yield Entry(symbol, "holding", date(2026, 3, 10), units, source=source)
        else:
            yield Entry(symbol, side, day, units, price)


def next_file(random, known, files):
    source = random.choice(["trades", "trades", "trades", *known, "merger"])
    if source == "merger":
        halves = zip(random.sample(SYMBOLS, 2), ("merger_out", "merger_in"), strict=True)
        link = str(random.random())
        return [Entry(s, kind, date(2026, 4, 1), Decimal(10), reference=link) for s, kind in halves]
    if source == "typed":
        return [random.choice(known[source])]
    earlier = [file for file in files.values() if file[0].source == source]
    kept = earlier[-1] if earlier and random.random() < 0.7 else []
    return [*kept, *random.choices(known[source], k=random.randint(0 if kept else 1, 4))]


def figures(book, symbols=SYMBOLS):
    return {
        symbol: (position, book.timelines[symbol].warnings, book.shortfall(symbol))
        for symbol, position in book.positions.items()
        if symbol in symbols
    }


@pytest.mark.parametrize("seed", range(4))
async def test_any_imports_and_undos_give_what_whole_files_give(program, seed):
    random, now = Random(seed), program.clock()
    async with Database.open(program.settings.database) as database, database.write() as tx:
        for user in "uvwxyz":
            sources = ("trades", "history", "wacc", "values", "typed")
            known, files = {source: [*some_rows(random, source)] for source in sources}, {}
            for _ in range(20):
                rows = await ledger.rows_of(tx, user)
                if files and random.random() < 0.25:
                    del files[number := random.choice([*files])]
                    await ledger.remove(tx, user, number)
                    assert await ledger.read(tx, user) == every_entry(without(rows, number))
                else:
                    number, file = max(files, default=0) + 1, next_file(random, known, files)
                    assert (await ledger.state(tx, user)).next_change == number
                    files[number] = file
                    await ledger.write(tx, user, edit_for(file, number, rows), now)

                whole = [replace(e, change=n) for n, file in files.items() for e in file]
                book, rows = MARKET.book("main", whole), await ledger.rows_of(tx, user)
                assert Counter(every_entry(rows)) == Counter(whole)
                assert figures(MARKET.book("main", entries_that_count(rows))) == figures(book)
                linked, few = await ledger.rows_about(tx, user, "main", {random.choice(SYMBOLS)})
                part = MARKET.book("main", entries_that_count(few), linked)
                assert figures(part) == figures(book, linked)
