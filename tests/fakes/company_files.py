"""The open data set's files of reports and of past indices. The figures are made up."""

QUARTERS = {1: "First Quarter", 2: "Second Quarter", 3: "Third Quarter", 4: "Fourth Quarter"}
_COLUMNS = ["dateIndex", "close", "open", "high", "low", "turnover", "volume", "trades"]


def filing(year, quarter, eps, book_value=200, profit=None, filed="2026-08-10"):
    """With no quarter it is an annual report. The company has ten million shares."""
    profit = eps * 10**7 * (quarter or 4) / 4 if profit is None else profit
    row = {"type": "Quarterly Report", "quarter": QUARTERS[quarter]} if quarter else {}
    return (
        {"type": "Annual Report", "fy_nepali": f"{year}-{year + 1}", "pe": 1.0, "eps": eps}
        | {"paid_up_capital": 1e9, "profit": profit, "net_worth_per_share": book_value}
        | {"documents": [{"submitted_date": filed, "path": "a_user/report.pdf"}]}
        | row
    )


def report_files(companies, checked="2026-08-21"):
    rows = [{"id": 1, "symbol": symbol, "reports": filed} for symbol, filed in companies.items()]
    return {
        "company/financials.json": rows,
        "company/run_metadata.json": {"financials_last_checked": checked},
    }


def index_files(closes, through="2026-08-21"):
    """`closes` has NEPSE's by day. The rows are short, as the archive's older ones are."""
    months = sorted({day[:7] for day in closes})
    files = {"indices/manifest.json": {"availableMonths": months, "finalizedThrough": through}}
    for month in months:
        days = sorted(day for day in closes if day.startswith(month))
        rows = [[at, *[closes[day]] * 4, None, 1234.5] for at, day in enumerate(days)]
        content = {"month": month, "dates": days, "columns": _COLUMNS, "series": {"NEPSE": rows}}
        files[f"indices/monthly/{month}.json"] = content
    return files


USUAL_FILES = report_files({"OTHER": [filing(2082, 4, 10)]}) | index_files({"2026-08-20": 2738.05})
