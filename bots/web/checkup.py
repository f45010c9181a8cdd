"""The web chat's part of `doctor`."""

import aiohttp

from bots.checkup.findings import Finding, Findings, failure, note, ok, warning
from bots.web.settings import WebSettings, is_loopback
from config.settings import Settings

_SECONDS = 15
_PROXY = "docs/hosting-the-web-chat.md shows how to put HTTPS in front of it."


async def check_web(settings: Settings, *, running: bool) -> Findings:
    own = WebSettings.of(settings)
    if not own.web_url:
        yield note(
            "MITRA_WEB_URL is not set, so `run` serves no page. "
            "`nepse-mitra web` serves it on this machine."
        )
        return
    if running:
        yield await check_the_page(own.web_url)
    else:
        yield note(f"The page will be at {own.web_url}. It can be checked while the bot runs.")
    is_behind_a_proxy = own.web_url.startswith("https:")
    if (
        is_behind_a_proxy
        and not own.web_proxies
        and (settings.access == "open" or settings.smtp_host)
    ):
        yield warning(
            "All visitors seem to come from your proxy, so they share one address's limits on "
            "new accounts and mailed codes.",
            "Set MITRA_WEB_PROXIES to the proxy's address, such as 127.0.0.1.",
        )
    if not is_loopback(settings.http_host):
        yield note(
            f"MITRA_HTTP_HOST is {settings.http_host}. Let only your proxy reach port "
            f"{settings.http_port}, which speaks plain HTTP."
        )
    if not settings.smtp_host:
        yield note("Without e-mail, whoever loses their only device needs a new link from you.")
    if not own.web_metrics_token:
        yield note("/metrics is off while the page is served. MITRA_WEB_METRICS_TOKEN opens it.")


async def check_the_page(site: str) -> Finding:
    """Asks as a browser does, through whatever is in front of the bot. Nobody is signed out."""
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_SECONDS)) as session,
            session.post(
                f"{site}/api/sign-out", headers={"Origin": site}, allow_redirects=False
            ) as response,
        ):
            status, headers = response.status, response.headers
    except (aiohttp.ClientError, TimeoutError) as error:
        return failure(f"{site} cannot be reached: {error or type(error).__name__}", _PROXY)
    if status == 403:
        return failure(
            f"{site} refuses its own page's requests.",
            "Restart the bot if MITRA_WEB_URL has changed, and have the proxy pass Origin on.",
        )
    if status != 204:
        return failure(f"{site} answers {status}, and not as the web chat does.", _PROXY)
    if "Content-Security-Policy" not in headers:
        return warning(f"{site} drops the content policy.", "Have the proxy pass all headers on.")
    return ok(f"The web chat answers at {site}.")
