"""Searching the stored disclosures, and sending their files."""

import csv

import pytest

from market.companies import disclosure_search
from market.companies.disclosure_search import Search
from market.feeds.nepse_company import Disclosures
from market.values import Disclosure
from tests.shared import shared, shared_json

PDF = b"%PDF-1.4 made up"
PATH = "nabil_user/2026-08-20/AGM [final] #2 & 5% more+.pdf"


def notice(number, headline, *paths):
    files = [{"filePath": path} for path in paths]
    row = {"id": number, "newsHeadline": headline, "addedDate": "2026-08-20T10:00:00"}
    return row | {"applicationDocumentDetailsList": files}


@pytest.fixture(autouse=True)
def _notices(nepse):
    nepse.files = {PATH: PDF, "scan.exe": b"\xff\xd8\xff\xe0 made up"}
    nepse.news = [
        notice(1, "Annual General Meeting [NABIL]", PATH, "scan.exe"),
        notice(2, "लक इन अवधि समाप्त हुने सूचना [API]"),
        notice(3, "संचालक समिति पुनर्गठन [NABIL]"),
        notice(4, "Copyright of the plant's design [API]"),
        notice(5, "A.G.M. minutes [HBL]"),
    ]


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ("agm", {1, 5}),
        ("साधारण सभा", {1, 5}),
        ("NABIL agm", {1}),
        ("agm of nabil bank", {1}),
        ("lock-in", {2}),
        ("directors", {3}),
        ("NABIL samiti", {3}),
        ("design API", {4}),
        ('"plant"', {4}),
        ("rights", set()),
        ("NABIL", {1, 3}),
    ],
)
async def test_a_search_finds_either_script(program, nepse, asked, found):
    card = await program.say(f"/news {asked}")

    assert {row["id"] for row in nepse.news if row["newsHeadline"] in card} == found
    assert ("“" in card) == (asked != "NABIL")


async def test_a_search_reads_on_past_its_first_batch(program, monkeypatch):
    monkeypatch.setattr(disclosure_search, "_READ_AT_ONCE", 2)

    assert (await program.call("get_announcements", kind="disclosures", words="agm"))["count"] == 2


@pytest.mark.parametrize(
    ("asked", "said"), [("nabl", "NABIL"), ('"%"', "no word"), ("agm " * 30, "up to 80")]
)
async def test_what_cannot_be_searched_for_is_explained(program, asked, said):
    assert said in await program.say(f"/news {asked}")


async def test_a_button_sends_the_file_and_offers_the_next(program):
    async with program.terminal() as session:
        [listing] = (await session.say("/news NABIL")).replies
        [first] = (await session.tap(listing.post.buttons[0].action)).replies
        [second] = (await session.tap(first.post.buttons[0].action)).replies

    assert "Annual General Meeting [NABIL] 📎1" in listing.post.body.text
    assert (first.post.file.name, first.post.file.content) == ("NABIL-2026-08-20-1.pdf", PDF)
    assert second.post.file.name == "NABIL-2026-08-20-2.jpg"


async def test_the_file_reaches_the_chat(bot):
    await bot.start()

    [sent] = await bot.command("attachment NABIL agm")

    assert sent.file == PDF


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (PDF.ljust(1000), None),
        (PDF.ljust(1001), "attachment_too_large"),
        (b"<html>Maintenance</html>", "attachment_not_a_document"),
        (None, "attachment_not_fetched"),
    ],
    ids=["at the limit", "over it", "a web page", "gone"],
)
async def test_only_a_document_within_the_limit_is_sent(program, nepse, content, status):
    program.limits["file_bytes"], nepse.files[PATH] = 1000, content

    result = await program.call("get_announcements", kind="disclosures", send_file="company 1/1")

    assert result.get("error") == status


@pytest.mark.parametrize("asked", ["company 1/3", "company 1/0", "company 2/1", "other/1", "API"])
async def test_only_a_stored_notices_file_is_fetched(program, nepse, asked):
    assert "no such notice" in await program.say(f"/attachment {asked}")
    assert not any("fetchFiles" in path for path in nepse.requests)


@pytest.mark.parametrize("asked", ["lock-in", "lockin", "Lock in period", "लक इन", "लकइनको"])
def test_every_recorded_lock_in_headline_is_found(asked):
    lines = shared("recorded/newer/lock_in_headlines.csv").read_text("utf-8").splitlines()
    headlines = [Disclosure("", None, None, row["headline"], "") for row in csv.DictReader(lines)]

    assert sum(map(Search(asked).matches, headlines)) == 15


def test_the_recorded_disclosures():
    company, exchange = (
        shared_json(f"recorded/closed/{name}.json") for name in ("disclosures", "exchange_messages")
    )
    news = Disclosures(companyNews=company, exchangeMessages=exchange).disclosures()

    def found(words):
        return set(filter(Search(words).matches, news))

    assert {one for one in news if "AGM" in one.headline} < found("agm") == found("एजीएम")
    assert {"RLFL", "HBL"} <= {one.symbol for one in found("rajinama")}
    assert {"SAHAS", "SMH"} <= {one.symbol for one in found("हकप्रद")}
    assert sum(len(one.files) for one in news) == 207 + 16
