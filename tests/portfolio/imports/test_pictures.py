"""Decoding pictures, and checking what a model read in them."""

from datetime import date
from io import BytesIO

import pytest
from PIL import Image

from portfolio.imports.picture_reading import tile_in_child
from portfolio.imports.pictures import tiled
from portfolio.imports.sheets import Unreadable
from portfolio.imports.transcript import Transcript
from portfolio.imports.transcript_checks import check
from tests.portfolio.screens import HOLDER, NABIL, NTC, draw, pdf, row, table

TODAY = date(2026, 12, 27)
BOUGHT = NABIL | {"side": "buy", "date": "2026-12-21"}


def checked(*tables):
    [only] = check(Transcript(tables=tables), {"NABIL", "NTC"}, TODAY)
    return only


def opened(content):
    return [Image.open(BytesIO(tile.jpeg)) for tile in tiled(content).tiles]


def test_a_long_screenshot_is_cut_into_overlapping_tiles_at_full_size():
    tiles = opened(draw(size=(1080, 5000)))

    assert {tile.width for tile in tiles} == {1080}
    assert max(tile.width * tile.height for tile in tiles) <= 1_150_000
    assert sum(tile.height for tile in tiles) == 5000 + 120 * (len(tiles) - 1)


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, HOLDER

    [tile] = tiled(draw(form="JPEG", exif=exif, comment=HOLDER)).tiles

    assert Image.open(BytesIO(tile.jpeg)).size == (900, 720)
    assert HOLDER.encode() not in tile.jpeg


def test_what_is_transparent_becomes_white():
    Image.new("RGBA", (99, 99)).save(file := BytesIO(), "PNG")

    assert opened(file.getvalue())[0].getpixel((5, 5)) == (255, 255, 255)


async def test_the_largest_picture_and_the_longest_pdf_fit_the_childs_limits():
    assert (await tile_in_child(draw(size=(4000, 4000)))).pages == 1
    assert (await tile_in_child(pdf(pages=10))).pages == 10


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (lambda: b"", "picture_damaged"),
        (lambda: draw()[:900], "picture_damaged"),
        (lambda: draw(form="BMP"), "picture_damaged"),
        (lambda: pdf()[:300], "picture_damaged"),
        (lambda: pdf(pages=11), "picture_too_many_pages"),
        (lambda: draw(size=(4100, 4000)), "picture_too_large"),
        (lambda: draw(size=(9, 9)), "picture_too_small"),
        (lambda: draw(size=(40, 60_000)), "picture_too_long"),
    ],
)
async def test_a_file_that_cannot_be_used_is_refused_with_its_cause(content, code):
    with pytest.raises(Unreadable, match=code):
        await tile_in_child(content())


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"quantity": "700"}, "product"),
        ({"price": "530.60"}, "product"),
        ({"symbol": "NABlL"}, "symbol"),
        ({"quantity": "-100"}, "figures"),
        ({"amount": "53,O50"}, "figures"),
        ({"legible": False}, "illegible"),
        ({"side": ""}, "side"),
        ({"date": ""}, "date"),
        ({"date": "2027-01-01"}, "date"),
        ({"date": "2083-13-40"}, "date"),
        ({"date": "9999-01-01"}, "date"),
        ({"trade_id": "2026112101000123"}, "date"),
    ],
)
def test_a_doubtful_row_is_named_and_left_out(change, reason):
    result = checked(table("trades", BOUGHT, BOUGHT | change))

    assert len(result.entries) == 1
    assert [(doubt.reason, doubt.row) for doubt in result.doubts] == [(reason, 2)]


@pytest.mark.parametrize(
    "change", [{"date": "2083-09-06"}, {"date": "", "trade_id": "2026122101000123"}]
)
def test_a_trade_is_dated_in_either_calendar_or_by_its_id(change):
    assert checked(table("bill", BOUGHT | change)).entries[0].day == date(2026, 12, 21)


def test_a_row_in_two_pictures_counts_once_but_equal_trades_count_twice():
    first, second = (BOUGHT | {"trade_id": f"202612210100012{n}"} for n in (1, 2))

    assert len(checked(table("trades", first, second), table("bill", second)).entries) == 2
    assert len(checked(table("trades", BOUGHT, BOUGHT)).entries) == 2
    assert checked(table("portfolio", NABIL, NTC, NTC, total="70,650")).doubts == []


def test_a_holding_that_was_read_in_two_ways_is_left_out():
    result = checked(table("portfolio", NABIL, row("NABIL", "10", "530.50", "5,305")))

    assert (result.entries, [doubt.reason for doubt in result.doubts]) == ([], ["twice"] * 2)


def test_a_rounded_wacc_is_no_doubt():
    result = checked(table("wacc", row("NABIL", "1,100", "465.14", "5,11,650.00")))

    assert [doubt.reason for doubt in result.doubts] == ["partial"]
