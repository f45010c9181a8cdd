"""Securities that no longer trade. Their last price says nothing of what they are worth now."""

from datetime import date, timedelta

from market.board import Board
from market.values import Security

_LONGEST_PAUSE = timedelta(days=180)
"""For one that is suspended, or that the company list lacks, as it does many merged companies."""
_LONGEST_PAUSE_IF_ACTIVE = timedelta(days=730)
"""Debentures and promoter shares can go many months without a trade."""


def no_longer_traded(board: Board) -> dict[str, date | None]:
    """Each such symbol, with the day of its last trade if that is known.

    A pause is measured to the market's latest day and not to today, so that old data does not
    make every security look abandoned.
    """
    days = {security.symbol: quote.bar.day for security, quote in board.quoted()}
    latest = max(days.values(), default=date.min)

    def has_stopped(security: Security) -> bool:
        longest = _LONGEST_PAUSE_IF_ACTIVE if security.status == "active" else _LONGEST_PAUSE
        pause = latest - days.get(security.symbol, latest)
        return security.status == "delisted" or pause > longest

    return {s.symbol: days.get(s.symbol) for s in board.securities.values() if has_stopped(s)}
