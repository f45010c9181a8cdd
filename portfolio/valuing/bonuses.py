"""Bonus shares that a holder has earned, and that the ledger does not show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from market.companies.announcements import Dividend
from portfolio.entries import OPENING
from portfolio.reconciliation.timeline import Timeline

_LISTED_WITHIN = timedelta(days=270)
"""With no listing date, a bonus is taken to be listed by then. One in 20 takes over 180 days."""
_TOO_SOON = timedelta(days=21)
"""The general meeting and SEBON must both approve a bonus after its book close."""


@dataclass
class Bonuses:
    """The bonus shares that one holding has earned and the ledger lacks, by their state."""

    pending: int = 0
    """Earned at a book close and not yet listed. The price has already fallen for them."""
    unrecorded: bool = False
    """One should have arrived, and the ledger lacks it."""
    perhaps_in_file: bool = False
    """One is not counted as pending, because the list of holdings may include it."""


def bonuses_due(
    timeline: Timeline, dividends: Sequence[Dividend], priced_on: date, today: date
) -> Bonuses:
    due = Bonuses()
    recorded = max((e.day for e in timeline.entries if e.kind == "bonus"), default=date.min)
    for dividend in dividends:
        closed = dividend.book_close
        if not (closed and dividend.bonus_percent and recorded < closed <= priced_on):
            continue
        held, share = timeline.held_on(closed - timedelta(days=1)), dividend.bonus_percent / 100
        units, listed = int(held * share), listing_day(dividend, closed)
        if not units or listed <= min(today, max(timeline.stated_on, timeline.told_on)):
            continue
        included = in_the_list(timeline, closed, held, share)
        due.perhaps_in_file |= included == "perhaps"
        if included == "no" and today < listed:
            due.pending += units
        elif included == "no":
            due.unrecorded = True
    return due


def listing_day(dividend: Dividend, closed: date) -> date:
    return dividend.bonus_listed_on or closed + _LISTED_WITHIN


def in_the_list(
    timeline: Timeline, closed: date, held: Decimal, share: Decimal
) -> Literal["yes", "no", "perhaps"]:
    """Whether the holdings export already includes this bonus.

    Bonus units reach the demat account before they are listed, and the export does not mark them.
    """
    extra = (timeline.unexplained or 0) + timeline.told_extra
    since = timeline.told_on if timeline.told_extra else timeline.unexplained_since
    if extra <= 0 or since <= closed + _TOO_SOON:
        return "no"
    reports = (e for e in timeline.entries if e.kind == "wacc" and e.reference != OPENING)
    reported = [e.quantity for e in reports if e.day < closed]
    if held in reported:
        return "no"
    explained = held - sum(
        e.quantity for e in timeline.entries if e.kind == "added" and e.day < closed
    )
    # A fraction of a unit may have been carried over from an earlier bonus.
    if explained > 0 and abs(explained * share - extra) <= 1:
        return "yes"
    if any(abs(units * (1 + share) - held) <= 1 for units in reported):
        return "yes"
    return "no" if extra < explained * share else "perhaps"
