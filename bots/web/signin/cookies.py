"""The cookie that keeps a browser signed in."""

from aiohttp import web
from yarl import URL

from bots.http_server import SERVICES
from bots.web.signin import errors
from bots.web.site import site_of
from config.settings import Settings
from store.tables.web_sign_ins import SIGN_IN_IDLE_LIFE
from users.web import sign_ins
from users.web.sign_ins import SignIn

_EXPECTED_USER = "X-Mitra-User"
"""Whom the page believes to be signed in. Another tab may have signed someone else in since."""


def cookie_name(settings: Settings) -> str:
    """Browsers let no other subdomain set a `__Host-` cookie, and share cookies between ports."""
    site = URL(site_of(settings))
    return "__Host-mitra" if site.scheme == "https" else f"mitra-{site.port}"


def token_in(request: web.Request) -> str:
    return request.cookies.get(cookie_name(request.app[SERVICES].settings), "")


async def sign_in_of(request: web.Request) -> SignIn | None:
    services, token = request.app[SERVICES], token_in(request)
    if not token:
        return None
    return await sign_ins.find(services.database, services.settings, token, services.clock())


async def signed_in(request: web.Request) -> SignIn:
    """Raises the 401 if nobody is, or someone other than the page expects."""
    services, sign_in = request.app[SERVICES], await sign_in_of(request)
    if sign_in is None or not is_expected(request, sign_in):
        raise errors.signed_out()
    await sign_ins.note_use(services.database, sign_in, services.clock())
    return sign_in


def is_expected(request: web.Request, sign_in: SignIn) -> bool:
    return request.headers.get(_EXPECTED_USER, sign_in.user) == sign_in.user


def set_cookie(response: web.Response, settings: Settings, token: str) -> None:
    """An empty token removes the cookie."""
    response.set_cookie(
        cookie_name(settings),
        token,
        max_age=int(SIGN_IN_IDLE_LIFE.total_seconds()) if token else 0,
        httponly=True,
        samesite="Strict",
        secure=site_of(settings).startswith("https:"),  # only loopback may go without HTTPS
    )
