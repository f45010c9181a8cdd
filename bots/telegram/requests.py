"""python-telegram-bot's requests, over aiohttp.

Its own use httpx, which spends several times the CPU on each, and more as its pool grows.
"""

from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from telegram import Bot
from telegram.error import NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData
from yarl import URL

from config.problems import OperatorError

_CONNECT_SECONDS = 10
_READ_SECONDS = 15
_TRANSFER_SECONDS = 120
"""In all. aiohttp has no time-out for writing, and the one for reading restarts at each byte."""


def new_bot(token: str, url: str) -> Bot:
    proxy = _proxy_for(URL(url))
    return Bot(
        token,
        base_url=f"{url}/bot",
        base_file_url=f"{url}/file/bot",
        request=_AiohttpRequest(proxy),
        get_updates_request=_AiohttpRequest(proxy),
    )


def _proxy_for(url: URL) -> URL | None:
    """aiohttp would look it up for each request, on a thread, and would overlook ALL_PROXY."""
    proxies = getproxies()
    named = proxies.get(url.scheme) or proxies.get("all")
    if not named or proxy_bypass(url.host_port_subcomponent or ""):
        return None
    proxy = URL(named if "://" in named else f"http://{named}")
    if proxy.scheme not in ("http", "https"):
        raise OperatorError(
            f"Telegram cannot be reached through a {proxy.scheme} proxy. "
            "Set HTTPS_PROXY to an HTTP one, or list Telegram's host in NO_PROXY."
        )
    return proxy


class _AiohttpRequest(BaseRequest):
    def __init__(self, proxy: URL | None) -> None:
        self._proxy = proxy
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return _READ_SECONDS

    async def initialize(self) -> None:
        if self._session is None:
            # The channel limits connections. A limit here could be used up by slow downloads.
            connector = aiohttp.TCPConnector(limit=0)
            self._session = aiohttp.ClientSession(connector=connector, proxy=self._proxy)

    async def shutdown(self) -> None:
        if session := self._session:
            self._session = None
            await session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        *_others: Any,
        **_named_others: Any,
    ) -> tuple[int, bytes]:
        if self._session is None:
            raise NetworkError("not connected")
        seconds = read_timeout if isinstance(read_timeout, int | float) else _READ_SECONDS
        moves_a_file = method == "GET" or (request_data and request_data.contains_files)
        patience = aiohttp.ClientTimeout(
            total=_TRANSFER_SECONDS if moves_a_file else _CONNECT_SECONDS + seconds,
            connect=_CONNECT_SECONDS,
            sock_read=seconds,
        )
        sending = self._session.request(
            method, url, data=_form(request_data), timeout=patience, allow_redirects=False
        )
        try:
            async with sending as response:
                return response.status, await response.read()
        except TimeoutError as error:
            raise TimedOut from error
        except aiohttp.ClientError as error:  # its text may have the URL, and so the token
            raise NetworkError(type(error).__name__) from None


def _form(data: RequestData | None) -> aiohttp.FormData | aiohttp.Payload | None:
    if data is None:
        return None
    if not data.contains_files:  # FormData would quote it in pure Python
        fields = URL().with_query(data.json_parameters).raw_query_string
        return aiohttp.BytesPayload(
            fields.encode(), content_type="application/x-www-form-urlencoded"
        )
    form = aiohttp.FormData(data.json_parameters, quote_fields=False)
    for name, (filename, content, kind) in data.multipart_data.items():
        form.add_field(name, content, filename=filename, content_type=kind)
    return form
