"""Which messages change the language of the replies."""

import json

import pytest

from agent.parsing.language import detect_language
from messaging.events import Attachment
from messaging.words import LANGUAGES
from tests.shared import shared


@pytest.mark.parametrize(
    "text",
    [
        "what is the price of नबिल",
        "show NABIL मूल्य",
        "नबिल dividend history chart",
        "bought 40 kitta NABIL",
        "10 kitta",
        "NABIL latest dividend history dai",
        "/portfolio आमा",
        "/report आमा",
        "/bought 10 NABIL 600 account मेरो घर",
        "/bought 10 NABIL 600 आमाको खाता",
        "portfolio account आमा",
        "portfolio account mero",
        "show account मेरो सानो घर",
    ],
)
async def test_one_word_or_an_accounts_name_leaves_it_in_english(program, text):
    program.options["anthropic_api_key"] = None
    async with program.terminal() as session:
        assert (await session.say(text)).words.language == "en"


async def test_so_does_an_account_in_a_files_caption(program, tmp_path):
    (path := tmp_path / "shares.csv").write_text("a,b\n")
    file = Attachment(reference=str(path), name=path.name, size=1)
    async with program.terminal() as session:
        assert (await session.say("account मेरो घर", (file,))).words.language == "en"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("नमस्ते", "ne"),
        ("NABIL price कति", "ne"),
        ("खाता कसरी खोल्ने", "ne"),
        ("namaste", "ne-Latn"),
        ("NABIL dividend history dekhau", "ne-Latn"),
        ("demat account kasari kholne", "ne-Latn"),
        ("mero account dekhau", "ne-Latn"),
    ],
)
async def test_a_short_nepali_message_still_changes_it(program, text, language):
    program.options["anthropic_api_key"] = None
    async with program.terminal() as session:
        assert (await session.say(text)).words.language == language


@pytest.mark.parametrize(
    "line",
    [
        "/bought 10 ADBL 430 २०८०-०४-१५",
        "/sold १० ADBL at ४३०",
        "/bought 10 ADBL at 430 on ५ भदौ २०८०",
        "/price MERO ५",
    ],
)
async def test_a_commands_latin_words_never_take_a_user_out_of_nepali(program, line):
    program.options["anthropic_api_key"] = None
    async with program.terminal() as session:
        turns = [await session.say(text) for text in ("नमस्ते", line, "/help")]

    assert [turn.words.language for turn in turns] == ["ne"] * 3


@pytest.mark.parametrize("name", ["everyday.jsonl", "messages.jsonl"])
def test_no_labelled_message_is_taken_for_another_language(name):
    rows = [json.loads(line) for line in shared(name).read_text(encoding="utf-8").splitlines()]
    known = [(row, detect_language(row["text"])) for row in rows if row["lang"] in LANGUAGES]

    assert [row["text"] for row, found in known if found not in (row["lang"], None)] == []
    assert sum(found is not None for _, found in known) > 0.8 * len(known)
