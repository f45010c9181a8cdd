"""What a request carries: its JSON, its sender's address, and the kind of device that sent it."""

import asyncio
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import TypeVar

from aiohttp import hdrs, web
from pydantic import BaseModel, ValidationError

from bots.http_server import SERVICES
from bots.web.chat.errors import bad_request, too_large
from bots.web.settings import WebSettings
from config.problems import describe

Body = TypeVar("Body", bound=BaseModel)

_MOST_BYTES = 8192
_READ_SECONDS = 30
# The first match wins, since most browsers also name those that they descend from.
_BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "SamsungBrowser": "Samsung Internet",
    "FBAN": "Facebook",
    "FB_IAB": "Facebook",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "Chrome": "Chrome",
    "CriOS": "Chrome",
    "Safari": "Safari",
}
_SYSTEMS = {
    "Android": "Android",
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Windows": "Windows",
    "Macintosh": "Mac",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


async def body_of(request: web.Request, shape: type[Body]) -> Body:
    try:
        async with asyncio.timeout(_READ_SECONDS):
            content = await request.clone(client_max_size=_MOST_BYTES).read()
        return shape.model_validate_json(content or b"{}")
    except web.HTTPRequestEntityTooLarge as error:
        raise too_large(_MOST_BYTES) from error
    except ValidationError as error:
        raise bad_request(describe(error)) from error
    except (TimeoutError, ConnectionError, web.RequestPayloadError) as error:
        raise bad_request("The request's body did not arrive whole.") from error


def device_name(request: web.Request) -> str:
    """Such as "Chrome, Android". It is made of our own words, so it holds nothing of a client's."""
    agent = request.headers.get(hdrs.USER_AGENT, "")
    found = (
        next((name for mark, name in names.items() if mark in agent), "")
        for names in (_BROWSERS, _SYSTEMS)
    )
    return ", ".join(filter(None, found))


def client_network(request: web.Request) -> str:
    """Whom a limit counts against: an IPv4 address, or the /64 that an IPv6 subscriber is given.

    X-Forwarded-For is read from its end, and only as far as the operator's own proxies wrote it.
    """
    proxies = WebSettings.of(request.app[SERVICES].settings).web_proxies
    forwarded = ",".join(request.headers.getall(hdrs.X_FORWARDED_FOR, ())).split(",")
    client = _address(request.remote or "")
    while client and forwarded and any(client in proxy for proxy in proxies):
        if not (earlier := _address(forwarded.pop())):
            break
        client = earlier
    if isinstance(client, IPv6Address):
        return str(IPv6Network((int(client), 64), strict=False))
    return str(client)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
