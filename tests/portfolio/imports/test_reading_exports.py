"""Exports, as they come and as spreadsheets save them again."""

import io
import re
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portfolio.imports.exports import read_export
from portfolio.imports.sheets import MAX_ROWS, Unreadable
from tests.portfolio.exports import HISTORY, TRADES, VALUES, WACC, as_csv, as_xlsx

TODAY = date(2026, 8, 21)


def each_cell(change):
    return lambda rows: [[change(str(cell)) for cell in row] for row in rows]


def dates(spelling):
    return each_cell(lambda cell: re.sub(r"^(\d{4})-(\d\d)-(\d\d)", spelling, cell))


def natively(cell):
    if re.match(r"\d{4}-", cell):
        return datetime.fromisoformat(cell)
    return float(cell) if re.fullmatch(r"[\d.]+", cell) else cell


RESAVES = {
    "mark": lambda rows: b"\xef\xbb\xbf" + as_csv(rows),
    "tabs": lambda rows: as_csv(rows, delimiter="\t"),
    "decimal commas": lambda rows: as_csv(
        each_cell(lambda c: re.sub(r"(?<=\d)\.(?=\d)", ",", c))(rows), delimiter=";"
    ),
    "grouped": lambda rows: as_csv(
        each_cell(lambda c: re.sub(r"^(\d)(\d{3})(?=\.|$)", r"\1,\2", c))(rows)
    ),
    "lower case": lambda rows: as_csv(each_cell(str.lower)(rows)),
    "title and gaps": lambda rows: as_csv([["My shares"], [], rows[0], ["", ""], *rows[1:], []]),
    "columns reversed": lambda rows: as_csv([row[::-1] for row in rows if row[0] != "Total :"]),
    "month first": lambda rows: as_csv(dates(r"\2/\3/\1")(rows)),
    "day first": lambda rows: as_csv(dates(r"\3.\2.\1")(rows)),
    "exponents": lambda rows: as_csv(
        each_cell(lambda c: f"{float(c):.6E}" if re.fullmatch(r"\d+\.\d+", c) else c)(rows)
    ),
    "pasted from a page": lambda rows: as_csv(
        each_cell(lambda c: "\u200b" + c.replace(".", "\uff0e").replace("A", "\uff21"))(rows)
    ),
    "xlsx": lambda rows: as_xlsx(each_cell(natively)(rows)),
}


@pytest.mark.parametrize(
    "rows", [VALUES, WACC, HISTORY, TRADES], ids=["values", "wacc", "history", "trades"]
)
@pytest.mark.parametrize("resave", RESAVES)
def test_a_resaved_file_reads_the_same(rows, resave):
    clean = read_export(as_xlsx(rows), TODAY)

    assert read_export(RESAVES[resave](rows), TODAY) == clean
    assert (len(clean.entries), clean.skipped) == (1 if rows is TRADES else 2, [])


def test_a_trades_date_is_in_its_id_and_its_price_loses_its_noise():
    [fill] = read_export(as_xlsx(TRADES), TODAY).entries

    assert (fill.day, fill.price) == (date(2025, 3, 3), Decimal(500))


def test_a_row_that_is_not_understood_is_reported_and_not_guessed():
    odd = ["3", "NTC", "2026-02-01", "5", "-", "5.0", "PLEDGE RELEASE"]

    export = read_export(
        as_csv([*HISTORY, odd, ["4", "NTC", "soon", "5", "-", "10", "ON-CR"]]), TODAY
    )

    assert export.skipped == [(4, "NTC", "History Description"), (5, "NTC", "Transaction Date")]
    assert (len(export.entries), export.entries[-1].kind) == (3, "added")


def test_a_missing_column_is_named():
    with pytest.raises(Unreadable, match="file_lacks_column") as refusal:
        read_export(as_csv([row[:-1] for row in TRADES]), TODAY)

    assert refusal.value.values == {"column": "PRICE(NPR)"}


def bomb():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 25_000_000)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (lambda: b"", "file_not_an_export"),
        (lambda: b"name,amount\nrent,5\n", "file_not_an_export"),
        (lambda: as_csv(VALUES[:1]), "file_empty"),
        (lambda: bytes(range(256)), "file_not_an_export"),
        (lambda: as_xlsx(VALUES)[:-99], "file_damaged"),
        (lambda: as_csv(dates(r"\3/\2/\1")(WACC[:2])), "file_unclear_date"),
        (
            lambda: as_csv(
                [["Scrip", "Current Balance", "Free Balance"], ["X", "1,200", "5"]], delimiter=";"
            ),
            "file_unclear_number",
        ),
        (lambda: as_csv(VALUES).replace(b"1100.0", b"1,100.0"), "file_extra_cells"),
        (
            lambda: as_csv(TRADES).replace(b"2025030301000004", b"2.02503E+15"),
            "file_trade_ids_rounded",
        ),
        (lambda: as_csv([*HISTORY, *[HISTORY[1]] * MAX_ROWS]), "file_too_many_rows"),
        (bomb, "file_too_large_unpacked"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, code):
    with pytest.raises(Unreadable, match=code):
        read_export(content(), TODAY)


@given(
    st.sampled_from([VALUES, WACC, HISTORY, TRADES]),
    st.integers(0, 99),
    st.text('019-/.,eE+ Mar\n"१', max_size=24),
)
def test_no_cell_can_crash_the_reader(rows, position, junk):
    spoilt = [list(row) for row in rows]
    spoilt[1][position % len(rows[1])] = junk

    try:
        entries = read_export(as_csv(spoilt), TODAY).entries
    except Unreadable:
        entries = []

    assert all(0 <= entry.quantity < 10**10 and entry.day <= TODAY for entry in entries)
