"""Server-sent events: what is new in a user's chat, from the last change that their page has.

A stream holds a database connection only while it reads, and writes to its browser in its own task,
so an idle or slow one costs the others nothing.
"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from aiohttp import web

from bots.web.chat import errors, shapes, transcript
from bots.web.chat.incoming import number_in
from bots.web.chat.wakeups import Listener, Progress, Wakeups
from bots.web.signin.cookies import signed_in
from tools.context import Services
from tools.results import Json
from users import people
from users.web import sign_ins

PING_SECONDS = 20
"""Under the time after which proxies and mobile networks close a silent connection."""
CHECK_SECONDS = 1
WRITE_SECONDS = 30
"""A browser that takes nothing for so long is dropped, and resumes when it can."""
_SIGN_INS_IN_A_QUERY = 500
_HEADERS = {
    "Content-Type": "text/event-stream; charset=utf-8",
    "Cache-Control": "no-store, no-transform",
    "X-Accel-Buffering": "no",  # or nginx holds events back
}


class Streams:
    """Opens streams, and ends those whose sign-in has ended."""

    def __init__(self, services: Services, wakeups: Wakeups) -> None:
        self._services = services
        self._wakeups = wakeups
        self._is_closing = False

    async def open(self, request: web.Request) -> web.StreamResponse:
        sign_in = await signed_in(request)
        if self._is_closing:  # nothing would end this one, and the server would wait for it
            raise errors.busy("The bot is stopping.")
        after = request.headers.get("Last-Event-ID") or request.query.get("after", "0")
        sequence, response = number_in(after, "after"), web.StreamResponse(headers=_HEADERS)
        with self._wakeups.listening(sign_in.user, sign_in.id) as listener:
            stream = _Stream(self._services, self._wakeups, listener, response, sequence)
            try:
                await response.prepare(request)
                await stream.run()
            except (ConnectionError, TimeoutError):
                if request.transport:
                    request.transport.abort()  # closing would wait for the unsent bytes
        return response

    async def end_the_signed_out(self) -> None:
        """A sign-in can end in another process, such as `users block`, which wakes nobody."""
        listeners = iter(self._wakeups.everyone())
        while batch := list(islice(listeners, _SIGN_INS_IN_A_QUERY)):
            valid = await _still_signed_in(self._services, batch)
            for listener in batch:
                if listener.sign_in not in valid:
                    listener.end("signed_out")

    async def close_all(self, _: web.Application) -> None:
        self._is_closing = True
        for listener in self._wakeups.everyone():
            listener.end("closed")


class _Stream:
    def __init__(
        self,
        services: Services,
        wakeups: Wakeups,
        listener: Listener,
        response: web.StreamResponse,
        sequence: int,
    ) -> None:
        self._services = services
        self._wakeups = wakeups
        self._listener = listener
        self._response = response
        self._sequence = sequence
        self._language: Json | None = None
        self._progress: Progress | None = None

    async def run(self) -> None:
        listener, at_first = self._listener, await self._stored_sequence()
        if self._sequence > at_first:  # a backup was restored
            listener.end("reset")
        while not listener.ending:
            await self._catch_up()
            if not await self._woken_within(PING_SECONDS):
                await self._write(_event("ping", {}))
        had_messages = max(self._sequence, at_first) > 0
        if listener.ending == "signed_out" and had_messages and not await self._stored_sequence():
            listener.ending = "deleted"
        if listener.ending != "closed":
            await self._write(_event("end", {"reason": listener.ending}))

    async def _catch_up(self) -> None:
        listener = self._listener
        listener.woken.clear()
        # Taken before the read, so that a draft never goes before its answer has come.
        progress = self._wakeups.progress(listener.user)
        toasts, listener.toasts = listener.toasts, []
        while listener.must_read and not listener.ending:
            await self._send_changes()
        if not listener.ending:
            await self._write("".join(self._passing_events(progress, toasts)))

    async def _send_changes(self) -> None:
        listener, database = self._listener, self._services.database
        listener.must_read = False
        changes = await transcript.changed_after(database, listener.user, self._sequence)
        language = shapes.language(await people.find(database, listener.user))
        # After the read, so that nothing stored since a sign-out can be among the changes.
        if not await _still_signed_in(self._services, [listener]):
            listener.end("signed_out")
            return
        events = [_event("message", shapes.message(each), each.sequence) for each in changes]
        if language != self._language:
            self._language = language
            events.append(_event("language", language))
        if changes:
            self._sequence = changes[-1].sequence
        listener.must_read |= len(changes) == transcript.PAGE
        await self._write("".join(events))

    def _passing_events(self, progress: Progress, toasts: list[tuple[str, str]]) -> Iterator[str]:
        if progress != self._progress:
            self._progress, draft = progress, progress.draft
            shown = {"body": shapes.runs(draft.text), "status": draft.status} if draft else None
            yield _event("progress", {"typing": progress.typing, "draft": shown})
        for key, text in toasts:
            yield _event("toast", {"key": key, "text": text})

    async def _stored_sequence(self) -> int:
        return await transcript.sequence_of(self._services.database, self._listener.user) or 0

    async def _woken_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._listener.woken.wait()
        return self._listener.woken.is_set()

    async def _write(self, events: str) -> None:
        if events:
            async with asyncio.timeout(WRITE_SECONDS):
                await self._response.write(events.encode())


async def _still_signed_in(services: Services, listeners: list[Listener]) -> set[str]:
    ids = {listener.sign_in for listener in listeners}
    return await sign_ins.live(services.database, services.settings, ids, services.clock())


def _event(name: str, data: Json, sequence: int | None = None) -> str:
    position = "" if sequence is None else f"id: {sequence}\n"
    return f"event: {name}\n{position}data: {shapes.encoded(data)}\n\n"
