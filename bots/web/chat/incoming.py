"""Reads what a browser posts, within the limits."""

import asyncio
import json
import secrets
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from aiohttp import BodyPartReader, StreamReader, web
from aiohttp.http_exceptions import HttpProcessingError
from pydantic import BaseModel, Field, ValidationError

from bots.web.chat import errors
from config.limits import Limits
from messaging.events import Attachment, AttachmentKind
from messaging.replies import MAX_ACTION_BYTES

MAX_FILES = 10
MAX_NUMBER = 2**53
"""The largest whole number that JavaScript holds exactly."""
_MAX_NAME = 200
_MAX_JSON_BYTES = 1_000_000
_CHUNK_BYTES = 2**16
_BODY_SECONDS = 600
"""Enough for the largest upload on a slow line."""
_BROKEN_OFF = (ConnectionError, HttpProcessingError, web.RequestPayloadError)
_KINDS: dict[str, AttachmentKind] = {"image": "picture", "audio": "voice", "video": "other"}


class Keyed(BaseModel):
    """Anything that a browser posts. Posting it again with the same key counts once."""

    key: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{8,64}$")]


class PostedMessage(Keyed):
    """A message's text. Its files come beside it in a form."""

    text: str = ""


class PostedTap(Keyed):
    """A press of a button on the message with this number."""

    message: Annotated[int, Field(gt=0, le=MAX_NUMBER)]
    action: Annotated[str, Field(max_length=MAX_ACTION_BYTES)]


Posted = TypeVar("Posted", bound=Keyed)


@dataclass
class PostedFiles:
    """A message's files. One that is too large has no content, and the bot refuses it by name."""

    attachments: list[Attachment] = field(default_factory=list)
    contents: dict[str, bytes] = field(default_factory=dict)
    """By reference."""


def upload_bytes(limits: Limits) -> int:
    """The limit on all of a message's files together."""
    return 3 * limits.file_bytes


def number_in(text: str, name: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < len(str(MAX_NUMBER))):
        raise errors.bad_request(f"`{name}` must be a whole number.")
    return int(text)


async def read_json(request: web.Request, shape: type[Posted]) -> Posted:
    if request.content_type != "application/json":
        raise errors.bad_request("The body must be application/json.")
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            body = await _read_all(request.content)
        return _validated(shape, json.loads(body))
    except (ValueError, RecursionError, TimeoutError, *_BROKEN_OFF) as error:
        raise errors.bad_request("The body is not whole JSON.") from error


async def read_form(request: web.Request, limits: Limits) -> tuple[PostedMessage, PostedFiles]:
    most = upload_bytes(limits)
    if (request.content_length or 0) > most + _MAX_JSON_BYTES:
        raise errors.too_large(most)
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            fields, files = await _read_parts(request, limits)
    except (ValueError, RuntimeError, AssertionError, TimeoutError, *_BROKEN_OFF) as error:
        # aiohttp's parser reports a malformed form in all these ways.
        raise errors.bad_request("The body is not a whole multipart form.") from error
    return _validated(PostedMessage, fields), files


async def _read_parts(request: web.Request, limits: Limits) -> tuple[dict[str, str], PostedFiles]:
    fields: dict[str, str] = {}
    files, room = PostedFiles(), upload_bytes(limits)
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader):
            raise errors.bad_request("A form cannot hold another form.")
        if part.name in ("key", "text") and part.name not in fields:
            text = await _read_part(part, _MAX_JSON_BYTES, _MAX_JSON_BYTES)
            fields[part.name] = text.decode(errors="replace").replace("\r\n", "\n")
        elif part.name != "file":
            raise errors.bad_request("A form has one `key`, one `text` and any `file`s.")
        elif len(files.attachments) == MAX_FILES:
            raise errors.too_many_files(MAX_FILES)
        else:
            content = await _read_part(part, room, upload_bytes(limits))
            room -= len(content)
            attachment = _attachment(part, len(content))
            files.attachments.append(attachment)
            if attachment.size <= limits.file_bytes:
                files.contents[attachment.reference] = content
    return fields, files


def _attachment(part: BodyPartReader, size: int) -> Attachment:
    media = part.headers.get("Content-Type", "").partition("/")[0].casefold()
    return Attachment(
        reference=secrets.token_hex(16),
        name=(part.filename or "")[-_MAX_NAME:],  # the end has the suffix
        size=size,
        kind=_KINDS.get(media, "file"),
    )


async def _read_part(part: BodyPartReader, room: int, limit: int) -> bytes:
    content = bytearray()
    while not part.at_eof():
        content += await part.read_chunk(_CHUNK_BYTES)
        if len(content) > room:
            raise errors.too_large(limit)
    return bytes(content)


async def _read_all(stream: StreamReader) -> bytes:
    body = bytearray()
    async for chunk in stream.iter_any():
        body += chunk
        if len(body) > _MAX_JSON_BYTES:
            raise errors.too_large(_MAX_JSON_BYTES)
    return bytes(body)


def _validated(shape: type[Posted], fields: object) -> Posted:
    try:
        return shape.model_validate(fields, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "body"
        raise errors.bad_request(f"`{where}`: {first['msg']}.") from error
