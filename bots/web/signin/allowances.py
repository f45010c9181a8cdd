"""How many accounts, mailed codes and links may be asked for."""

from collections.abc import Sequence

from aiohttp import web

from bots.http_server import SERVICES
from bots.web.settings import WebSettings
from bots.web.signin import errors
from bots.web.signin.requests import client_network
from tools.runtime import limits
from tools.runtime.limits import DAY, HOUR, MINUTE, Window

_CODES_FOR_A_NETWORK = 20
_CODES_FOR_A_MAILBOX = 5
_GUESSES_FOR_A_NETWORK = 30
_CHANGES_FOR_A_USER = 30


async def count_new_account(request: web.Request) -> None:
    own = WebSettings.of(request.app[SERVICES].settings)
    network = client_network(request)
    await _count(
        request,
        Window("new_accounts_per_address", network, own.web_new_accounts_per_address, DAY),
        Window("new_accounts_per_day", "", own.web_new_accounts_per_day, DAY),
    )


async def count_mailed_code(request: web.Request, address: str) -> None:
    """An unknown address is counted too, or the limit would tell which are known."""
    await _count(
        request,
        Window("sign_in_codes_per_network", client_network(request), _CODES_FOR_A_NETWORK, HOUR),
        Window("sign_in_codes_per_mailbox", address.lower(), _CODES_FOR_A_MAILBOX, DAY),
    )


async def count_guess(request: web.Request) -> None:
    network = client_network(request)
    await _count(request, Window("sign_in_guesses", network, _GUESSES_FOR_A_NETWORK, MINUTE))


async def count_change(request: web.Request, user: str) -> None:
    """A link, an invitation or a push subscription."""
    await _count(request, Window("device_changes", user, _CHANGES_FOR_A_USER, MINUTE))


async def _count(request: web.Request, *windows: Window) -> None:
    services = request.app[SERVICES]
    now = services.clock()
    await _refuse_if_full(request, windows)  # by reading, so that a flood holds up no writer
    try:
        await limits.take_from_each(services.database, windows, now)
    except limits.RateReached as reached:  # others took the last places meanwhile
        await _refuse_if_full(request, windows)
        raise errors.too_many(windows[0].name, windows[0].span) from reached


async def _refuse_if_full(request: web.Request, windows: Sequence[Window]) -> None:
    services = request.app[SERVICES]
    database, now = services.database, services.clock()
    async with database.read() as connection:
        for window in windows:
            if lifts_at := await limits.full_until(database, connection, window, now):
                raise errors.too_many(window.name, lifts_at - now)
