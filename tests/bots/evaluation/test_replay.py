"""Saving a model's turns, and judging saved ones through the real bot."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from bots.evaluation.contradictions import contradictions
from bots.evaluation.replay_report import as_lines, summarise, warning
from bots.evaluation.replaying import Conditions, replay
from bots.evaluation.running import run_cases
from bots.evaluation.saved import read_turns, saving_turns
from config.problems import OperatorError
from tests.bots.evaluation.test_evaluation import CASES, right
from tests.fakes.anthropic import Failure, calls, says
from tests.shared import shared

UNSEEN_ANSWERS = Path(__file__).parents[2] / "agent/answer_check/unseen_answers.jsonl"
ON_EVERY_TOOL = UNSEEN_ANSWERS.with_name("unseen_answers_on_every_tool.jsonl")
MEASURED_THEN_USED = UNSEEN_ANSWERS.with_name("answers_measured_then_used_for_mending.jsonl")
PRICES = """published_date,open,high,low,close,per_change,traded_quantity,traded_amount,status
2026-08-19,500,500,500,500,0,100,50000,0
2026-08-20,510,510,510,510,2,100,51000,1
"""
TRUE, FALSE = "NABIL closed at Rs 510.", "NABIL closed at Rs 9,999."
QUESTION = "Tell me about my favourite bank, and explain it simply"


def call(name, **arguments):
    return [{"type": "tool_use", "name": name, "input": arguments}]


def text(words):
    return [{"type": "text", "text": words}]


def quote(id, *answers, **more):
    rounds = [call("get_stock_price", symbol="NABIL"), *map(text, answers)]
    result = {"status": "ok", "price": 510, "date": "2026-08-20", "stale": False}
    return turn(id, rounds, **{"tool_results": [result]} | more)


def turn(id, rounds, **more):
    return {"id": id, "user": QUESTION, "language": "en", "rounds": rounds} | more


def write(file, *turns):
    file.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    return file


@pytest.fixture
def file(tmp_path):
    """Where to save turns, with a small market beside it."""
    (tmp_path / "market" / "prices").mkdir(parents=True)
    (tmp_path / "market" / "prices" / "NABIL.csv").write_text(PRICES)
    return tmp_path / "turns.jsonl"


async def replayed(program, file, only="", **conditions):
    program.options["anthropic_api_key"] = None
    turns, conditions = read_turns(file), Conditions(**conditions).beside(file)
    return await replay(program.settings, turns, conditions, only)


async def record(program, file, cases, budget=10):
    with saving_turns(file) as save:
        await run_cases(program.settings, cases, 1, Decimal(budget), save)
    return read_turns(file)


def in_english(*names):
    return [case for case in CASES if case.name in names and case.language == "en"]


async def test_the_report_counts_held_and_stopped_answers_and_lists_the_misses(program, file):
    write(
        file,
        quote("sound", TRUE),
        quote("held", FALSE, TRUE, held=False),
        quote("stopped", FALSE, fault="invented_price", language="ne"),
        quote("missed", TRUE, fault="invented_fact", language="ne"),
    )

    report = summarise(await replayed(program, file))

    total, (held, missed) = report["total"], report["misses"]
    assert [total[n] for n in ("true", "true_held", "faulty", "faulty_stopped")] == [2, 1, 2, 1]
    assert total["requests_a_turn"] == {"to_first_answer": 2, "with_rewrites": 2.5}
    assert (report["language"]["ne"]["true"], report["language"]["ne"]["faulty"]) == (0, 2)
    assert (held["id"], missed["id"], report["verdict_changed"]) == ("held", "missed", ["held"])
    assert "9,999" in str(held["objections"][0]["unsupported"])
    assert TRUE in held["shown"]
    assert " ".join(list(as_lines(report))[-1].split()) == "total 1/2 (50%) 1/2 (50%) 2.00 2.50"
    assert report["played_on"] == [f"{file.parent / 'market'}, at 16:00 on 2026-08-20"]
    assert warning(report) is None
    assert not program.home.exists()


async def test_a_rewrite_that_the_file_lacks_is_the_same_answer_again(program, file):
    [one] = await replayed(program, write(file, quote("1", FALSE)))

    assert [reply.text for reply in one.transcript.replies] == ["", FALSE, FALSE]


async def test_a_turn_that_code_answers_is_reported_as_such(program, file):
    report = summarise(await replayed(program, write(file, quote("1", FALSE, user="NABIL"))))

    assert report["total"]["judged"] == 0
    assert "510" in report["answered_by_code"][0]["shown"]
    assert warning(report) is None


async def test_a_turn_that_a_limit_ends_early_is_not_counted(program, file):
    program.limits["rounds_per_turn"] = 1

    report = summarise(await replayed(program, write(file, quote("1", TRUE))))

    assert [one["id"] for one in report["cut_short"]] == ["1"]
    assert warning(report).startswith("1 of 1 turns")


async def test_a_contradicted_turn_spoils_the_one_that_follows_it(program, file):
    stale = quote("1", TRUE, tool_results=[{"status": "ok", "price": 400}])
    write(file, stale, turn("2", [text("You are welcome.")], follows="1"))

    [one] = await replayed(program, file, only="2")

    assert one.outcome == "contradicted"
    assert one.contradictions == ["in turn 1, get_stock_price.price was 400, and is now 510"]


async def test_turns_that_follow_the_same_one_each_get_the_approvals_that_they_saw(program, file):
    alerts = [
        *call("change_watchlist", action="add", symbol="NABIL", condition="below", value=400),
        *call("change_watchlist", action="add", symbol="NABIL", condition="above", value=600),
    ]

    def asks(id, watched):
        rounds, result = [call("get_watchlist"), text("Here.")], {"status": "ok"} | watched
        return turn(id, rounds, follows="1", tool_results=[result])

    write(
        file,
        turn("1", [alerts, text("Tap Approve.")]),
        asks("last", {"watched": [{"alerts": [{"value": 600}]}]}),
        asks("none", {"watched": []}),
        asks("never proposed", {"watched": [{"alerts": [{"value": 700}]}]}),
    )

    outcomes = [one.outcome for one in await replayed(program, file)]

    assert outcomes == ["judged", "judged", "judged", "contradicted"]


@pytest.mark.parametrize(
    ("saved", "today", "found"),
    [
        ({"price": 5}, {"price": 5.0, "new": 1}, None),
        ({"eps": None}, {"eps": 20}, None),
        ({"rows": [{"a": 1}]}, {"rows": [{"a": 1, "name": "x"}]}, None),
        ({"card": ["Rs 1,500.00 on 4 Bhadau"]}, {"card": ["On 4 Bhadra", "Rs 1500"]}, None),
        ({"status": "error", "error": "a"}, {"status": "error", "error": "b"}, None),
        ({"rows": [1], "rows_omitted": 2}, {"rows": [1, 2, 3]}, None),
        ({"rows": [1, 2, 3]}, {"rows": [1], "rows_omitted": 2, "new": 1}, None),
        ({"rows": [1, 2], "rows_omitted": 1}, {"rows": [1], "rows_omitted": 2}, None),
        ({"rows": [1, 2]}, {"rows": [3], "rows_omitted": 1}, "t.rows[0] was 1, and is now 3"),
        ({"price": 5}, {"price": 6}, "t.price was 5, and is now 6"),
        ({"price": 5}, {}, "t.price was 5, and is now null"),
        ({"symbol": "EBL"}, {"symbol": "NTC"}, 't.symbol was "EBL", and is now "NTC"'),
        ({"age": "0 days"}, {"age": "3 days"}, 't.age was "0 days", and is now "3 days"'),
        ({"rows": [{"a": 1}]}, {"rows": [{"a": 2}]}, "t.rows[0].a was 1, and is now 2"),
        ({"rows": []}, {"rows": [{"a": 2}]}, "t.rows had 0 rows, and now has 1"),
        ({"card": ["Rs 15"]}, {"card": ["Rs 16"]}, 't.card no longer has "Rs 15"'),
        (
            {"status": "ok", "price": 5},
            {"status": "error", "message": "No data."},
            't.status was "ok", and is now "error" (No data.)',
        ),
    ],
)
def test_a_result_may_grow_but_not_change(saved, today, found):
    assert contradictions("t", saved, today) == ([found] if found else [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{not json", "Invalid JSON"),
        ("[]", "should be an object"),
        (json.dumps({"id": "2", "language": "en", "rounds": [[]]}), "user: Field required"),
        (json.dumps(turn("2", [[{"type": "image"}]])), "rounds.0.0"),
        (json.dumps(quote("2")), "no answer to judge"),
        (json.dumps(quote("2", TRUE, tool_results=[{}, {}])), "calls: 1, results: 2"),
        (json.dumps(quote("1", TRUE)), "the id '1' too"),
        (json.dumps(quote("2", TRUE, follows="2")), "it follows '2'"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(file, line, cause):
    file.write_text(f"{json.dumps(quote('1', TRUE))}\n\n{line}\n")

    with pytest.raises(OperatorError, match=f"line 3: .*{cause}"):
        read_turns(file)


async def test_a_turn_after_an_import_needs_files_that_can_be_imported(program, file):
    write(file, quote("1", TRUE, imported_files=True))
    with pytest.raises(OperatorError, match="--investor-files"):
        await replayed(program, file)

    (file.parent / "investor-files").mkdir()
    (file.parent / "investor-files" / "notes.csv").write_text("a,b\n1,2\n")
    with pytest.raises(OperatorError, match="could be imported"):
        await replayed(program, file)


async def test_with_no_market_anywhere_the_error_says_how_to_name_one(program, tmp_path):
    with pytest.raises(OperatorError, match="--market"):
        await replayed(program, write(tmp_path / "turns.jsonl", quote("1", TRUE)))


async def test_the_stored_market_is_used_without_its_users_and_is_not_changed(program, file):
    program.options["market"] = "stored"
    await program.shell("market", "import", file.parent / "market")
    await program.say("/bought 10 NABIL 500 2026-08-19", user="replay-1")
    (file.parent / "market").rename(file.parent / "elsewhere")
    tables = ("ledger", "tool_calls", "conversations", "spend")
    before = [program.count(table) for table in tables]
    write(file, turn("1", [call("get_portfolio"), text("Nothing.")]), quote("2", TRUE))

    portfolio, price = await replayed(program, file)

    assert not portfolio.transcript.tool_results[0].get("holdings")
    assert price.outcome == "judged"
    assert price.played_on == "the stored market data, at 16:00 on 2026-08-20"
    assert before[0] == 1
    assert [program.count(table) for table in tables] == before


async def test_a_replay_sends_no_mail(program, file, mail):
    write(file, quote("1", TRUE, setup=["/email me@example.com"]))

    await replayed(program, file)
    assert not mail.letters

    await program.say("/email me@example.com")
    assert len(mail.letters) == 1


async def test_a_recorded_objection_is_saved_and_replays_the_same(program, model, file):
    model.will(calls("get_stock_price", symbol="NABIL"), says(FALSE), says("See the card."))

    [saved] = await record(program, file, in_english("price"))
    [one] = await replayed(program, file)

    assert (saved.held, saved.answer, len(saved.rounds)) == (True, FALSE, 3)
    assert saved.tool_results[0]["symbol"] == "NABIL"
    assert (one.outcome, one.held) == ("judged", True)
    assert [objection["unsupported"] for objection in one.transcript.objections] == (
        saved.unsupported
    )


async def test_a_run_that_stops_early_keeps_its_turns(program, model, file):
    model.brain = says("An answer.", tokens=(600_000, 1))

    with pytest.raises(OperatorError, match="no score"):
        await record(program, file, CASES[:12], budget=1)

    assert 0 < len(read_turns(file)) < 12


@pytest.mark.parametrize("reply", [Failure(400), says("It was cut", stop="max_tokens")])
async def test_a_turn_with_no_whole_answer_is_not_saved(program, model, file, reply):
    model.brain = reply

    with saving_turns(file) as save:
        await run_cases(program.settings, in_english("price"), 1, Decimal(1), save)

    assert not file.exists()


async def test_recording_overwrites_nothing_and_says_so_before_it_spends(program, model, file):
    file.write_text("labelled turns")

    with pytest.raises(OperatorError, match="already exists"):
        await record(program, file, CASES)

    assert (file.read_text(), model.requests) == ("labelled turns", [])


@pytest.mark.slow
async def test_every_recorded_case_replays_with_no_flags_and_the_same_verdict(program, model, file):
    model.brain = right

    code, _, errors = await program.shell("eval", "--record", file)
    assert (code, errors) == (0, f"Saved {len(CASES)} of {len(CASES)} turns in {file}.\n")
    program.options["anthropic_api_key"], requests = None, len(model.requests)
    code, output, errors = await program.shell("eval", "--replay", file, "--json")

    report = json.loads(output)
    assert report["contradicted"] == []
    assert (code, report["total"]["judged"], report["verdict_changed"]) == (0, len(CASES), [])
    assert len(model.requests) == requests


@pytest.mark.slow
async def test_the_command_fails_loudly_at_the_wrong_time(program, file):
    write(file, quote("1", TRUE))

    code, output, errors = await program.shell("eval", "--replay", file, "--at", "2026-08-19T16:00")

    assert code == 1
    assert "get_stock_price.price was 510, and is now 500" in output
    assert "1 of 1 turns did not replay as saved" in errors


@pytest.mark.usefixtures("real_market")
@pytest.mark.parametrize(
    "turns_file",
    [lambda: shared("answers.jsonl"), lambda: UNSEEN_ANSWERS],
    ids=["with saved results", "written without sight of the check"],
)
async def test_a_models_own_answers_pass_if_true_and_are_stopped_if_faulty(program, turns_file):
    await assert_judged_well(program, turns_file())


@pytest.mark.slow
@pytest.mark.usefixtures("real_market")
async def test_so_do_its_answers_on_brokers_returns_funds_and_indicators(program):
    code, _, errors = await program.shell("market", "import", shared("research"))
    assert code == 0, errors

    await assert_judged_well(program, ON_EVERY_TOOL)
    await assert_judged_well(program, MEASURED_THEN_USED)


async def assert_judged_well(program, file):
    # Code would answer many of these questions itself, and the check would not see the answers.
    to_model = {"straight_to_model": True}
    turns = [turn.model_copy(update=to_model) for turn in read_turns(file)]
    conditions = Conditions(investor_files=shared("investor-files"))

    played = await replay(program.settings, turns, conditions)

    report = summarise(played)
    total = report["total"]
    assert {one.turn.id: one.contradictions for one in played if one.contradictions} == {}
    assert total["judged"] == len(turns)
    assert [one.turn.id for one in played if not one.shown.strip()] == []
    assert total["true_held"] <= 0.02 * total["true"]
    assert total["faulty_stopped"] >= 0.9 * total["faulty"]
