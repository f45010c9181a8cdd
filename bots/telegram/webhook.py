"""Updates that Telegram posts to us. Any answer but 200 makes it post the update again."""

import asyncio
import hmac
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

import structlog
import telegram
from aiohttp import web
from telegram import error as errors

from bots.telegram.incoming import WANTED_UPDATES
from config.problems import OperatorError

log = structlog.get_logger()

WEBHOOK_PATH = "/telegram/webhook"
_SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"

Store: TypeAlias = Callable[[Sequence[telegram.Update]], Awaitable[None]]


class Webhook:
    """Registers the bot's webhook with Telegram, and receives updates on it."""

    def __init__(self, bot: telegram.Bot, url: str, secret: str, http: web.Application) -> None:
        self._bot = bot
        self._url = url
        self._secret = secret
        self._store: Store | None = None
        http.router.add_post(WEBHOOK_PATH, self._receive)

    async def listen(self, store: Store, *, registers: bool = True) -> None:
        self._store = store  # first, since Telegram may post before it has answered
        try:
            if registers:
                await self._register()
                log.info("Telegram's webhook is set")
            await asyncio.Event().wait()
        finally:
            self._store = None

    async def _register(self) -> None:
        try:
            await self._bot.set_webhook(
                self._url,
                secret_token=self._secret,
                allowed_updates=WANTED_UPDATES,
                drop_pending_updates=False,
            )
        except errors.BadRequest as error:
            if "temporary" in error.message.casefold():  # as when it cannot resolve the host
                raise
            refusal = f"Telegram refused MITRA_TELEGRAM_WEBHOOK_URL: {error.message}"
            raise OperatorError(refusal) from error

    async def _receive(self, request: web.Request) -> web.Response:
        given = request.headers.get(_SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(given, self._secret.encode()):
            raise web.HTTPForbidden
        try:
            update = telegram.Update.de_json(await request.json(), self._bot)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise web.HTTPBadRequest(text="That is not an update.") from error
        if self._store is None:
            raise web.HTTPServiceUnavailable
        try:
            await self._store([update])
        except Exception as error:
            log.warning("an update could not be stored, and will come again", reason=repr(error))
            raise web.HTTPServiceUnavailable from error
        return web.Response()
