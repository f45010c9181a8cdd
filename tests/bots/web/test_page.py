"""The page's files, as a browser is sent them."""

import gzip
import json
import re
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from bots.web.page import add_page_routes
from messaging.words import LANGUAGES, catalogue

STATIC = Path(__file__).parents[3] / "bots" / "web" / "static"
SOURCE = "\n".join(p.read_text("utf-8") for p in STATIC.rglob("*") if p.suffix in (".js", ".html"))
SENTENCES = {key.partition(".")[2] for key in catalogue("en") if key.startswith("web_page.")}


@pytest.fixture
async def client():
    http = web.Application()
    add_page_routes(http)
    async with TestClient(TestServer(http), auto_decompress=False) as opened:
        yield opened


async def read(client, path):
    response = await client.get(path, headers={"Accept-Encoding": "identity"})
    assert response.status == 200, path
    return await response.text()


async def folder_of(client):
    return re.search(r"/static/\w+/", await read(client, "/"))[0]


async def test_the_first_load_is_under_150_kb_before_the_font(client):
    """It counts every file that there is, in all three languages, with its headers."""
    folder = await folder_of(client)
    names = [*json.loads(await read(client, f"{folder}offline.json")), "offline.json"]
    names += [f"icons/{icon.name}" for icon in STATIC.glob("icons/*.png")]
    paths = ["/", "/manifest.webmanifest", "/service-worker.js", *(folder + n for n in names)]
    assert set(re.findall(r'(?:src|href)="(/[^"#]*)', await read(client, "/"))) <= set(paths)

    sent = 0
    for path in paths:
        response = await client.get(path, raise_for_status=True)
        sent += len(await response.read()) + len(repr(response.raw_headers))

    assert sent < 150_000


async def test_a_file_is_compressed_only_for_a_browser_that_takes_it(client):
    page = await read(client, "/")
    compressed = await client.get("/", headers={"Accept-Encoding": "br, gzip;q=0.5"})
    refused = await client.get("/", headers={"Accept-Encoding": "gzip;q=0"})

    assert gzip.decompress(await compressed.read()).decode() == page == await refused.text()
    assert compressed.headers["Vary"] == "Accept-Encoding"


@pytest.mark.parametrize("path", ["/", "/service-worker.js", "/fonts/Mukta-Regular.ttf"])
async def test_an_unchanged_file_is_not_sent_again(client, path):
    tag = (await client.head(path)).headers["ETag"]

    assert (await client.head(path, headers={"If-None-Match": tag})).status == 304
    assert (await client.head(path, headers={"If-None-Match": '"older"'})).status == 200


async def test_only_the_current_version_may_be_kept_for_good(client):
    paths = [f"{await folder_of(client)}app.js", "/static/older/app.js", "/"]

    caching = [(await client.head(path)).headers["Cache-Control"] for path in paths]

    assert caching == ["public, max-age=31536000, immutable", "no-cache", "no-cache"]


@pytest.mark.parametrize("path", ["/static/1/missing.js", "/static/1/..%2Fpage.py", "/fonts/x"])
async def test_nothing_else_is_served(client, path):
    assert (await client.get(path)).status == 404


@pytest.mark.parametrize("language", LANGUAGES)
async def test_the_page_gets_its_own_sentences_and_no_others(client, language):
    sentences = json.loads(await read(client, f"/static/1/sentences/{language}.json"))

    assert sentences.keys() == SENTENCES
    assert sentences["send"] == catalogue(language)["web_page.send"]


def test_the_page_says_only_sentences_that_exist_and_has_a_use_for_each():
    said = re.findall(r'(?:\bsay\(\s*|data-(?:say|label|placeholder)=)"(\w+)"', SOURCE)
    mentioned = set(re.findall(r'"(\w+)"', SOURCE))

    assert len(said) > 80
    assert set(said) <= SENTENCES
    assert {key for key in SENTENCES if not key.startswith("error_")} <= mentioned


def test_no_html_is_built_from_text_and_nothing_is_inline():
    builders = r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser|setHTML|srcdoc"
    inline = r'<style|<script(?![^>]* src=)| style="| on\w+="'

    assert re.findall(f"{builders}|{inline}", SOURCE) == []
