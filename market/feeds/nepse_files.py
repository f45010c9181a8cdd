"""Downloads a disclosure's file from NEPSE, and stops as soon as it passes the size limit."""

import ssl
from contextlib import closing
from typing import Protocol
from urllib.parse import quote

import httpx

from market.feeds.attachments import TooLarge

_FILES = "/api/nots/security/fetchFiles"


class SignedInClient(Protocol):
    """The part of nepsepy's client that a download needs."""

    def get(self, path: str) -> httpx.Response: ...


class FileLimitingTransport(httpx.HTTPTransport):
    """Limits the size of files. nepsepy reads each reply whole, so this is the only place to."""

    def __init__(self, trust: ssl.SSLContext, most_bytes: int) -> None:
        super().__init__(verify=trust)
        self._most_bytes = most_bytes

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if not request.url.path.endswith(_FILES):
            return super().handle_request(request)
        request.headers["Accept-Encoding"] = "identity"  # a packed file could unpack to any size
        content = bytearray()
        with closing(super().handle_request(request)) as response:
            for piece in response.iter_raw():
                content += piece
                if len(content) > self._most_bytes:
                    raise TooLarge
        return httpx.Response(response.status_code, content=bytes(content))


def download(client: SignedInClient, path: str) -> bytes:
    """nepsepy's own call neither escapes the path nor looks at the status."""
    return client.get(f"{_FILES}?fileLocation={quote(path)}").raise_for_status().content
