import pytest

from tests.harness import ASHA
from tests.portfolio.exports import VALUES, as_csv


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_an_oversize_file_does_not_stop_those_sent_with_it(bot, chat):
    await bot.start()
    chat.files["F1"] = as_csv(VALUES)  # the other cannot be downloaded, and need not be
    files = [
        {"id": key, "name": name, "size": size, "url_private_download": f"{chat.url}/files/{key}"}
        for key, name, size in [("F0", "big.csv", 5_000_001), ("F1", "shares.csv", 500)]
    ]

    refusal, card = await bot.after(chat.say(ASHA, "", subtype="file_share", files=files))

    assert refusal.text.startswith("big.csv")
    assert "The limit is 50,00,000 bytes" in refusal.text
    assert "Import this file?" in card.text


async def test_a_file_with_a_long_cell_is_refused_once(bot, chat):
    await bot.start()
    content = b"Scrip,Current Balance\nNABIL," + b"T" * 100_000

    [refusal] = await bot.after(chat.upload(ASHA, "long.csv", content))

    assert "Line 2 has a cell of more than 1,000 characters" in refusal.text
