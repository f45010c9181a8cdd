"""The routes by which a signed-in browser turns its pushes on and off."""

from base64 import b64decode
from typing import Annotated

from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool

from bots.http_server import SERVICES
from bots.web.chat.errors import http_error
from bots.web.push import hosts, keys
from bots.web.signin import allowances
from bots.web.signin.cookies import signed_in
from bots.web.signin.requests import body_of
from store.scopes import of_user
from users.web import push_subscriptions
from users.web.push_subscriptions import Subscription

ROUTES = web.RouteTableDef()


def _decoded(text: object) -> bytes:
    if not isinstance(text, str):
        raise ValueError("it must be text in base64url")
    bare = text.rstrip("=")
    return b64decode(bare + "=" * (-len(bare) % 4), altchars="-_", validate=True)


def _on_the_curve(point: bytes) -> bytes:
    ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    return point


class _Keys(BaseModel):
    p256dh: Annotated[
        bytes, Field(min_length=65), BeforeValidator(_decoded), AfterValidator(_on_the_curve)
    ]
    auth: Annotated[bytes, Field(min_length=16, max_length=16), BeforeValidator(_decoded)]


class _FromTheBrowser(BaseModel):
    endpoint: str
    keys: _Keys


class _Choice(BaseModel):
    subscription: _FromTheBrowser
    show_details: StrictBool = False


@ROUTES.get("/api/push")
async def _state(request: web.Request) -> web.Response:
    database, sign_in = request.app[SERVICES].database, await signed_in(request)
    shows_details = await push_subscriptions.shows_details(database, sign_in.id)
    return web.json_response(
        {
            "key": await keys.public_key(database),
            "subscribed": shows_details is not None,
            "show_details": bool(shows_details),
        }
    )


@ROUTES.put("/api/push")
async def _subscribe(request: web.Request) -> web.Response:
    services, sign_in = request.app[SERVICES], await signed_in(request)
    choice = await body_of(request, _Choice)
    given = choice.subscription
    if not hosts.is_allowed(given.endpoint, services.settings):
        detail = "The endpoint is on no known push service, nor one in MITRA_WEB_PUSH_HOSTS."
        raise http_error(web.HTTPBadRequest, "unknown_push_service", detail)
    await allowances.count_change(request, sign_in.user)
    chosen = Subscription(given.endpoint, given.keys.p256dh, given.keys.auth, choice.show_details)
    async with services.database.write(of_user(sign_in.user)) as tx:
        await push_subscriptions.subscribe(tx, sign_in.id, chosen)
    return web.Response(status=204)


@ROUTES.delete("/api/push")
async def _unsubscribe(request: web.Request) -> web.Response:
    database, sign_in = request.app[SERVICES].database, await signed_in(request)
    if await push_subscriptions.shows_details(database, sign_in.id) is not None:
        async with database.write(of_user(sign_in.user)) as tx:
            await push_subscriptions.unsubscribe(tx, sign_in.id)
    return web.Response(status=204)
