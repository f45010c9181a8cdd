"""The floorsheet's part of `market import`."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

from market.datasets.reading import BadShape, Tally
from market.floorsheet import files, storing
from market.floorsheet.checking import check_days
from store.database import Database

_ENDINGS = (".csv", ".csv.gz", ".json", ".json.gz")
_FINDINGS = {
    "cut_short": "is cut short: {count} securities disagree with the prices' totals",
    "different": "differs from the prices' totals for {count} securities",
}


def files_in(
    folder: Path, database: Database, today: date
) -> Iterator[tuple[Path, str, Callable[[bytes, Tally], Awaitable[int]]]]:
    """`brokers.csv`, and each `floorsheet/DATE.csv` or archived `floorsheet/DATE.json`."""
    if (folder / "brokers.csv").is_file():
        yield folder / "brokers.csv", "brokers", partial(_load_brokers, database)
    for path in sorted(folder.glob("floorsheet/*")):
        if path.name.lower().endswith(_ENDINGS):
            yield path, "floorsheet trades", partial(_load_day, database, path.name.lower(), today)


async def findings(database: Database) -> list[str]:
    """What the operator should know of the stored days, after trades or prices were loaded."""
    days = await check_days(database, date.min, date.max)
    lines = [
        f"The floorsheet of {day.day} {_FINDINGS[day.verdict].format(count=day.disagreeing)}."
        for day in days
        if day.verdict in _FINDINGS
    ]
    if unchecked := sum(day.verdict == "unchecked" for day in days):
        lines.append(f"Floorsheet days with too few prices to check them against: {unchecked}.")
    return lines


async def _load_brokers(database: Database, content: bytes, tally: Tally) -> int:
    brokers = await asyncio.to_thread(files.read_brokers_csv, content)
    tally.count(read=len(brokers), kept=len({broker.number for broker in brokers}))
    return await storing.save_brokers(database, brokers)


async def _load_day(
    database: Database, name: str, today: date, content: bytes, tally: Tally
) -> int:
    day, is_archived = _day_named(name, today), ".json" in name
    if is_archived:
        symbols = await storing.symbols_by_id(database)
        if not symbols:
            raise BadShape("it names securities by id, so import securities.json first")
        sums = await files.sum_in_a_child(files.read_archived, day, content, symbols)
    else:
        sums = await files.sum_in_a_child(files.read_csv, day, content)
    tally.count(read=sums.trades + sums.repeated, kept=sums.trades)
    try:
        changed = await storing.save_day(database, sums, "yonepse" if is_archived else "nepse")
    except storing.FullerCopyStored:
        tally.dropped["a fuller copy of the day is stored"] += sums.trades
        return 0
    if sums.unidentified:
        tally.mended["kept under an id that is on no list of securities"] += sums.unidentified
    return sums.trades if changed else 0


def _day_named(name: str, today: date) -> date:
    try:
        day = date.fromisoformat(name.partition(".")[0][-len("2026-08-07") :])
    except ValueError as error:
        raise BadShape("its name must end in its date, as in 2026-08-07.csv") from error
    if day > today:
        raise BadShape(f"{day} has not come yet")
    return day
