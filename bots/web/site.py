"""The address at which browsers open the page."""

from yarl import URL

from bots.web.settings import WebSettings, is_loopback
from config.settings import Settings


def site_of(settings: Settings) -> str:
    """The public address, or else the one that `nepse-mitra web` serves on this machine."""
    host = settings.http_host if is_loopback(settings.http_host) else "127.0.0.1"
    here = URL.build(scheme="http", host=host, port=settings.http_port)
    return WebSettings.of(settings).web_url or str(here)


def origins_of(settings: Settings) -> frozenset[str]:
    """What the page's own requests carry in `Origin`. This machine goes by three names."""
    site = site_of(settings)
    url = URL(site)
    hosts = ("localhost", "127.0.0.1", "::1") if is_loopback(url.host or "") else ()
    return frozenset([site, *(str(url.with_host(host)) for host in hosts)])
