import io
import random
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook

from portfolio.imports.exports import read_export
from portfolio.imports.reading import read_in_child
from portfolio.imports.sheets import MAX_CELL_LENGTH, MAX_COLUMNS, MAX_ROWS, Unreadable

TODAY = date(2026, 1, 1)
HEADER = ["Scrip", "Current Balance", "Remarks"]


def as_text(rows, separator=","):
    return "\n".join(separator.join(row) for row in rows).encode()


def as_workbook(rows, **cells):
    book, content = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(content)
    return content.getvalue()


def sharing_one_string(length, cells):
    """A few kilobytes, however long the string is and however many cells hold it."""
    row = '<row><c t="s"><v>0</v></c></row>'
    parts = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'T' * length}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{row * cells}</sheetData></worksheet>",
    }
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(as_workbook([]))) as empty,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, part in ({name: empty.read(name) for name in empty.namelist()} | parts).items():
            archive.writestr(name, part)
    return content.getvalue()


def refusal_of(content):
    with pytest.raises(Unreadable) as refused:
        read_export(content, TODAY)
    return refused.value.code, refused.value.values


@pytest.mark.parametrize("saved", [as_text, as_workbook])
def test_a_cell_may_be_as_long_as_the_limit_and_no_longer(saved):
    def with_remark(length):
        return saved([HEADER, ["NABIL", "10", "x" * length]])

    assert read_export(with_remark(MAX_CELL_LENGTH), TODAY).entries[0].quantity == 10
    for length in (MAX_CELL_LENGTH + 1, 200_000):
        assert refusal_of(with_remark(length)) == ("file_cell_too_long", {"line": 2, "cap": 1000})


@pytest.mark.parametrize("saved", [as_text, as_workbook])
def test_a_table_may_be_as_wide_as_the_limit_and_no_wider(saved):
    def with_columns(count):
        return saved([["Note"] * (count - 2) + HEADER[:2], ["x"] * (count - 2) + ["NABIL", "10"]])

    assert read_export(with_columns(MAX_COLUMNS), TODAY).entries[0].quantity == 10
    too_wide = with_columns(MAX_COLUMNS + 1)
    assert refusal_of(too_wide) == ("file_too_many_columns", {"line": 1, "cap": 100})


def test_a_long_line_is_not_taken_for_a_long_cell():
    content = as_text([[*HEADER, "More"], ["NABIL", "10", "x" * 900, "y" * 900]], separator="|")
    assert read_export(content, TODAY).entries[0].quantity == 10


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be", "utf-16-le"])
def test_the_encoding_is_found_when_only_the_last_row_shows_it(encoding):
    rows = [HEADER, *([f"S{n}", "1", "-"] for n in range(3000)), ["NABIL", "1\xa0100", "Ama’s"]]
    content = as_text(rows).decode().encode(encoding)
    assert read_export(content, TODAY).entries[-1].quantity == 1100


@pytest.mark.parametrize("shift", range(3))
def test_devanagari_is_read_wherever_the_encodings_sample_ends(shift):
    rows = [HEADER, ["A", "1", "क" + "x" * shift], *([f"S{n}", "१०", "क" * 900] for n in range(9))]
    assert read_export(as_text(rows), TODAY).entries[-1].quantity == 10


def test_rows_of_white_space_count_as_rows():
    content = as_text([HEADER, ["NABIL", "10"], *[["\t"]] * 2 * MAX_ROWS])
    assert refusal_of(content) == ("file_too_many_rows", {"cap": MAX_ROWS})


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: as_workbook([HEADER], V1000000="x"), "file_too_heavy"),
        (lambda: sharing_one_string(500_000, 200), "file_cell_too_long"),
        (lambda: sharing_one_string(500_000, 2_000), "file_too_heavy"),
        (lambda: random.Random(1).randbytes(5_000_000), "file_not_an_export"),
    ],
    ids=["far cell", "shared string", "shared string, tenfold", "junk"],
)
async def test_a_hostile_file_is_refused_and_the_next_file_is_read(make, code):
    with pytest.raises(Unreadable) as refused:
        await read_in_child(make(), TODAY)
    assert refused.value.code == code
    export = await read_in_child(as_text([HEADER, ["NABIL", "10"]]), TODAY)
    assert export.lines[0][0] == "NABIL"


@pytest.mark.slow
@pytest.mark.parametrize("saved", [as_text, as_workbook])
async def test_the_longest_trade_book_fits_within_the_childs_limits(saved):
    header = ["SYMBOL", "EXCHANGE TRADE ID", "BUY/SELL", "TRADE QTY", "PRICE(NPR)", *["Note"] * 8]
    fills = [
        ["NABIL", f"20250303{n:08}", "Buy", "10", "500.5", *["some text"] * 8]
        for n in range(MAX_ROWS)
    ]
    export = await read_in_child(saved([header, *fills]), TODAY)
    assert len(export.lines) == MAX_ROWS
