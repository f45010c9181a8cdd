"""Several files sent together, with one caption."""

import asyncio

import pytest

from agent.intake import albums
from tests.harness import ASHA, on
from tests.portfolio.exports import HISTORY, VALUES, WACC, as_csv
from tests.timing import NEVER

FILES = [as_csv(VALUES), as_csv(WACC), as_csv(HISTORY)]


async def send_album(chat, *captions, album="7", seconds_apart=0.0):
    for content, caption in zip(FILES, captions, strict=False):
        file_id = f"album{len(chat.files)}"
        chat.files[file_id] = content
        document = {"file_id": file_id, "file_unique_id": file_id, "file_name": "export.csv"}
        more = {"caption": caption} if caption else {}
        chat.push(message=chat.message(ASHA, None, document=document, media_group_id=album, **more))
        await asyncio.sleep(seconds_apart)


def accounts_on(cards):
    return [card.text.split("into the account “")[1].split("”")[0] for card in cards]


@on("telegram")
@pytest.mark.parametrize(
    ("captions", "accounts"),
    [
        (("account aama", "", ""), ["aama"] * 3),
        (("", "", "account aama"), ["aama"] * 3),
        (("my shares", "account aama", ""), ["aama"] * 3),
        (("account aama", "account buwa"), ["aama", "buwa"]),
        (("", ""), ["main"] * 2),
    ],
)
async def test_a_caption_applies_to_the_files_that_name_no_account(
    bot, chat, monkeypatch, captions, accounts
):
    monkeypatch.setattr(albums, "_WAIT_SECONDS", NEVER if any(captions) else 0.1)

    cards = await bot.after(send_album(chat, *captions, seconds_apart=0.1))

    assert accounts_on(cards) == accounts


@on("telegram")
async def test_an_albums_caption_outlives_a_restart_and_reaches_no_other_album(bot, chat):
    await bot.after(send_album(chat, "account aama"))
    await bot.restart()

    assert accounts_on(await bot.after(send_album(chat, ""))) == ["aama"]
    assert accounts_on(await bot.after(send_album(chat, "", album="8"))) == ["main"]


@on("slack")
async def test_a_slack_messages_text_applies_to_all_its_files_despite_a_bad_one(bot, chat):
    files = []
    for number, content in enumerate([FILES[0], b"rent,5", FILES[1]]):
        chat.files[f"F{number}"] = content
        link = {"url_private_download": f"{chat.url}/files/F{number}"}
        files.append({"id": f"F{number}", "name": f"{number}.csv", "size": len(content)} | link)

    refusal, *cards = await bot.say("account aama", subtype="file_share", files=files)

    assert "1.csv" in refusal.text
    assert accounts_on(cards) == ["aama"] * 2
