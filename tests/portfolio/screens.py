"""Pictures that the tests draw, and what a scripted model says that it read in them."""

import json
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from tests.fakes.anthropic import says

HOLDER = "ASHA KUMARI 1301230000456789"


def row(symbol, quantity, price="", amount="", **more):
    cells = {"symbol": symbol, "quantity": quantity, "price": price, "amount": amount}
    return cells | {"side": "", "date": "", "trade_id": "", "legible": True} | more


def table(kind, *rows, total=""):
    return {"kind": kind, "rows": rows, "total": total}


NABIL, NTC = row("NABIL", "100", "530.50", "53,050.00"), row("NTC", "20", "880.00", "17,600.00")
PORTFOLIO = table("portfolio", NABIL, NTC, total="70,650.00")


def reads(*tables, **more):
    return says(json.dumps({"tables": tables}), **more)


def draw(shown=PORTFOLIO, form="PNG", size=(720, 900), **saving):
    picture, file = Image.new("RGB", size, "white"), BytesIO()
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(22)
    lines = [
        [HOLDER],
        *([*r.values()][:4] for r in shown["rows"]),
        ["Total", "", "", shown["total"]],
    ]
    for down, cells in enumerate(lines):
        for across, cell in enumerate(cells):
            pen.text((20 + 170 * across, 20 + 50 * down), cell, "black", font)
    picture.save(file, form, **saving)
    return file.getvalue()


def pdf(shown=PORTFOLIO, pages=1):
    more = [Image.new("RGB", (595, 842), "white")] * (pages - 1)
    return draw(shown, "PDF", (595, 842), save_all=True, append_images=more, author=HOLDER)
