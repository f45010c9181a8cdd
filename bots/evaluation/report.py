"""Sums scored runs up by language, tool and kind."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from bots.evaluation.running import Scored
from tools.results import Json

_GROUPINGS = ("language", "tool", "kind")


def _tally(cases: Sequence[Sequence[Scored]]) -> Json:
    runs = [scored for of_case in cases for scored in of_case]
    return {
        "cases": len(cases),
        "passed_every_repeat": sum(not any(s.failures for s in of_case) for of_case in cases),
        "runs": len(runs),
        "runs_passed": sum(not scored.failures for scored in runs),
        "failed_checks": dict(Counter(name for scored in runs for name in scored.failures)),
        "tokens_in": sum(scored.run.tokens_in for scored in runs),
        "tokens_out": sum(scored.run.tokens_out for scored in runs),
        "usd": sum(scored.run.microdollars for scored in runs) / 1e6,
    }


def summarise(model: str, cases: Sequence[Sequence[Scored]]) -> Json:
    report: Json = {"model": model, "total": _tally(cases)}
    for grouping in _GROUPINGS:
        groups = defaultdict(list)
        for of_case in cases:
            groups[getattr(of_case[0].run.case, grouping)].append(of_case)
        report[grouping] = {name: _tally(group) for name, group in sorted(groups.items())}
    report["failures"] = [
        {
            "case": f"{scored.run.case.name} ({scored.run.case.language})",
            "checks": scored.failures,
            "calls": scored.run.calls,
            "answer": scored.run.answer,
        }
        for of_case in cases
        for scored in of_case
        if scored.failures
    ]
    return report


def as_lines(report: Json) -> Iterator[str]:
    for failure in report["failures"]:
        yield f"failed {failure['case']}: {', '.join(failure['checks'])}"
    for heading, rows in (
        *((g, report[g]) for g in _GROUPINGS),
        (report["model"], {"total": report["total"]}),
    ):
        yield f"\n{heading:24}{'all repeats':>12}{'runs':>10}{'tokens in':>11}{'out':>8}{'cost':>9}"
        for name, row in rows.items():
            every, runs = (
                f"{row['passed_every_repeat']}/{row['cases']}",
                f"{row['runs_passed']}/{row['runs']}",
            )
            tokens, cost = f"{row['tokens_in']:11}{row['tokens_out']:8}", f"${row['usd']:.3f}"
            yield f"{name:24}{every:>12}{runs:>10}{tokens}{cost:>9}"
