"""Judges an answer's dates: each must be one that a result, the calendar or the user gave."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from agent.answer_check.evidence import Evidence
from agent.answer_check.matching import agrees, is_about, labels_of
from agent.answer_check.reading.claims import Claim
from agent.answer_check.reading.dates import WrittenDate
from agent.answer_check.verdict import Objection, Verdict, described
from market.calendar import Calendar
from market.facts import MARKET, PORTFOLIO, Fact
from messaging.words import Words

_DAYS_AROUND_TODAY = 4
"""Near enough for the model to count to, across a weekend."""
_NOT_THERE = {"negation", "absent"}


def judge_dates(
    claims: Sequence[Claim[WrittenDate]],
    evidence: Evidence,
    calendar: Calendar,
    is_real: bool,
    verdict: Verdict,
) -> None:
    """Objects to dates with no source. `is_real` is false if the conversation is only teaching."""
    supposed = (fact for each in evidence.suppositions for fact in each.facts)
    facts = [fact for fact in (*evidence.facts, *supposed) if isinstance(fact.value, date)]
    before: tuple[Claim[WrittenDate], date] | None = None
    for claim in claims:
        day = next(_known_days(claim, facts, evidence, calendar, verdict), None)
        reason = ""
        if before and _restates(claim, before[0]):
            day = before[1]
            if not claim.value.is_day(day):
                reason = f"{before[0].value.text} is {Words().show(day)}"
        elif day is None and is_real and not _is_teaching(claim):
            instead = [fact for fact in facts if is_about(claim, fact)]
            labelled = [fact for fact in instead if fact.measure.name in labels_of(claim)]
            reason = f"{claim.value.text} is not the date that a result gives for this"
            reason += f". In the results, {described(labelled or instead)}" * bool(instead)
        day = day or claim.value.near(evidence.today)
        if day and claim.value.weekday not in (None, day.weekday()):
            reason = reason or f"{Words().show(day)} is a {day:%A}"
        opens = "opens" in claim.nearby and not claim.nearby & {
            "closed",
            "negation",
            "news_of_an_issue",
        }
        if day and opens and is_real and not calendar.is_trading_day(day):
            reason = reason or f"NEPSE does not trade on {Words().show(day)}"
        if reason:
            verdict.objections.append(Objection(claim.passage, reason))
        before = (claim, day) if day else None


def _known_days(
    claim: Claim[WrittenDate],
    facts: Sequence[Fact],
    evidence: Evidence,
    calendar: Calendar,
    verdict: Verdict,
) -> Iterator[date]:
    written, clause = claim.value, claim.passage.clause
    known = {fact.measure.name for fact in facts}
    for fact in facts:
        if not isinstance(fact.value, date) or not written.is_day(fact.value):
            continue
        shared = fact._replace(subject=MARKET) if _is_shared(fact, claim, evidence) else fact
        if agrees(claim, shared, evidence.asked, known) or _dates_its_figure(fact, claim, evidence):
            verdict.facts.append(fact)
            yield fact.value
    for fact in _stated_beside(claim, evidence):
        if fact.measure.name == "previous_close" and fact.day:
            yield from filter(written.is_day, [calendar.previous_trading_day(fact.day)])
    days = list(evidence.user_dates)
    # The day of a price is not the model's to work out, but the days around today are.
    gives_a_price = facts and (clause.figures or clause.says & {"price", "as_of"})
    dates_the_data = facts and "dated_data" in clause.says and not clause.says & _NOT_THERE
    if dates_the_data:
        days += [evidence.today] if "today" in claim.passage.sentence.says else []
    elif not labels_of(claim):
        days += [evidence.today] if gives_a_price else _days_around(evidence.today, calendar, claim)
    yield from filter(written.is_day, days)


def _is_shared(fact: Fact, claim: Claim[WrittenDate], evidence: Evidence) -> bool:
    """Whether it starts or ends a period over which its result sets the user against the index."""
    if fact.subject != PORTFOLIO or fact.measure.name or claim.subjects != {MARKET}:
        return False
    return any((each.source, each.subject) == (fact.source, MARKET) for each in evidence.facts)


def _dates_its_figure(fact: Fact, claim: Claim[WrittenDate], evidence: Evidence) -> bool:
    """In "14% below March 22's Rs 840", the amount shows that the day is the high's."""
    own = (fact.source, fact.subject, fact.measure.name)
    return fact.measure.name in ("high", "low") and any(
        (each.source, each.subject, each.measure.name) == own
        for each in _stated_beside(claim, evidence)
    )


def _stated_beside(claim: Claim[WrittenDate], evidence: Evidence) -> list[Fact]:
    """The facts that its clause's amount gives, if the clause has one amount and one date."""
    clause = claim.passage.clause
    amounts = [figure for figure in clause.figures if figure.unit in ("money", None)]
    if len(amounts) != 1 or len(clause.dates) != 1:
        return []
    prices = (fact for fact in evidence.facts if fact.measure.unit == "money")
    return [fact for fact in prices if fact.value == amounts[0].value and is_about(claim, fact)]


def _days_around(today: date, calendar: Calendar, claim: Claim[WrittenDate]) -> Iterator[date]:
    """A day with no trading is seldom named, unless to say so."""
    for distance in range(-_DAYS_AROUND_TODAY, _DAYS_AROUND_TODAY + 1):
        day = today + timedelta(distance)
        is_closed = claim.passage.sentence.says & {"closed", "negation"}
        if abs(distance) < 2 or is_closed or calendar.is_trading_day(day):
            yield day


def _restates(claim: Claim[WrittenDate], before: Claim[WrittenDate]) -> bool:
    """Whether it gives the date before it in the other calendar, as in "21 Aug (5 Bhadra)"."""
    adjacent = (
        claim.value.start - before.value.end <= len("**, (")
        and claim.passage.sentence is before.passage.sentence
    )
    return adjacent and claim.value.sambat != before.value.sambat


def _is_teaching(claim: Claim[WrittenDate]) -> bool:
    """A month's first day is named for a fiscal year or a deadline."""
    passage = claim.passage
    if claim.is_supposed or claim.is_a_condition:
        return not passage.named
    return not labels_of(claim) and claim.value.sambat and claim.value.day == 1
