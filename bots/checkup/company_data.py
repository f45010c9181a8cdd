"""Checks the shape and age of the open data set's financial reports and index archive."""

from datetime import date

from bots.checkup.findings import Finding, ok, warning
from market.datasets import financials, index_archive
from market.datasets.download import OpenData
from market.datasets.reading import Tally
from market.feeds.protocol import FeedError
from market.sync.company_data import FRESH_FOR


async def reports(source: OpenData, today: date) -> Finding:
    checked = financials.checked_on(await source.notices(financials.FINANCIALS_CHECKED))
    filed = financials.read_financials(await source.notices(financials.FINANCIALS), today, Tally())
    return _age(financials.FINANCIALS, f"Companies: {len(filed)}", checked, today)


async def past_indices(source: OpenData, today: date) -> Finding:
    manifest = index_archive.read_manifest(await source.notices(index_archive.MANIFEST))
    if not manifest.months:
        raise FeedError("it lists no months")
    newest = await source.notices(index_archive.month_file(max(manifest.months)))
    index_archive.read_month(newest, today, Tally())
    months = f"Months: {len(manifest.months)}, from {min(manifest.months)}"
    return _age(index_archive.MANIFEST, months, manifest.last_day, today)


CHECKS = {financials.FINANCIALS: reports, index_archive.MANIFEST: past_indices}


def _age(name: str, size: str, day: date, today: date) -> Finding:
    if today - day <= FRESH_FOR:
        return ok(f"{name} is readable, and reaches {day}. {size}.")
    return warning(
        f"{name} has nothing newer than {day}.",
        "Wait for its publisher, or name a fresher copy in MITRA_NOTICES_URL.",
    )
