"""The origin check and the security headers of the web chat's routes, and the lock on /metrics."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from bots.web.settings import WebSettings
from bots.web.signin import errors
from bots.web.site import origins_of, site_of
from config.settings import Settings
from users.web.tokens import hash_of

_API = "/api/"
_READS = (hdrs.METH_GET, hdrs.METH_HEAD)
_CONTENT_POLICY = (
    "default-src 'none'",
    *(
        f"{kind}-src 'self'"
        for kind in ("script", "style", "font", "connect", "manifest", "worker")
    ),
    "img-src 'self' blob: data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_CONTENT_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=(), payment=()",
    hdrs.CACHE_CONTROL: "no-store",
}
_ONLY_HTTPS = {"Strict-Transport-Security": "max-age=31536000"}


@contextmanager
def guarding_new_routes(http: web.Application, settings: Settings) -> Iterator[None]:
    """Guards the routes that are added within the block, and so not other platforms' webhooks."""
    others = set(http.router.routes())
    yield
    guard = _Guard(settings, frozenset(http.router.routes()) - others)
    http.middlewares.append(guard.check)
    http.on_response_prepare.append(guard.add_headers)  # a stream's leave before its handler ends


class _Guard:
    def __init__(self, settings: Settings, routes: frozenset[web.AbstractRoute]) -> None:
        self._routes = routes
        self._origins = origins_of(settings)
        self._headers = _HEADERS | (_ONLY_HTTPS if site_of(settings).startswith("https:") else {})
        self._metrics_token = WebSettings.of(settings).web_metrics_token

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        route = request.match_info.route
        path = route.resource.canonical if route.resource else ""
        if path == "/metrics" and not self._may_read_metrics(request):
            raise web.HTTPNotFound
        is_public = request.method in _READS and not path.startswith(_API)
        if route in self._routes and not is_public and not self._is_from_the_page(request):
            raise errors.wrong_origin()
        return await handler(request)

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        if request.match_info.route in self._routes:
            for name, value in self._headers.items():
                response.headers.setdefault(name, value)

    def _is_from_the_page(self, request: web.Request) -> bool:
        """A browser names the origin of every write, and of every read by another site's script."""
        if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            return False
        origin = request.headers.get(hdrs.ORIGIN)
        return request.method in _READS if origin is None else origin in self._origins

    def _may_read_metrics(self, request: web.Request) -> bool:
        """The caller's address proves nothing, since a proxy's requests come from this machine."""
        if self._metrics_token is None:
            return False
        expected = f"Bearer {self._metrics_token.get_secret_value()}"
        given = request.headers.get(hdrs.AUTHORIZATION, "")
        return secrets.compare_digest(hash_of(given), hash_of(expected))
