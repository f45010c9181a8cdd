"""An answer as it is being written, and what is left of that afterwards."""

import asyncio

import pytest

from agent.answer_check.check import AnswerCheck
from messaging import drafts
from tests.fakes import slack, telegram
from tests.fakes.anthropic import Reply, calls, says
from tests.fakes.server import until
from tests.harness import ASHA, BIKASH, on

LOOKUP = calls("get_stock_price", symbol="Nabil Bank")
PRICE = "NABIL closed at Rs 612.30."


@pytest.fixture(autouse=True)
def _quick_redraws(monkeypatch):
    monkeypatch.setattr(drafts, "REDRAW_SECONDS", 0.01)


@pytest.fixture(params=[False, True], ids=["direct", "group"])
def group(request):
    return request.param


def pausing(text, at, **more):
    """A reply that stops once it has written some words, and the event that lets it go on."""
    resume = asyncio.Event()
    return says(text, pauses={at: resume}, **more), resume


async def shows(chat, words):
    return await until(lambda: next((s for s in chat.on_screen if words in s.text), None))


async def ask(bot, group, text="how did Nabil do, and why?", **more):
    await bot.start()
    await bot.chat.say(ASHA, text, group=group, **more)


async def what_is_left(bot):
    await until(bot.is_quiet)
    assert not getattr(bot.chat, "streams", None)
    assert bot.program.sql("SELECT tag FROM tagged_messages WHERE tag LIKE 'draft%'") == []
    return [shown.text for shown in bot.chat.on_screen]


async def test_a_turn_shows_life_then_its_lookup_then_each_sentence(bot, chat, model, group):
    thought, begun, went_on = asyncio.Event(), asyncio.Event(), asyncio.Event()
    text = f"{PRICE} That is a rise on the day, and it came late."
    model.will(
        Reply(calls=LOOKUP.calls, gate=thought), says(text, pauses={"": begun, "a rise": went_on})
    )

    await ask(bot, group)
    await shows(chat, "Thinking…")
    thought.set()
    await shows(chat, "Looking up NABIL…")
    begun.set()
    assert (await shows(chat, PRICE)).text == f"{PRICE}\n\nWriting…"
    went_on.set()

    [final] = await what_is_left(bot)
    assert final.startswith(f"{text}\n\nClose of 2026-08-21")
    if chat.name == "web":  # which has one way to draft
        return
    methods = {method for method, _ in chat.calls}
    assert {
        ("telegram", False): "sendMessageDraft",
        ("telegram", True): "editMessageText",
        ("slack", False): "chat.update",
        ("slack", True): "chat.appendStream",
    }[chat.name, group] in methods


async def test_text_is_held_from_the_first_unsupported_figure_on(bot, chat, model, group):
    wrong, go_on = pausing(f"{PRICE} It was Rs 777.70 before. Banks rose. And so on", "And so")
    right, finish = pausing("Let me put that again. It is at Rs 612.30 now.", "It is at")
    model.will(LOOKUP, wrong, right)

    await ask(bot, group)
    await shows(chat, PRICE)
    go_on.set()
    assert PRICE not in (await shows(chat, "put that again")).text
    finish.set()

    [final] = await what_is_left(bot)
    assert final.startswith(right.text)
    assert not [seen for seen in chat.ever_seen if "777" in seen.text or "Banks" in seen.text]


async def test_no_draft_has_a_live_link_or_a_ping(bot, chat, model, group):
    first, second = asyncio.Event(), asyncio.Event()
    text = (
        "See https://evil.example/a now, <!channel> @everyone <@U1>. [Click here. Or wait a while"
        "](https://evil.example/b) or `evil.com` & <tel:+> *now. The end of it, at last"
    )
    model.will(says(text, pauses={"Or wait": first, "The end": second}))

    await ask(bot, group)
    await shows(chat, "Click here.")
    first.set()
    await shows(chat, "& <tel:+> *now.")
    second.set()

    await what_is_left(bot)
    assert [seen.links for seen in chat.ever_seen if seen.links] == []
    assert not [seen for seen in chat.ever_seen if "@everyone" in seen.text or "<!" in seen.text]


async def test_the_progress_line_repeats_nothing_that_the_model_made_up(bot, chat, model):
    reply, finish = pausing("I found nothing.", "")
    model.will(calls("get_stock_price", symbol="BUY AT 999 evil.com"), reply)

    await ask(bot, group=True)

    assert (await shows(chat, "Looking")).text == "Looking it up…"
    finish.set()


async def test_a_stream_that_breaks_leaves_no_half_answer(bot, chat, model, group):
    text = "Banks lend money. And then they take it all back again"
    broken, go_on = pausing(text, "And then", breaks="drop")
    model.will(broken, says(text, breaks="drop"))

    await ask(bot, group)
    await shows(chat, "Banks lend money.")
    go_on.set()

    [final] = await what_is_left(bot)
    assert final.startswith("Sorry, I could not get an answer")


async def test_a_turn_cut_off_by_a_restart_ends_in_the_same_message(bot, chat, model, group):
    model.will(pausing("Banks lend money. And then they", "And then")[0], says("They lend."))
    await ask(bot, group)
    await shows(chat, "Banks lend money.")

    await bot.restart()

    assert await what_is_left(bot) == ["They lend."]


async def test_a_turn_that_is_set_aside_takes_its_draft_back(bot, model, monkeypatch):
    def fail(caller):
        raise RuntimeError("after the answer was written")

    monkeypatch.setattr("agent.routing.router.keep_log", fail)
    monkeypatch.setattr("messaging.queues.lanes.backoff", lambda failures: 0)
    model.brain = says("Banks lend money. They do.")

    await ask(bot, group=True)

    [final] = await what_is_left(bot)
    assert "set it aside" in final


async def test_deleting_ones_data_takes_a_draft_away(bot, chat, model):
    [card] = await bot.command("delete_my_data")
    model.will(pausing("Banks lend money. And then they", "And then")[0])
    await ask(bot, group=True)
    await shows(chat, "Banks lend money.")

    await bot.tap(card, "Approve")

    await until(lambda: chat.on_screen == [card])


async def test_a_long_answer_begins_where_its_draft_was(bot, model, group):
    text = "".join(f"{word} " * 400 + "ends.\n\n" for word in ("first", "second", "third"))
    model.will(says(text))

    await ask(bot, group)

    assert [part.split()[0] for part in await what_is_left(bot)] == ["first", "second", "third"]


async def test_a_file_cannot_be_edited_in_so_its_draft_is_deleted(bot, chat, model):
    model.will(calls("get_market_summary", heat_map=True), says(""))

    await ask(bot, group=True)

    await what_is_left(bot)
    [chart] = chat.on_screen
    assert chart.file


async def test_a_card_in_a_drafts_place_can_still_expire(bot, chat, model, clock):
    model.will(calls("record_trade", side="buy", symbol="NABIL", quantity=10, price=500), says(""))
    [card] = await bot.say("I bought ten", group=True)

    clock.advance(minutes=11)

    await until(lambda: "Expired" in card.text)
    assert chat.on_screen == [card]


async def test_an_answer_whose_draft_was_deleted_is_sent_anew(bot, chat, model):
    reply, finish = pausing("Banks lend money. They do.", "They")
    model.will(reply)
    await ask(bot, group=True)
    draft = await shows(chat, "Banks lend money.")

    chat.shown.remove(draft)
    finish.set()

    await until(bot.is_quiet)
    assert [(shown.text, shown.thread) for shown in chat.shown] == [(reply.text, draft.thread)]


async def test_told_to_slow_down_it_drops_the_drafts_and_keeps_the_answers(bot, chat, model):
    await bot.start()
    chat.faults["sendMessageDraft"] = [telegram.Declined(429, "Too Many Requests", retry_after=600)]
    chat.faults["chat.postMessage"] = [slack.Declined("ratelimited", 600)]
    model.brain = says("Banks lend money. They do.")

    await bot.say("what do banks do?")
    await bot.say("what do banks do?", BIKASH)

    assert [seen.text for seen in chat.ever_seen] == [model.brain.text] * 2


async def test_drafts_keep_the_flood_limits_and_the_order_of_answers(bot, program, chat, model):
    program.options["pace_sending"], chat.enforces_flood_limits = True, True
    reply, finish = pausing("Banks lend money. They do.", "They")
    model.will(reply)
    await bot.start()

    for line in ("/stop", "/new", "what do banks do?"):
        await chat.say(ASHA, line)
        await until(lambda: chat.idle)
    await shows(chat, "Banks lend money.")
    finish.set()

    assert [text.split()[0] for text in await what_is_left(bot)] == ["I", "Starting", "Banks"]


async def test_many_deltas_cost_one_check_and_one_draft(bot, chat, model, monkeypatch):
    monkeypatch.setattr(drafts, "REDRAW_SECONDS", 600)
    judged, judge = [], AnswerCheck.judge
    monkeypatch.setattr(AnswerCheck, "judge", lambda *given: judged.append(given) or judge(*given))
    model.will(Reply(calls=LOOKUP.calls, gate=(seen := asyncio.Event())), says(f"{PRICE} " * 40))

    await ask(bot, group=False)
    await shows(chat, "Thinking…")
    seen.set()
    await until(bot.is_quiet)

    assert (len(judged), len(chat.ever_seen)) == (1, 2)


async def test_a_draft_in_the_demo_says_that_it_is_made_up(bot, program, chat, model):
    program.options["market"] = "demo"
    model.will(pausing("Banks lend money. They do.", "They")[0])

    await ask(bot, group=False)

    assert "made up" in (await shows(chat, "Banks lend money.")).text


@on("telegram")
async def test_a_draft_that_would_fade_is_renewed_in_its_topic(bot, chat, model, monkeypatch):
    monkeypatch.setattr(drafts, "RENEW_SECONDS", 0.01)
    model.will(pausing("Never", "")[0])

    await ask(bot, group=False, message_thread_id=7, is_topic_message=True)

    await until(lambda: len(chat.ever_seen) >= 3)
    assert len({(seen.id, seen.text) for seen in chat.ever_seen}) == 1
    assert chat.ever_seen[0].thread == "7"


@on("telegram")
async def test_a_slow_command_shows_the_typing_sign(bot, chat, nepse):
    await bot.command("index")
    nepse.faults["/security/profile"] = stuck = asyncio.Event()
    chat.calls.clear()

    await chat.command(ASHA, "company NABIL")

    await until(lambda: "sendChatAction" in dict(chat.calls))
    stuck.set()


@on("slack")
@pytest.mark.parametrize(
    ("method", "code"),
    [("chat.startStream", "channel_type_not_supported"), ("chat.appendStream", "stopped_by_user")],
)
async def test_where_slack_will_not_stream_edits_take_over(bot, chat, model, method, code):
    chat.faults[method] = [slack.Declined(code)]
    reply, finish = pausing("Banks lend money. They do.", "They")
    model.will(reply)

    await ask(bot, group=True)
    await shows(chat, "Banks lend money.")
    finish.set()

    assert await what_is_left(bot) == [reply.text]


async def test_stop_ends_the_turn_and_those_waiting_behind_it(bot, chat, model, group):
    model.will(LOOKUP, pausing(f"{PRICE} And then it went on", "And then")[0])
    await ask(bot, group)
    draft = await shows(chat, PRICE)
    thread = {"thread_ts": draft.thread} if draft.thread else {}
    await ask(bot, group, "and another thing", **thread)
    await until(lambda: chat.idle)

    await chat.command(ASHA, "stop", group=group)

    assert await what_is_left(bot) == ["Stopped.", "Stopped."]
    model.will(says("Still here."))
    assert (await bot.say("are you there?", group=group, **thread))[0].text == "Still here."


async def test_nobody_can_stop_someone_elses_turn(bot, chat, model):
    reply, finish = pausing("Banks lend money. They do.", "They")
    model.will(reply)
    await ask(bot, group=True)
    await shows(chat, "Banks lend money.")

    await chat.command(BIKASH, "stop", group=True)
    await shows(chat, "not working on anything")
    finish.set()

    assert (await what_is_left(bot))[0] == reply.text
