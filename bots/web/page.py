"""Serves the page: its files, the font and its sentences. All of it is public."""

import asyncio
import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath
from string import Template

from aiohttp import hdrs, web

from messaging.words import LANGUAGES, catalogue

_SECTION = "web_page."
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".ttf": "font/ttf",
    ".webmanifest": "application/manifest+json",
}
_ALWAYS_CHECK = "no-cache"
_KEEP_A_MONTH = "public, max-age=2592000"
_KEEP_FOR_GOOD = "public, max-age=31536000, immutable"
_REFUSES_GZIP = re.compile(r"gzip ?; ?q=0(?:\.0{0,3})?(?![.\d])")


@dataclass(frozen=True)
class _File:
    content: bytes
    compressed: bytes
    content_type: str
    digest: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "_File":
        compressed = gzip.compress(content, mtime=0)
        return cls(content, compressed, _TYPES[PurePosixPath(name).suffix], _digest(content))


@dataclass(frozen=True)
class _Site:
    version: str
    """Changes with any of the static files. It is in their address, so browsers can keep them."""
    static: dict[str, _File]
    at_the_root: dict[str, _File]
    fonts: dict[str, _File]


_SITE = web.AppKey("site", _Site)


def add_page_routes(http: web.Application) -> None:
    http.on_startup.append(_load)
    http.add_routes(
        [
            web.get("/", _root_file),
            web.get("/{name:service-worker.js|manifest.webmanifest}", _root_file),
            web.get("/static/{version}/{name:.+}", _static_file),
            web.get("/fonts/{name}", _font),
        ]
    )


async def _load(http: web.Application) -> None:
    http[_SITE] = await asyncio.to_thread(_read_site)


async def _root_file(request: web.Request) -> web.Response:
    return _answer(request, request.app[_SITE].at_the_root, _ALWAYS_CHECK)


async def _static_file(request: web.Request) -> web.Response:
    """A tab opened before an upgrade asks for the old version, and gets this one's file."""
    site = request.app[_SITE]
    is_current = request.match_info["version"] == site.version
    return _answer(request, site.static, _KEEP_FOR_GOOD if is_current else _ALWAYS_CHECK)


async def _font(request: web.Request) -> web.Response:
    return _answer(request, request.app[_SITE].fonts, _KEEP_A_MONTH)


def _answer(request: web.Request, folder: dict[str, _File], caching: str) -> web.Response:
    file = folder.get(request.match_info.get("name", "index.html"))
    if file is None:
        raise web.HTTPNotFound
    headers: dict[str, str] = {
        hdrs.CACHE_CONTROL: caching,
        hdrs.ETAG: f'W/"{file.digest}"',  # weak, as it stands for both encodings
        hdrs.VARY: hdrs.ACCEPT_ENCODING,
    }
    if any(tag.value in (file.digest, "*") for tag in request.if_none_match or ()):
        return web.Response(status=304, headers=headers)
    headers[hdrs.CONTENT_TYPE] = file.content_type
    accepted = request.headers.get(hdrs.ACCEPT_ENCODING, "").lower()
    takes_gzip = "gzip" in accepted and not _REFUSES_GZIP.search(accepted)
    if takes_gzip and len(file.compressed) < len(file.content):
        return web.Response(body=file.compressed, headers=headers | {hdrs.CONTENT_ENCODING: "gzip"})
    return web.Response(body=file.content, headers=headers)


@cache
def _read_site() -> _Site:
    static = dict(_files_in(files("bots.web") / "static")) | dict(_sentences())
    version = _digest(b"".join(name.encode() + content for name, content in static.items()))
    folder = f"/static/{version}"
    root = {n: static.pop(n) for n in ("index.html", "manifest.webmanifest", "service-worker.js")}
    # Naming every module at once saves a slow line a round trip for each level of imports.
    preloads = (
        f'<link rel="modulepreload" href="{folder}/{n}">' for n in static if n[-3:] == ".js"
    )
    blanks = {"static": folder, "preloads": "\n".join(preloads)}
    for name in ("index.html", "manifest.webmanifest"):
        root[name] = Template(root[name].decode()).substitute(blanks).encode()
    static["offline.json"] = json.dumps([n for n in static if not n.endswith(".png")]).encode()
    fonts = dict(_files_in(files("config") / "fonts"))
    return _Site(version, _prepared(static), _prepared(root), _prepared(fonts))


def _files_in(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _files_in(entry, f"{prefix}{entry.name}/")
        elif PurePosixPath(entry.name).suffix in _TYPES:
            yield prefix + entry.name, entry.read_bytes()


def _sentences() -> Iterator[tuple[str, bytes]]:
    for language in LANGUAGES:
        ours = {
            key.removeprefix(_SECTION): text
            for key, text in catalogue(language).items()
            if key.startswith(_SECTION)
        }
        yield f"sentences/{language}.json", json.dumps(ours, ensure_ascii=False).encode()


def _prepared(contents: dict[str, bytes]) -> dict[str, _File]:
    return {name: _File.of(name, content) for name, content in contents.items()}


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:12]
