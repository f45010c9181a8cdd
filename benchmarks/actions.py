"""What a heavy user does. Each action checks that the bot really did the work."""

from collections.abc import Sequence

from benchmarks import files
from benchmarks.asks import Ask
from benchmarks.bot import Bot
from benchmarks.report import Spoiled
from benchmarks.standins.chats import Shown

ROWS_IN_A_FILE = 20_000
"""The stated limit."""
SALE = Ask(f"/sold 10 {files.SYMBOLS[0]} 600", "Recorded")
_PNG = b"\x89PNG"


def expect(reply: Shown, *any_of: str) -> None:
    if not any(words in reply.text for words in any_of):
        raise Spoiled(f"Expected one of {any_of}, but the reply was {reply.text[:500]!r}")


def trade_books(rows: int, symbols: Sequence[str] = files.SYMBOLS) -> list[bytes]:
    """So many trades, in as few files as the limit allows."""
    heading, *trades = files.trade_book(rows, symbols)
    parts = (trades[first : first + ROWS_IN_A_FILE] for first in range(0, rows, ROWS_IN_A_FILE))
    return ["\n".join((heading, *part)).encode() for part in parts]


async def import_trades(bot: Bot, user: int, books: Sequence[bytes]) -> None:
    """Sends each file, and approves its card."""
    for book in books:
        card = await bot.reply_to_file("trades.csv", book, user)
        rows = book.count(b"\n")
        expect(card, f"rows: {rows})", f"rows: {rows:,})")
        expect(await bot.chats.tap(user, card, "Approve"), "Imported")


async def draw_long_chart(bot: Bot, user: int, number: int) -> None:
    """Charts that are numbered in a row are of different securities."""
    symbol = files.SYMBOLS[number % len(files.SYMBOLS)]
    reply = await bot.reply_to(f"/chart {symbol} all", user)
    expect(reply, symbol)
    if not reply.file.startswith(_PNG):
        raise Spoiled(f"The chart of {symbol} came without a picture: {reply.text!r}")
