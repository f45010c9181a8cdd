"""python-telegram-bot's requests, over aiohttp.

Its own use httpx, which spends several times the CPU on each, and more as its pool grows.
"""

from typing import Any
from urllib.request import getproxies

import aiohttp
from telegram.error import NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData
from yarl import URL

_CONNECT_SECONDS = 10
_READ_SECONDS = 15


class AiohttpRequest(BaseRequest):
    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return _READ_SECONDS

    async def initialize(self) -> None:
        if self._session is None:
            # Trusting the environment costs time on each request, even with no proxy in it.
            self._session = aiohttp.ClientSession(trust_env=bool(getproxies()))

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
        patience = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=seconds)
        sending = self._session.request(method, url, data=_form(request_data), timeout=patience)
        try:
            async with sending as response:
                return response.status, await response.read()
        except TimeoutError as error:
            raise TimedOut from error
        except aiohttp.ClientError as error:  # its text may have the URL, and so the token
            raise NetworkError(type(error).__name__) from error


def _form(data: RequestData | None) -> aiohttp.FormData | aiohttp.Payload | None:
    if data is None:
        return None
    if not data.contains_files:  # FormData would quote it in pure Python
        fields = URL().with_query(data.json_parameters).raw_query_string
        return aiohttp.BytesPayload(
            fields.encode(), content_type="application/x-www-form-urlencoded"
        )
    form = aiohttp.FormData(data.json_parameters)
    for name, (filename, content, kind) in data.multipart_data.items():
        form.add_field(name, content, filename=filename, content_type=kind)
    return form
