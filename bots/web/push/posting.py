"""Posts one encrypted push to its browser's push service."""

import asyncio
import time
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from datetime import timedelta

import aiohttp
from aiohttp import hdrs
from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePrivateKey
from py_vapid import Vapid
from pywebpush import WebPusher
from yarl import URL

from bots.web.push.hosts import origin_of
from bots.web.site import site_of
from config.settings import Settings
from users.web.push_subscriptions import Subscription

_TOKEN_SECONDS = 12 * 3600


@dataclass(frozen=True)
class Answer:
    """What a push service said."""

    status: int
    retry_after: timedelta = timedelta(0)


async def post(
    session: aiohttp.ClientSession,
    settings: Settings,
    key: EllipticCurvePrivateKey,
    subscription: Subscription,
    payload: bytes,
    life: timedelta,
) -> Answer:
    """pywebpush only encrypts, since its own request would follow a redirect to any host."""
    body, authorization = await asyncio.to_thread(_sealed, settings, key, subscription, payload)
    headers = {
        hdrs.AUTHORIZATION: authorization,
        hdrs.CONTENT_ENCODING: "aes128gcm",
        "TTL": str(int(life.total_seconds())),
        "Urgency": "high",  # or a dozing phone would hear of a price only when it is picked up
    }
    endpoint = URL(subscription.endpoint, encoded=True)
    async with session.post(endpoint, data=body, headers=headers, allow_redirects=False) as reply:
        wait = reply.headers.get(hdrs.RETRY_AFTER, "")
        seconds = int(wait) if wait.isdecimal() and len(wait) < 6 else 0
        return Answer(reply.status, timedelta(seconds=seconds))


def _sealed(
    settings: Settings, key: EllipticCurvePrivateKey, subscription: Subscription, payload: bytes
) -> tuple[bytes, str]:
    keys = {"p256dh": subscription.public_key, "auth": subscription.secret}
    encoded = {name: urlsafe_b64encode(value).rstrip(b"=") for name, value in keys.items()}
    body = WebPusher({"endpoint": subscription.endpoint, "keys": encoded}).encode(payload)["body"]
    claims = {
        "aud": origin_of(subscription.endpoint),
        "sub": f"mailto:{settings.smtp_from}" if settings.smtp_from else _contact_page(settings),
        "exp": int(time.time()) + _TOKEN_SECONDS,
    }
    return body, Vapid(key, conf={"no-strict": True}).sign(claims)["Authorization"]


def _contact_page(settings: Settings) -> str:
    return str(URL.build(scheme="https", host=URL(site_of(settings)).host or ""))
