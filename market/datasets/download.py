"""Fetches the open data sets' files: one at a time, with a pause between."""

import asyncio
from typing import TYPE_CHECKING
from urllib.parse import quote

from config.settings import Settings
from market.feeds.protocol import FeedError

if TYPE_CHECKING:
    import httpx

SECURITIES = "other/securities.json"
DIVIDENDS = "dividend/history.json"
COMING_OFFERINGS, PAST_OFFERINGS = "ipo/upcoming.json", "ipo/old.json"


class OpenData:
    """An HTTP client for the open data sets of prices and notices."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._turnstile = asyncio.Lock()
        self._next_at = 0.0
        self._client: httpx.AsyncClient | None = None

    async def prices(self, symbol: str) -> bytes | None:
        """None for a security that the data set does not cover, as with most debentures."""
        return await self._get(f"{self._settings.prices_url}/{quote(symbol, safe='')}.csv")

    async def notices(self, path: str) -> bytes:
        content = await self._get(f"{self._settings.notices_url}/{path}")
        if content is None:
            raise FeedError(f"{path} is no longer there")
        return content

    async def closed_end_navs(self) -> bytes:
        content = await self._get(f"{self._settings.navs_url}/nav.json")
        if content is None:
            raise FeedError("nav.json is no longer there")
        return content

    async def close(self) -> None:
        if self._client is not None:
            await self._client.aclose()

    async def _get(self, url: str) -> bytes | None:
        import httpx  # slow, and most commands fetch nothing

        loop = asyncio.get_running_loop()
        async with self._turnstile:
            if self._client is None:  # making one reads all the CA certificates
                self._client = await asyncio.to_thread(
                    httpx.AsyncClient, timeout=30, follow_redirects=True
                )
            await asyncio.sleep(self._next_at - loop.time())
            try:
                response = await self._client.get(url)
            except httpx.HTTPError as error:
                raise FeedError(f"the data set cannot be reached: {error!r}") from error
            finally:
                self._next_at = loop.time() + self._settings.market_pause_seconds
        if response.status_code == httpx.codes.NOT_FOUND:
            return None
        if response.status_code != httpx.codes.OK:
            raise FeedError(f"the data set answered HTTP {response.status_code}")
        return response.content
