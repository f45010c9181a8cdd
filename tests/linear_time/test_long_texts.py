"""Long, repetitive text costs lines of Python in proportion to its length."""

from contextlib import AsyncExitStack, suppress
from datetime import date

import pytest

from agent.answer_check.check import without_objections
from agent.answer_check.reading import sentences
from agent.commands import COMMANDS
from agent.commands.invocation import Invocation
from agent.parsing.quick_questions import may_ask_for_a_price, read_question
from agent.turns import new_turn
from bots.slack.rendering import blocks
from messaging.events import Address, Conversation
from messaging.replies import Prose
from messaging.text.compose import compose, split
from portfolio.imports.exports import read_export
from portfolio.imports.sheets import Unreadable
from store.unit_of_work import UnitOfWork
from tests.agent.answer_check.conversation import NABIL, NAMES, check_of
from tests.agent.commands.test_commands_use_the_runner import IdleRunner, examples_of
from tests.linear_time.steps import grows_too_fast, shapes_from, slow_texts
from tools.context import Caller, Role
from tools.results import Refusal

TYPED = ["x", "1", "1,", "1 ", "NABIL ", "NABIL,", "bank 2 ", "नबिल ", "5% ", "2026-08-20 ", " "]
ANSWERED = [
    *("NABIL ", "Everest Bank ", "612.3 ", "Rs 7, ", "5% and ", "rose 4.7. ", "1,", "9", "- 3\n"),
    *("21 August ", "नबिलको भाउ ", "| 1 | 2 |\n", "Buy it. ", "10 kitta ", "Top:\n", "1-", "("),
]
MARKUP = [
    *("*a ", "**a** ", "_", "*", "`", "`a``", "~~a", "[", "![", "[a](", "[a](b) ", "](", "<", "\\"),
    *("> ", "- ", "- a\n", "1. ", "\n", "|a", "|-", "a|b\n", "# ", "2*", "a.co ", "📈", "    "),
]


async def test_a_quadratic_reader_would_be_caught():
    async def quadratic(text):
        return [word for word in text.split() if all(word >= other for other in text.split())]

    async def linear(text):
        return [word for word in text.split() if word.isdigit()]

    assert await grows_too_fast(quadratic, lambda n: "1 " * n)
    assert not await grows_too_fast(linear, lambda n: "1 " * n)


async def test_every_command(program, mail):
    slow = {}
    async with program.assistant() as assistant:
        services = assistant.services
        await services.exchange.board()
        conversation = Conversation(
            address=Address(platform="telegram", chat="7"), user="telegram:7"
        )
        for name, command in COMMANDS.items():

            async def run(argument, name=name, command=command):
                work = UnitOfWork(services.database, AsyncExitStack(), urgent=False)
                caller = Caller(
                    new_turn(assistant.services.settings, conversation, work, "en"), Role.ADMIN
                )
                with suppress(Refusal):
                    await command.run(Invocation(name, argument, caller, IdleRunner(), services))

            shapes = [("x", "1,", "")]
            if command.takes_argument:
                shapes += shapes_from(TYPED, 4, seed=name)
                shapes += [("", f"{example} ", "") for example in examples_of(name)]
            if found := await slow_texts(run, shapes):
                slow[name] = found

    assert slow == {}


async def test_names_and_quick_answers():
    async def read(text):
        return NAMES.find(text), read_question(text, NAMES), may_ask_for_a_price(text)

    assert await slow_texts(read, shapes_from(TYPED, 20)) == []


async def test_the_answer_check_on_a_long_answer(monkeypatch):
    async def read(text):
        return without_objections(text, check_of(NABIL).judge(text))

    # Sentences of every length cost too much to count, so the limit on one is made small.
    monkeypatch.setattr(sentences, "_LONGEST_SENTENCE", 40)

    assert await slow_texts(read, shapes_from(ANSWERED, 10)) == []


def test_a_very_long_sentence_is_read_in_parts_and_a_wrong_price_in_it_is_still_caught():
    text = "NABIL closed at Rs 612.30, " * 40 + "and NABIL closed at Rs 777.70."

    parts = sentences.sentences_in(text)

    assert "".join(text[part.start : part.end] for part in parts) == text
    assert len(parts) == 3
    assert len(check_of(NABIL).judge(text).objections) == 1


async def test_the_answer_check_on_a_long_question():
    async def read(text):
        return check_of(question=text).judge("NABIL would cost Rs 77,123, or 3.7% more.")

    assert await slow_texts(read, shapes_from(ANSWERED, 10)) == []


async def test_markdown():
    async def read(text):
        return [blocks(part) for part in split(compose(Prose(markdown=text), ["a.co"]))]

    def table(n):
        return "|a" * n + "\n" + "|-" * n + "\n" + "b\n" * n

    assert await slow_texts(read, shapes_from(MARKUP, 30)) == []
    assert not await grows_too_fast(read, table)


@pytest.mark.parametrize(
    "start",
    [
        "",
        "Scrip,Current Balance\n",
        "Scrip,Transaction Date,Credit Quantity,Debit Quantity\nNABIL,",
    ],
)
async def test_file_readers(start):
    async def read(text):
        with suppress(Unreadable):
            read_export((start + text).encode(), date(2026, 8, 21))

    pieces = [
        "T",
        "1",
        ",",
        "\n",
        '"',
        "NABIL,10\n",
        "Scrip,",
        "Scrip,Current Balance\n",
        "1.",
        ";",
    ]

    assert await slow_texts(read, shapes_from(pieces, 6)) == []
