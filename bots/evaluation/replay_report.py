"""Sums replayed turns up, in all and by language, and lists what the answer check got wrong."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from textwrap import indent

from bots.evaluation.replaying import Replayed
from tools.results import Json, dumps

_CONTRADICTIONS_SHOWN = 3
_NOT_COUNTED = {
    "answered_by_code": "Answered by code, without the model",
    "contradicted": "NOT COUNTED, because today's tool results contradict the saved ones",
    "cut_short": "NOT COUNTED, because the bot ended the turn before the saved answer",
}


def summarise(replayed: Sequence[Replayed]) -> Json:
    languages = sorted({one.turn.language for one in replayed})
    judged = [one for one in replayed if one.outcome == "judged"]
    return {
        "played_on": list(dict.fromkeys(one.played_on for one in replayed)),
        "total": _tally(replayed),
        "language": {
            language: _tally([one for one in replayed if one.turn.language == language])
            for language in languages
        },
        "misses": [_details(one) for one in judged if one.held != bool(one.turn.fault)],
        **{
            outcome: [_details(one) for one in replayed if one.outcome == outcome]
            for outcome in _NOT_COUNTED
        },
        "verdict_changed": [one.turn.id for one in judged if one.turn.held == (not one.held)],
    }


def _tally(replayed: Sequence[Replayed]) -> Json:
    judged = [one for one in replayed if one.outcome == "judged"]
    true = [one for one in judged if not one.turn.fault]
    faulty = [one for one in judged if one.turn.fault]
    return {
        "turns": len(replayed),
        "judged": len(judged),
        "true": len(true),
        "true_held": sum(one.held for one in true),
        "faulty": len(faulty),
        "faulty_stopped": sum(one.held for one in faulty),
        "requests_a_turn": _requests(judged),
        "requests_a_true_turn": _requests(true),
    }


def _requests(judged: Sequence[Replayed]) -> Json | None:
    if not judged:
        return None
    return {
        "to_first_answer": round(fmean(one.transcript.answers[0] + 1 for one in judged), 2),
        "with_rewrites": round(fmean(len(one.transcript.replies) for one in judged), 2),
    }


def _details(one: Replayed) -> Json:
    return {
        **one.turn.model_dump(include={"id", "user", "language", "fault"}),
        "answer": one.turn.answer,
        "held": one.held,
        "objections": one.transcript.objections,
        "contradictions": one.contradictions,
        "shown": one.shown,
    }


def warning(report: Json) -> str | None:
    """Why the figures do not cover the whole file, if something went wrong."""
    if not (missing := len(report["contradicted"]) + len(report["cut_short"])):
        return None
    advice = " Check --market, --investor-files and --at." * bool(report["contradicted"])
    turns = report["total"]["turns"]
    return f"{missing} of {turns} turns did not replay as saved, and are not counted.{advice}"


def as_lines(report: Json) -> Iterator[str]:
    for miss in report["misses"]:
        yield from _miss_lines(miss)
    for outcome, heading in _NOT_COUNTED.items():
        if report[outcome]:
            yield f"{heading}:"
            for turn in report[outcome]:
                yield from _uncounted_lines(turn, outcome)
            yield ""
    yield from (f"Played on {played_on}." for played_on in report["played_on"])
    total, changed = report["total"], len(report["verdict_changed"])
    yield f"Turns judged: {total['judged']} of {total['turns']}. Verdicts not as saved: {changed}."
    yield f"\n{'':12}{'true held':>16}{'faulty stopped':>16}{'requests':>10}{'with rewrites':>15}"
    for name, row in (*report["language"].items(), ("total", total)):
        held = _share(row["true_held"], row["true"])
        stopped = _share(row["faulty_stopped"], row["faulty"])
        requests = row["requests_a_turn"]
        first, whole = (f"{mean:.2f}" for mean in requests.values()) if requests else ("-", "-")
        yield f"{name:12}{held:>16}{stopped:>16}{first:>10}{whole:>15}"


def _miss_lines(miss: Json) -> Iterator[str]:
    what = f"not stopped, though faulty ({miss['fault']})" if miss["fault"] else "held, though true"
    yield f"Turn {miss['id']} ({miss['language']}): {what}"
    yield _labelled("asked", miss["user"])
    if miss["held"]:
        yield _labelled("answer", miss["answer"])
    yield from (_labelled("objection", dumps(objection)) for objection in miss["objections"])
    yield _labelled("user saw", miss["shown"]) + "\n"


def _uncounted_lines(turn: Json, outcome: str) -> Iterator[str]:
    yield f"  {turn['id']}: {' '.join(turn['user'].split())}"
    found = turn["contradictions"]
    if outcome == "contradicted":
        yield from (f"    {text}" for text in found[:_CONTRADICTIONS_SHOWN])
        if len(found) > _CONTRADICTIONS_SHOWN:
            yield f"    and {len(found) - _CONTRADICTIONS_SHOWN} more"
    else:
        yield indent(turn["shown"], "    ")


def _labelled(label: str, text: str) -> str:
    return f"  {label + ':':11}{indent(text, ' ' * 13).lstrip()}"


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "-"
