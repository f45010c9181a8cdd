"""A day's file is read whole, or refused with the reason."""

import gzip
import json
from datetime import date

import pytest

from market.datasets.reading import BadShape
from market.floorsheet import files
from tests.shared import shared, shared_json

DAY = date(2026, 8, 20)
HEADER = "Contract No.,Stock Symbol,Buyer,Seller,Quantity,Rate (Rs),Amount (Rs)\n"
TRADE = "2026082001000001,NICAD85/86,58,45,10,1000.5,10005\n"


def read(*lines):
    return files.read_csv(DAY, (HEADER + "".join(lines)).encode())


def test_a_repeated_line_counts_once_and_grouped_figures_are_read():
    sums = read(TRADE, TRADE, '2026082003000001,nicad85/86,58,58,"1,000",1000,"10,00,000.00"\n')

    assert (sums.trades, sums.repeated) == (2, 1)
    assert sums.by_security_and_broker == [
        ("2026-08-20", "NICAD85/86", 45, 0, 0, 10, 10_005_0000),
        ("2026-08-20", "NICAD85/86", 58, 1010, 1_010_005_0000, 1000, 1_000_000_0000),
    ]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ([], "it has no trades"),
        ([TRADE.replace(",58,", ",,")], "line 2, Buyer"),
        ([TRADE.replace(",10,", ",-10,")], "line 2, Quantity"),
        ([TRADE.replace(",10005", ",nan")], r"line 2, Amount"),
        ([TRADE.replace("0820", "0819")], "is not of 2026-08-20"),
        ([TRADE, TRADE.replace(",45,", ",34,")], "twice, with different figures"),
        ([TRADE, TRADE[:30]], "line 3 has 3 cells"),
    ],
)
def test_a_bad_file_is_refused(lines, reason):
    with pytest.raises(BadShape, match=reason):
        read(*lines)


def test_a_damaged_or_huge_archive_is_refused():
    with pytest.raises(BadShape, match="cannot be unpacked"):
        files.read_csv(DAY, gzip.compress((HEADER + TRADE).encode())[:-10])
    with pytest.raises(BadShape, match="larger than 40 MB"):
        files.read_csv(DAY, gzip.compress(b"\n" * (files.LARGEST_FILE + 1), 1))


def test_the_recorded_archive_file_is_read_by_its_ids():
    content = shared("recorded/newer/floor_sheet_2026-08-21.json").read_bytes()
    symbols = {row["id"]: row["symbol"] for row in shared_json("market/securities.json")}

    sums = files.read_archived(date(2026, 8, 21), content, symbols)

    assert ("2026-08-21", "NABIL", 85, 100, 55_000_0000, 0, 0) in sums.by_security_and_broker
    assert (sums.trades, sums.unidentified) == (8, 1)


def test_an_archive_files_columns_are_found_by_name():
    columns = ["qty", "amount", "seller", "buyer", "stockId", "contractId"]
    file = {"date": str(DAY), "columns": columns}
    file["transactions"] = [[10, 5000.1, 45, 58, 131, 2026082001000001]]

    sums = files.read_archived(DAY, json.dumps(file).encode(), {131: "NABIL"})

    assert sums.largest == [("2026-08-20", "NABIL", 2026082001000001, 58, 45, 10, 5000_1000)]
