"""The least that an import of prices could do: `csv`, and one `executemany`. It checks nothing."""

import csv
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path

_TABLE = """
    CREATE TABLE prices (
        symbol TEXT, day TEXT, open REAL, high REAL, low REAL, close REAL, change REAL,
        volume REAL, turnover REAL, PRIMARY KEY (symbol, day)
    ) WITHOUT ROWID
"""


def rows_in(folder: Path) -> Iterator[list[str]]:
    for path in sorted(folder.glob("*.csv")):
        with path.open(newline="", encoding="utf-8") as file:
            reader, symbol = csv.reader(file), path.stem
            next(reader)
            yield from ([symbol, *cells[:8]] for cells in reader)


if __name__ == "__main__":
    with sqlite3.connect("prices.db") as database:
        database.execute(_TABLE)
        insert = "INSERT OR REPLACE INTO prices VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        stored = database.executemany(insert, rows_in(Path(sys.argv[1]))).rowcount
    sys.stdout.write(f"price days: {stored:,} read\n")
