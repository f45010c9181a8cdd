"""The two open data sets, which are folders of files. The figures are made up."""

import asyncio
import json
from decimal import Decimal

from aiohttp import web

from tests.fakes.company_files import USUAL_FILES
from tests.fakes.server import Server

_HEADER = "published_date,open,high,low,close,per_change,traded_quantity,traded_amount,status\n"
_COLUMNS = ["symbol", "bonus", "cash", "total", "announce", "bookclose", "fiscalYear"]


def dividend(symbol, book_close, bonus="", cash="", year="2082/2083", seen="2026-08-21"):
    """A row of the file's older shape. `FakeOpenData.publish` serves it in the current one."""
    row = {"symbol": symbol, "fiscal_year": year, "bonus_share": bonus, "cash_dividend": cash}
    return row | {"bookclose_date": book_close, "scraped_at": f"{seen}T05:00:00"}


def dividend_table(rows):
    """The shape that the file has had since September 2026."""
    symbols = sorted({row["symbol"] for row in rows})
    records = [
        [
            symbols.index(row["symbol"]),
            row["bonus_share"] or None,
            row["cash_dividend"] or None,
            str(Decimal(row["bonus_share"] or 0) + Decimal(row["cash_dividend"] or 0)),
            row.get("announcement_date"),
            (row["bookclose_date"] or "")[:10] or None,
            row["fiscal_year"],
        ]
        for row in rows
    ]
    seen = max(row["scraped_at"] for row in rows)
    return {"scraped_at": seen, "symbols": symbols, "columns": _COLUMNS, "records": records}


def offering(company, dates, to, announced="Aug 15, 2026"):
    row = {"company": company, "units": "1,20,000.00", "date_range": dates}
    row |= {"announcement_date": announced, "scraped_at": "2026-08-21T05:00:00"}
    reserved = "Nepalese citizens working abroad" if "working abroad" in to else ""
    row |= {"url": "", "is_reserved_share": bool(reserved), "reserved_for": reserved}
    return row | {"full_text": f"{company} is going to issue {to}"}


class FakeOpenData(Server):
    def __init__(self):
        super().__init__()
        self.app.router.add_get("/{path:.*}", self._serve)
        self.files, self.requests, self.gates = {}, [], {}
        for path in ("dividend/history.json", "ipo/upcoming.json", "ipo/old.json"):
            self.publish(path, [])
        self.files |= {path: json.dumps(content) for path, content in USUAL_FILES.items()}
        self.publish("navs/nav.json", {"SEF": [10.38, "2026-08-14", 10.3, "2026-07-16"]})
        self.publish_navs({"SSIS": (11.15, "2026-08-20")})
        self._busy = False

    def settings(self):
        return {
            "prices_url": f"{self.url}/prices",
            "notices_url": self.url,
            "navs_url": f"{self.url}/navs",
        }

    def publish(self, path, rows):
        """Rows made by `dividend` become a table, and anything else is served as it is."""
        dividends = isinstance(rows, list) and rows and all("fiscal_year" in row for row in rows)
        self.files[path] = json.dumps(dividend_table(rows) if dividends else rows)

    def publish_navs(self, funds):
        """`funds` gives each open-ended fund's daily NAV, and its day."""
        weekly = {"weekly_nav": None, "weekly_nav_date": None, "monthly_nav": 10.5}
        records = [
            {"symbol": symbol, "fund_name": f"{symbol} Fund", "fund_size": 10**9}
            | {"daily_nav": nav, "daily_nav_date": day, **weekly}
            for symbol, (nav, day) in funds.items()
        ]
        self.publish("market/omf.json", {"scraped_at": "2026-08-21T05:00:00", "records": records})

    def publish_prices(self, symbol, days):
        """`days` gives each day's close, and its change in percent."""
        rows = (
            f"{day},{c},{c},{c},{c},{change},10.0,1000.0,0\n" for day, (c, change) in days.items()
        )
        self.files[f"prices/{symbol}.csv"] = _HEADER + "".join(rows)

    async def _serve(self, request):
        path = request.match_info["path"]
        self.requests.append(path)
        if self._busy:
            self.violations.append("two requests at once")
        self._busy = True
        try:
            await (self.gates[path].wait() if path in self.gates else asyncio.sleep(0))
        finally:
            self._busy = False
        if path not in self.files:
            raise web.HTTPNotFound
        return web.Response(text=self.files[path])
