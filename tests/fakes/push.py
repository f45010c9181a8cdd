"""A push service, and the browsers subscribed to it. It checks what RFC 8030, 8291 and 8292 ask.

It decrypts by the RFC and with no push library, so that a fault in ours cannot cancel out.
"""

import asyncio
import json
import os
import re
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode

import jwt
from aiohttp import web
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.fakes.server import Server, check


def _text(raw):
    return urlsafe_b64encode(raw).rstrip(b"=").decode()


def _key_at(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def _derive(secret, salt, info, length):
    return HKDF(hashes.SHA256(), length, salt, info).derive(secret)


class Subscriber:
    """One browser's subscription, and the pushes that it has been shown."""

    def __init__(self, endpoint, server_key):
        self.endpoint, self.server_key = endpoint, server_key
        self.shown = []
        self._key, self._secret = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        self._point = self._key.public_key().public_bytes(
            Encoding.X962, PublicFormat.UncompressedPoint
        )

    @property
    def json(self):
        keys = {"p256dh": _text(self._point), "auth": _text(self._secret)}
        return {"endpoint": self.endpoint, "expirationTime": None, "keys": keys}

    def decrypt(self, body):
        salt, sender, sealed = body[:16], body[21:86], body[86:]
        check(body[20] == 65, "the key id must be the sender's point")
        check(len(sealed) <= int.from_bytes(body[16:20]), "a push is one record")
        shared = self._key.exchange(ec.ECDH(), _key_at(sender))
        secret = _derive(shared, self._secret, b"WebPush: info\0" + self._point + sender, 32)
        key = _derive(secret, salt, b"Content-Encoding: aes128gcm\0", 16)
        nonce = _derive(secret, salt, b"Content-Encoding: nonce\0", 12)
        padded = AESGCM(key).decrypt(nonce, sealed, None).rstrip(b"\0")
        check(padded.endswith(b"\2"), "the last record must end in 2")
        return json.loads(padded[:-1])


class FakePush(Server):
    def __init__(self):
        super().__init__()
        self.requests = 0
        self.faults = []
        """The responses to the next requests."""
        self.gate = asyncio.Event()
        """Clear it, and requests hang."""
        self.gate.set()
        self._subscribers = {}
        self.app.router.add_route("*", "/{path:.*}", self._receive)

    @property
    def host(self):
        return self.url.removeprefix("http://")

    def subscribe(self, server_key):
        path = f"/send/{_text(os.urandom(12))}:A%2Fb"
        subscriber = self._subscribers[path] = Subscriber(self.url + path, server_key)
        return subscriber

    async def _receive(self, request):
        body = await request.read()
        self.requests += 1
        await self.gate.wait()
        if self.faults:
            return self.faults.pop(0)
        try:
            subscriber = self._subscribers[request.raw_path]
            check(request.method == "POST", "only POST")
            check(request.headers["Content-Encoding"] == "aes128gcm", "another encoding")
            check(len(body) <= 3000, "too large")
            self._check_token(request.headers["Authorization"], subscriber)
            subscriber.shown.append(subscriber.decrypt(body) | {"ttl": int(request.headers["TTL"])})
        except Exception as error:
            self.violations.append(repr(error))
            return web.Response(status=400)
        return web.Response(status=201)

    def _check_token(self, authorization, subscriber):
        token, key = re.fullmatch(r"vapid t=([\w.-]+), ?k=([\w-]+)", authorization).groups()
        check(key == subscriber.server_key, "not the key that the browser subscribed to")
        required = {"require": ["aud", "exp", "sub"]}
        signer = _key_at(urlsafe_b64decode(f"{key}="))
        claims = jwt.decode(token, signer, ["ES256"], required, audience=self.url)
        check(claims["exp"] <= time.time() + 24 * 3600, "the token lasts too long")
        check(re.fullmatch(r"mailto:\S+@\S+|https://\S+", claims["sub"]), "a bad contact")
