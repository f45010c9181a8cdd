"""Opening holdings: "I hold 100 NABIL at WACC 900", which says nothing of when they were bought.

The statement includes whatever was recorded before it, and the older rows of any file. What is
typed or pasted after it goes on top. A later list or history from the depository overrules it.
"""

from dataclasses import replace
from datetime import timedelta

from portfolio.entries import LONG_AGO, OPENING, Entry
from portfolio.reconciliation.statements import Evidence
from portfolio.reconciliation.timeline import Timeline, total


def open_with(timeline: Timeline, holding: Entry, evidence: Evidence) -> None:
    """Makes a timeline that is not yet in order agree with what the user said that they hold."""
    cost = Entry(holding.symbol, "wacc", holding.day, holding.quantity, holding.price)
    if timeline.stated_on > LONG_AGO and evidence.last_statement > holding.change:
        # Their WACC is still of use if no file knows the cost.
        timeline.entries.append(replace(cost, day=holding.day - timedelta(days=1)))
        return

    def is_included(entry: Entry) -> bool:
        typed_later = entry.source == "typed" and entry.change > holding.change
        return entry.day <= holding.day and not typed_later

    timeline.told_on = holding.day
    included = [entry for entry in timeline.entries if is_included(entry)]
    later = [entry for entry in timeline.entries if not is_included(entry)]
    days = [entry.day for entry in included if entry.movement]
    if (gap := holding.quantity - total(included)) > 0:
        older = replace(holding, kind="added", day=timeline.stated_on, quantity=gap)
        included.insert(0, replace(older, credited=older.day))
        timeline.told_extra = gap
    elif gap < 0:
        timeline.warn("holding_is_less", holding.quantity, total(included))
        included.append(Entry(holding.symbol, "removed", holding.day, -gap))
    if days:
        included.append(replace(cost, day=max(*days, timeline.stated_on), reference=OPENING))
    if older_units := total(e for e in later if e.movement > 0 and e.day < holding.day):
        timeline.warn("on_top_of_holding", older_units, holding.quantity)
    timeline.entries = [*included, *later]
