"""NEPSE's website: its handshake, its signed requests, its quirks and its faults.

The figures are made up.
"""

import asyncio
import secrets
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from aiohttp import web
from wasmtime import wat2wasm

from tests.fakes import floorsheet
from tests.fakes.server import Server

_CUTS = {"cdx": 3, "rdx": 9, "bdx": 14, "ndx": 22, "mdx": 30}
_WASM = bytes(
    wat2wasm(
        "(module {})".format(
            " ".join(
                f'(func (export "{name}") (param i32 i32 i32 i32 i32) (result i32) i32.const {at})'
                for name, at in _CUTS.items()
            )
        )
    )
)
_UNAUTHORIZED = "<html><body>Unauthorized</body></html>"
MAIN_INDICES = (63, 62, 58, 57)
SECTOR_INDICES = (51, 52, 53, 54, 55, 56, 59, 60, 61, 64, 65, 66, 67)

FAULTS = {
    "server_error": lambda: web.Response(status=502, text="<html>Bad gateway</html>"),
    "forbidden": lambda: web.Response(status=403, text="<html>Forbidden</html>"),
    "unauthorized": lambda: web.Response(status=401, text=_UNAUTHORIZED),
    "too_many": lambda: web.Response(status=429),
    "empty_body": lambda: web.Response(text=""),
    "html": lambda: web.Response(text="<html>Maintenance</html>", content_type="text/html"),
    "empty_list": lambda: web.json_response([]),
    "reshaped": lambda: web.json_response({"content": [{"symbol": "NABIL", "ltp": 1.0}]}),
    "null": lambda: web.json_response(None),
}


@dataclass(frozen=True)
class Company:
    id: int
    symbol: str
    name: str
    price: float | None
    previous: float | None = None
    sector: str = "Commercial Banks"
    instrument: str = "Equity"
    status: str = "A"
    listed: bool = True
    last_traded: str | None = None
    """Set if that was before the latest session."""
    description: str | None = None
    shares: int | None = 270_000_000
    eps: float | None = None
    year: tuple[float, float] | None = None
    """The 52-week low and high."""


COMPANIES = (
    Company(131, "NABIL", "Nabil Bank Limited", 612.3, 600, eps=30),
    Company(134, "HBL", "Himalayan Bank Limited", 201, 204, eps=-4),
    Company(235, "HDL", "Himalayan Distillery Limited", 1190, 1190, "Manufacturing And Processing"),
    Company(307, "NTC", "Nepal Doorsanchar Company Limited", 880, 870, "Others"),
    Company(517, "NBL", "Nepal Bank Limited", 250, 251, eps=25),
    Company(697, "API", "Api Power Company Ltd.", 300, 290, "Hydro Power"),
    Company(900, "NBF2", "Nabil Balanced Fund-2", 9.87, 9.9, instrument="Mutual Funds"),
    Company(901, "QUIET", "Quiet Hills Limited", 410, 400, "Others", last_traded="2026-08-10"),
    Company(902, "FRESH", "Fresh Listing Hydro Limited", 330, 300, listed=False),
    Company(903, "GONE", "Gone Finance Limited", None, sector="Finance", status="D", shares=None),
)


class FakeNepse(Server):
    def __init__(self):
        super().__init__()
        self.app.router.add_get("/api/authenticate/prove", self._prove)
        self.app.router.add_post("/api/authenticate/refresh-token", self._refresh)
        self.app.router.add_get("/assets/prod/css.wasm", self._wasm)
        self.app.router.add_route("*", "/api/nots{path:.*}", self._data)
        self.companies = {company.symbol: company for company in COMPANIES}
        self.state, self.as_of = "CLOSE", "2026-08-21T15:00:00"
        self.holidays = {"2026-08-28": "Janai Purnima"}
        self.index_value, self.index_change = 2750.55, 12.5
        self.past = {}
        """By symbol, each earlier day's close and previous close. By index id, its close."""
        self.news, self.messages = [], []
        self.files = {}
        """The bytes of attachments, by their paths."""
        self.largest_page = 500
        self.repeats_first_page = False
        self.requests = []
        self.faults = {}
        """From part of a path to a name in FAULTS, or to an event that the reply waits for."""
        self.replies = {}
        """From a path to the JSON that it gives instead of its usual."""
        self._tokens, self._refresh_tokens = {}, set()

    def settings(self):
        return {"nepse_url": self.url, "market_pause_seconds": 0}

    def trade(self, symbol, **changes):
        self.companies[symbol] = replace(self.companies[symbol], **changes)

    def listings(self):
        return [_listing(company) for company in self.companies.values() if company.listed]

    def expire_tokens(self):
        self._tokens.clear()

    async def _fault(self, request):
        self.requests.append(request.path)
        for part, fault in list(self.faults.items()):
            if part in request.path:
                if not isinstance(fault, asyncio.Event):
                    return FAULTS[fault]()
                await fault.wait()
        return None

    async def _prove(self, request):
        if (fault := await self._fault(request)) is not None:
            return fault
        access, refresh = secrets.token_hex(20), secrets.token_hex(20)
        salts = [secrets.randbelow(90_000) + 1 for _ in range(5)]
        self._tokens[_cleaned(access)] = salts
        self._refresh_tokens.add(_cleaned(refresh))
        named = {f"salt{number}": salt for number, salt in enumerate(salts, start=1)}
        return web.json_response({"accessToken": access, "refreshToken": refresh} | named)

    async def _refresh(self, request):
        if (await request.json())["refreshToken"] not in self._refresh_tokens:
            return FAULTS["unauthorized"]()
        return await self._prove(request)

    async def _wasm(self, request):
        return web.Response(body=_WASM)

    async def _data(self, request):
        if (fault := await self._fault(request)) is not None:
            return fault
        salts = self._tokens.get(request.headers.get("Authorization", "").removeprefix("Salter "))
        if salts is None:
            return FAULTS["unauthorized"]()
        path = request.match_info["path"]
        if request.method == "POST" and (await request.json())["id"] != _signature(path, salts):
            return web.json_response([])
        if path == "/security/fetchFiles":
            file = self.files.get(request.query["fileLocation"])
            return web.Response(body=file, status=404 if file is None else 200)
        reply = self.replies[path] if path in self.replies else self._answer(request, path)
        return web.Response(text="") if reply is None else web.json_response(reply)

    def _answer(self, request, path):
        route, _, number = path.rpartition("/")
        if number.isdigit():
            company = next((c for c in self.companies.values() if c.id == int(number)), None)
            return self.about(request, route, company, int(number))
        match request.method, path:
            case "GET", "/nepse-data/market-open":
                return {"isOpen": self.state, "asOf": self.as_of, "id": 80}
            case "POST", "/nepse-data/today-price" if day := request.query.get("businessDate"):
                rows = [
                    self._past(c, day)
                    for c in self.companies.values()
                    if day in self.past.get(c.symbol, {})
                ]
                return self.page(request, rows)
            case "POST", "/nepse-data/today-price":
                traded = [c for c in self.companies.values() if c.price and not c.last_traded]
                return self.page(request, [self._today_price(company) for company in traded])
            case "GET", "/company/list":
                return self.listings()
            case "GET", "/nepse-index":
                return [self._main_index(number) for number in MAIN_INDICES]
            case "GET", "":
                return [self._index(number) for number in SECTOR_INDICES]
            case "GET", "/news/companies/disclosure":
                return {"companyNews": self.news, "exchangeMessages": self.messages}
            case "GET", "/holiday/list":
                days = [d for d in self.holidays.items() if d[0].startswith(request.query["year"])]
                return [{"holidayDate": day, "holidayDescription": name} for day, name in days]
        return self._about_brokers(request, path)

    def _about_brokers(self, request, path):
        match request.method, path:
            case "POST", "/nepse-data/floorsheet":
                traded = [c for c in self.companies.values() if c.price and not c.last_traded]
                rows = floorsheet.trades(self.as_of[:10], traded, named=self._closed)
                return floorsheet.reply(self.page(request, rows), rows)
            case "GET", "/member":
                return self.page(request, floorsheet.members())
        raise web.HTTPNotFound

    def about(self, request, route, company, number):
        match request.method, route:
            case "POST", "/security":
                return self._company_info(company)
            case "GET", "/security/profile":
                about = {"companyName": company.name, "companyProfile": company.description}
                return about | {"addressField": "Durbar Marg", "town": "Kathmandu"}
            case "GET", "/application/reports":
                return _filings(company.eps) if company.eps else []
            case "GET", "/nepse-data/marketdepth":
                return None if self._closed else _depth(company.price)
            case "GET", "/market/security/price":
                days = sorted(self.past.get(company.symbol, {}), reverse=True)
                return self.page(request, [self._past(company, day) for day in days])
            case "GET", "/index/history":
                row = {"exchangeIndexId": number, "absChange": 0, "percentageChange": 0}
                days = self.past.get(number, {}).items()
                return self.page(
                    request, [row | {"businessDate": d, "closingIndex": v} for d, v in days]
                )
        raise web.HTTPNotFound

    def _past(self, company, day):
        close, previous = self.past[company.symbol][day]
        row = self._today_price(replace(company, price=close, previous=previous))
        return row | {"businessDate": day, "closePrice": close}

    def page(self, request, rows):
        size = min(int(request.query.get("size", 20)), self.largest_page)
        number, pages = int(request.query.get("page", 0)), -(-len(rows) // size)
        start = 0 if self.repeats_first_page else number * size
        page = {
            "content": rows[start : start + size],
            "number": number,
            "size": size,
        }
        page |= {"first": number == 0, "last": number >= pages - 1}
        return page | {"totalPages": pages, "totalElements": len(rows)}

    @property
    def _closed(self):
        return self.state == "CLOSE"

    def _range(self, company):
        prices = (company.price, company.previous)
        return {"openPrice": company.previous, "highPrice": max(prices), "lowPrice": min(prices)}

    def _today_price(self, company):
        cap = company.shares * company.price / 1e6 if self._closed and company.shares else None
        low, high = company.year or (round(company.price * 0.7, 1), round(company.price * 1.2, 1))
        return self._range(company) | {
            "businessDate": self.as_of[:10],
            "securityId": company.id,
            "symbol": company.symbol,
            "securityName": company.name,
            "closePrice": company.price if self._closed else None,
            # After the close, the last trade need not be the closing price.
            "lastUpdatedPrice": company.price + 0.5 if self._closed else company.price,
            "lastUpdatedTime": self.as_of,
            "previousDayClosePrice": company.previous,
            "totalTradedQuantity": 123456,
            "totalTradedValue": round(123456 * company.price, 2),
            "fiftyTwoWeekHigh": high,
            "fiftyTwoWeekLow": low,
            "marketCapitalization": cap and round(cap, 2),
        }

    def _company_info(self, company):
        trade = None
        if company.price:
            final = self._closed or company.last_traded
            trade = self._range(company) | {
                "securityId": str(company.id),
                "businessDate": company.last_traded or self.as_of[:10],
                "lastTradedPrice": company.price,
                "previousClose": company.previous,
                "closePrice": company.price if final else 0,
                "totalTradeQuantity": 123456,
                "lastUpdatedDateTime": self.as_of,
            }
        return {
            "securityDailyTradeDto": trade,
            "security": {"id": company.id, "symbol": company.symbol, "listingDate": "1999-01-04"},
            "stockListedShares": company.shares,
            "paidUpCapital": company.shares and company.shares * 100,
            "promoterPercentage": 60.0,
        }

    def _index(self, number):
        value = self.index_value if number == 58 else 100.0 * number
        percent = round(100 * self.index_change / (value - self.index_change), 2)
        return {
            "id": number,
            "currentValue": value,
            "change": self.index_change,
            "perChange": percent,
        }

    def _main_index(self, number):
        row = self._index(number)
        yesterday = row["currentValue"] - row["change"]
        previous = row["currentValue"] if self._closed else yesterday
        return row | {"generatedTime": self.as_of, "close": yesterday, "previousClose": previous}


def _listing(company):
    return {
        "id": company.id,
        "symbol": company.symbol,
        "companyName": company.name if company.instrument == "Equity" else "Nabil Bank Limited",
        "securityName": company.name,
        "status": company.status,
        "sectorName": company.sector,
        "instrumentType": company.instrument,
        "website": "",
    }


def _filings(eps):
    """Out of order, with a duplicate, and with zeros standing in for the newest."""
    periods = [
        ("2081-2082", None, 99),
        ("2082-2083", "Third Quarter", eps),
        ("2082-2083", "Fourth Quarter", 0),
    ]
    periods += [("2082-2083", "First Quarter", 77), periods[1]]
    return [{"id": 1, "fiscalReport": None}] + [
        {
            "id": number,
            "fiscalReport": {
                "financialYear": {"fyNameNepali": year},
                "quarterMaster": quarter and {"quarterName": quarter},
                "epsValue": value,
                "peValue": 1,
                "netWorthPerShare": value and 215.5,
            },
        }
        for number, (year, quarter, value) in enumerate(periods, start=2)
    ]


def _depth(price):
    bids, asks = (
        [{"orderBookOrderPrice": round(price + step * n, 1), "quantity": 100 * n} for n in (2, 1)]
        for step in (-1, 1)
    )
    return {"marketDepth": {"buyMarketDepthList": bids, "sellMarketDepthList": asks}}


def _cleaned(token):
    return "".join(letter for at, letter in enumerate(token) if at not in _CUTS.values())


def _signature(path, salts):
    day = (datetime.now(UTC) + timedelta(hours=5, minutes=45)).day
    base = 157 + 80 + 2 * day
    if path.startswith("/security/"):
        return base
    j = 1 if base % 10 < (4 if path.endswith("/floorsheet") else 5) else 3
    return base + salts[j] * day - salts[j - 1]
