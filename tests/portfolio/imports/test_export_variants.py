"""Exports with other headings, in other encodings and in other kinds of workbook."""

import io
import pickle
import random
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from openpyxl import Workbook

from portfolio.entries import FUND_UNITS, REINVESTED
from portfolio.imports.exports import read_export
from portfolio.imports.sheets import Unreadable
from tests.portfolio.exports import HISTORY, TRADES, VALUES, WACC, as_csv, as_xlsx

TODAY = date(2026, 8, 21)
XLS = (Path(__file__).parent / "files" / "history.xls").read_bytes()
"""HISTORY in Excel's old format, under a title in Nepali, with real dates and numbers."""


def read(rows):
    return read_export(as_csv(rows), TODAY)


def refusal_of(content):
    with pytest.raises(Unreadable) as refusal:
        read_export(content, TODAY)
    return refusal.value.code, refusal.value.values


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        (VALUES, "S.N,Scrip,Current Balance,Previous Closing Price,Value as of LTP"),
        (VALUES, "#,Script,Current Balance (Kitta),Close,Worth"),
        (VALUES, "SN,Symbol,Qty,LTP,Value as of LTP"),
        (WACC, "#,BOID,Symbol,WACC Qty,WACC Rate (Rs.),Last Modified Date"),
        (HISTORY, "#,Symbol,Txn Date,Credit Qty,Debit Qty,Balance,Description"),
        (TRADES, "Client,Stock Symbol,Contract No.,Business Date,B/S,Quantity,Rate (Rs)"),
    ],
)
def test_a_column_is_known_by_its_other_headings(rows, header):
    assert read([header.split(","), *rows[1:]]) == read(rows)


def test_a_trade_book_needs_its_ids_or_its_dates():
    header, fill = TRADES
    dated = [header[:2] + header[3:], [*fill[:2], "2025-03-03", *fill[4:]]]
    numbered = [row[:3] + row[4:] for row in TRADES]

    assert [read(rows).entries[0].day for rows in (dated, numbered)] == [date(2025, 3, 3)] * 2


@pytest.mark.parametrize(
    "header",
    [
        "Symbol,Qty,LTP",  # the market's prices
        "Scrip,Balance,Transaction Date",  # what is left of a history
        "Symbol,Quantity,Rate,Contract No,Buyer,Seller",  # a floorsheet
        "Symbol,Qty,Price(NPR),Type,Status",  # orders, which may not have been filled
    ],
)
def test_another_table_does_not_pass_for_an_export(header):
    code, _ = refusal_of(f"{header}\nNABIL,10,500".encode())

    assert code in ("file_not_an_export", "file_lacks_column")


def test_a_doubled_column_is_refused_only_if_its_copies_differ():
    header = ["Scrip", "Current Balance", "Current Balance"]

    assert read([header, ["EBL", "20", "20"]]).entries[0].quantity == 20
    assert refusal_of(as_csv([header, ["EBL", "20", "30"]])) == (
        "file_column_twice",
        {"column": "Current Balance", "line": 2},
    )


@pytest.mark.parametrize(
    ("encoding", "title", "quantity"),
    [
        ("utf-8", "आमाको सेयर", "१,१०० कित्ता"),
        ("utf-8", "", "1100\u200b"),
        ("utf-16", "आमाको सेयर", "११००"),
        ("utf-16-le", "", "1100 kitta"),
        ("utf-16-be", "", "1100"),
        ("cp1252", "Ama\u2019s shares", "1\xa0100"),
    ],
)
def test_text_is_read_in_any_usual_encoding(encoding, title, quantity):
    text = f"{title}\r\nScrip\tCurrent Balance\r\nNABIL\t{quantity}\r\n"

    [holding] = read_export(text.encode(encoding), TODAY).entries

    assert (holding.symbol, holding.quantity) == ("NABIL", 1100)


def test_an_old_workbook_reads_the_same():
    assert read_export(XLS, TODAY) == read(HISTORY)


def test_a_damaged_old_workbook_is_read_or_refused():
    chance, codes = random.Random(1), set()
    for _ in range(300):
        spoilt = bytearray(XLS)
        for _ in range(8):
            spoilt[chance.randrange(512, 2500)] = chance.randrange(256)
        try:
            read_export(bytes(spoilt), TODAY)
        except Unreadable as refusal:
            codes.add(refusal.code)

    assert "file_damaged" in codes


def test_a_cell_far_outside_the_table_is_named_as_the_cause():
    book, content = Workbook(), io.BytesIO()
    book.active["A1"], book.active["V1000000"] = "Scrip", "x"
    book.save(content)

    assert refusal_of(content.getvalue())[0] == "file_stray_cell"


def test_rows_with_no_record_are_passed_over_and_a_security_is_no_total():
    header = ["Scrip", "Current Balance", "Remarks"]

    export = read([header, ["", "kitta"], ["EBL", "20", "Total"], ["Total", "20"], ["```"]])

    assert ([entry.symbol for entry in export.entries], export.skipped) == (["EBL"], [])


@pytest.mark.parametrize(
    ("cell", "kept"),
    [
        ("2025030301000004", "2025030301000004"),
        (2025030301000004, "2025030301000004"),
        ("'2025030301000004", "2025030301000004"),
        ("2,025,030,301,000,004.00", "2025030301000004"),
        ("2.02503E+15", ""),
        ("", ""),
    ],
)
def test_a_fill_keeps_its_trade_id(cell, kept):
    row = ["", "NABIL", cell, "2025-03-03", "Buy.", 10, "Rs. 500/-"]

    [fill] = read_export(as_xlsx([TRADES[0], row]), TODAY).entries

    assert (fill.reference, fill.kind, fill.price) == (kept, "buy", Decimal(500))


def test_a_funds_units_are_marked_as_bought_or_reinvested():
    descriptions = ["CA-Rearrangement 7 PUR CREDIT", "CA-Rearrangement 8 DREP-2082 CREDIT"]
    rows = [["1", "FUND", "2026-01-05", "5", "-", "5", text] for text in descriptions]

    entries = read([HISTORY[0], *rows]).entries

    assert [entry.reference for entry in entries] == [FUND_UNITS, REINVESTED]


def test_results_and_refusals_can_be_sent_to_another_process():
    export = read([*VALUES, ["3", "NTC", "lots"]])
    refusal = Unreadable("file_extra_cells", line=2)

    export_copy, refusal_copy = pickle.loads(pickle.dumps((export, refusal)))

    assert export_copy == export
    assert (refusal_copy.code, refusal_copy.values) == ("file_extra_cells", {"line": 2})
