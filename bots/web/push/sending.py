"""Sends the pushes that are due. The notice is in the chat already, so a failure loses nothing."""

import asyncio
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import NoReturn
from zoneinfo import ZoneInfo

import aiohttp
import structlog

from bots.web.push import hosts, keys
from bots.web.push.posting import Answer, post
from bots.web.push.wording import payload_of
from messaging.cancellation import cancel_and_wait
from store.faults import log_failure
from store.scopes import of_user
from store.unit_of_work import Step
from tools.context import Services
from users import preferences
from users.preferences import Preferences
from users.web import push_subscriptions, sign_ins
from users.web.push_subscriptions import DuePush

log = structlog.get_logger()

POLL_SECONDS = 1.0
REQUEST_SECONDS = 15.0
MOST_FAILURES = 8
AT_ONCE_FOR_A_SERVICE = 16
_AT_ONCE = 128
_FIRST_RETRY = timedelta(seconds=15)
_LONGEST_LIFE = timedelta(hours=12)
_SUBSCRIPTION_GONE = (404, 410)


class PushSender:
    """Each push service has places of its own, so one that is slow holds up no other."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._sending: dict[asyncio.Task[None], DuePush] = {}
        self._one_ended = asyncio.Event()

    async def run(self) -> NoReturn:
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=_AT_ONCE),
            timeout=aiohttp.ClientTimeout(REQUEST_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        ) as session:
            try:
                while True:
                    await self._start_those_due(session)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(POLL_SECONDS):
                            await self._one_ended.wait()
            finally:
                await cancel_and_wait(list(self._sending))

    async def _start_those_due(self, session: aiohttp.ClientSession) -> None:
        self._one_ended.clear()
        self._sending = {task: push for task, push in self._sending.items() if not task.done()}
        busy = [push.sign_in_id for push in self._sending.values()]
        taken = Counter(map(_origin_of, self._sending.values()))
        full = [origin for origin, count in taken.items() if count >= AT_ONCE_FOR_A_SERVICE]
        database, now = self._services.database, self._services.clock()
        try:
            due = await push_subscriptions.due(database, now, busy, full)
        except Exception as error:
            log_failure("the pushes that are due could not be read", error)
            return
        for push in due:
            if taken[_origin_of(push)] < AT_ONCE_FOR_A_SERVICE and len(self._sending) < _AT_ONCE:
                taken[_origin_of(push)] += 1
                self._sending[asyncio.create_task(self._deliver(session, push))] = push

    async def _deliver(self, session: aiohttp.ClientSession, push: DuePush) -> None:
        try:
            record = await self._attempt(session, push)
        except Exception as error:
            log_failure("a push could not be written", error)
            record = self._after_a_failure(push)
        try:
            async with self._services.database.write(of_user(push.user)) as tx:
                await record(tx)
        except Exception as error:
            log_failure("a push could not be recorded", error)
            await asyncio.sleep(_FIRST_RETRY.total_seconds())  # it is still due, and would repeat
        self._one_ended.set()

    async def _attempt(self, session: aiohttp.ClientSession, push: DuePush) -> Step:
        """Sends the push if it may be sent now, and returns what to store of that."""
        services = self._services
        database, settings, now = services.database, services.settings, services.clock()
        if not hosts.is_allowed(push.subscription.endpoint, settings):  # it is no longer listed
            return partial(push_subscriptions.drop, push=push)
        async with database.read() as connection:
            chosen = await preferences.read(connection, push.user)
        is_signed_in = await sign_ins.live(database, settings, [push.sign_in_id], now)
        if chosen.is_muted(now) or not is_signed_in:
            return partial(push_subscriptions.settle, push=push)
        if (at := chosen.first_chance(now)) > now:
            return partial(push_subscriptions.postpone, push=push, until=at, failures=push.failures)

        key, payload = await keys.private_key(database), await payload_of(services, push)
        life = _life_of_a_push(chosen, now)
        try:
            answer = await post(session, settings, key, push.subscription, payload, life)
        except (aiohttp.ClientError, TimeoutError) as error:
            # Only its kind is logged, since its words may hold the endpoint, which is a secret.
            log.warning("a push failed", service=_origin_of(push), reason=type(error).__name__)
            return self._after_a_failure(push)
        return self._after_an_answer(push, answer)

    def _after_an_answer(self, push: DuePush, answer: Answer) -> Step:
        if answer.status in _SUBSCRIPTION_GONE:
            return partial(push_subscriptions.drop, push=push)
        if answer.status >= 300:
            log.warning("a push was refused", service=_origin_of(push), status=answer.status)
        if answer.status == 429 or answer.status >= 500:
            return self._after_a_failure(push, answer.retry_after)
        return partial(push_subscriptions.settle, push=push)

    def _after_a_failure(self, push: DuePush, at_least: timedelta = timedelta(0)) -> Step:
        failures = push.failures + 1
        if failures >= MOST_FAILURES:
            return partial(push_subscriptions.settle, push=push)
        until = self._services.clock() + max(_FIRST_RETRY * 2**push.failures, at_least)
        return partial(push_subscriptions.postpone, push=push, until=until, failures=failures)


def _origin_of(push: DuePush) -> str:
    return hosts.origin_of(push.subscription.endpoint)


def _life_of_a_push(chosen: Preferences, now: datetime) -> timedelta:
    """How long its service may hold it for a phone that is off: not into the quiet hours."""
    if not chosen.quiet_hours:
        return _LONGEST_LIFE
    local = now.astimezone(ZoneInfo(chosen.zone))
    begin = datetime.combine(local.date(), chosen.quiet_hours[0], local.tzinfo)
    return min((begin - local) % timedelta(days=1), _LONGEST_LIFE)
