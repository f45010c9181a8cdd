"""The routes that read a chat. Each looks only among the signed-in user's own rows."""

from urllib.parse import quote

from aiohttp import web

from bots.web.chat import errors, shapes, transcript
from bots.web.chat.incoming import MAX_FILES, MAX_NUMBER, number_in, upload_bytes
from bots.web.chat.suggestions import suggestions
from bots.web.signin.cookies import signed_in
from messaging.replies import File
from messaging.words import LANGUAGES, Words
from store import scopes
from tools.context import Services
from tools.results import Json
from users import people

_ANY_BYTES = "application/octet-stream"


class Reading:
    """Serves the chat as it stands, its earlier pages, its files and the suggestions."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._database = services.database

    async def chat(self, request: web.Request) -> web.Response:
        user, settings = (await signed_in(request)).user, self._services.settings
        # Read first, so that the stream repeats rather than misses what changes meanwhile.
        sequence = await transcript.sequence_of(self._database, user)
        if sequence is None:
            async with self._database.write(scopes.of_user(user)) as tx:
                await transcript.start(tx, user)
        limits = {
            "message_characters": settings.limits.message_characters,
            "file_bytes": settings.limits.file_bytes,
            "files": MAX_FILES,
            "upload_bytes": upload_bytes(settings.limits),
        }
        return _json(
            {
                "sequence": sequence or 0,
                **await self._page(user, before=MAX_NUMBER),
                "home": [*map(shapes.message, await transcript.home(self._database, user))],
                **shapes.language(await people.find(self._database, user)),
                "demo": settings.market == "demo",
                "limits": limits,
            }
        )

    async def earlier(self, request: web.Request) -> web.Response:
        user = (await signed_in(request)).user
        return _json(await self._page(user, number_in(request.query.get("before", ""), "before")))

    async def file(self, request: web.Request) -> web.Response:
        user, number = (await signed_in(request)).user, number_in(request.match_info["id"], "id")
        found = await transcript.file_of(self._database, user, number)
        if found is None:
            raise errors.not_found("file")
        return _download(File(name=found[0], content=found[1]))

    async def suggestions(self, request: web.Request) -> web.Response:
        await signed_in(request)
        asked = request.query.get("language", "en")
        for language in LANGUAGES:
            if language == asked:
                return _json(suggestions(self._services, Words(language)))
        raise errors.bad_request(f"`language` must be one of {', '.join(LANGUAGES)}.")

    async def _page(self, user: str, before: int) -> Json:
        messages, has_earlier = await transcript.before(self._database, user, before)
        return {"messages": [*map(shapes.message, messages)], "has_earlier": has_earlier}


def _json(value: Json) -> web.Response:
    response = web.json_response(value, dumps=shapes.encoded, headers={"Cache-Control": "no-store"})
    response.enable_compression()
    return response


def _download(file: File) -> web.Response:
    """Only a chart is shown in place. It is not cached, since the next user's has its address."""
    place, kind = ("inline", "image/png") if file.is_picture else ("attachment", _ANY_BYTES)
    headers = {
        "Content-Disposition": f"{place}; filename*=UTF-8''{quote(file.name, safe='')}",
        "Cache-Control": "no-store",
    }
    return web.Response(body=file.content, content_type=kind, headers=headers)
