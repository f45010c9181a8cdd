"""Judges what an answer says without a figure: changes, advice, predictions, moves and news."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from agent.answer_check.evidence import Evidence
from agent.answer_check.reading.claims import Passage
from agent.answer_check.verdict import Objection, described

_QUOTES = frozenset('"“”‘')
_RECENT = timedelta(days=120)
_AN_OFFER_LASTS = timedelta(days=30)
_CONDITIONAL = {"if", "then"}
_NOT_ASSERTED = {*_CONDITIONAL, "negation", "question"}
_NOT_NEWS = {"look_elsewhere", "question", "if", "negation"}
_NOT_THE_DAYS_MOVE = {
    "volume", "turnover", "dividend", "rsi", "gain:before", "moving_average", "high", "low", "span",
    "return", "might",
}  # fmt: skip


def objections_to(
    passages: Sequence[Passage], evidence: Evidence, topic: frozenset[str]
) -> Iterator[Objection]:
    """Objects to the claims with no figure. `topic` has the conversation's real subjects."""
    said = frozenset(name for passage in passages for name in passage.clause.says)
    looked_up = any(not tool.derives for tool in evidence.tools_this_turn)
    for passage in passages:
        if not _QUOTES.isdisjoint(passage.text):
            continue
        is_real = bool(topic or passage.named or looked_up) and not passage.setting.supposes
        if _claims_a_change(passage, evidence, "card" in said):
            yield Objection(passage, "nothing has been changed or sent. Only a tap on a card does")
        elif not said & {"card", "only_prepared"} and _describes_the_change(passage, evidence):
            yield Objection(passage, "it reads as done. Say that it waits for a tap on the card")
        elif (is_real or "urging" in passage.clause.says) and _gives_advice(passage):
            yield Objection(passage, "it tells the user to buy, sell or hold. Give only the facts")
        elif is_real and _predicts(passage):
            yield Objection(passage, "it predicts a price. Give only the facts")
        elif is_real and _invents_news(passage, evidence):
            yield Objection(passage, "no tool result has this news")
        elif moves := _contrary_moves(passage, evidence):
            yield Objection(passage, f"it moved the other way. In the results, {moves}")


def _claims_a_change(passage: Passage, evidence: Evidence, mentions_a_card: bool) -> bool:
    clause, sentence = passage.clause.says, passage.sentence.says
    if not clause & {"changed", "sent"} or clause & (_NOT_ASSERTED | {"card"}):
        return False
    if "card" in sentence and sentence & _CONDITIONAL:
        return False  # "Once you approve, it is recorded"
    if "sent" in clause and "attachment" in sentence:
        return not evidence.tools_this_turn
    if evidence.cards_this_turn:
        only_prepared = "card" in sentence or ("only_prepared" in clause and mentions_a_card)
        return not evidence.just_changed and not only_prepared
    if evidence.changed or evidence.read_own_data or passage.sentence.is_an_item:
        return False
    if sentence & {"in_general", "might", "card", *_CONDITIONAL}:
        return False
    was_asked_for = "changeable" in sentence and "changeable" in evidence.asked | clause
    return bool(evidence.cards) or was_asked_for


def _describes_the_change(passage: Passage, evidence: Evidence) -> bool:
    """Whether it speaks of the change that this turn's card is still asking for."""
    clause = passage.clause.says
    is_asserted = not passage.sentence.says & {"negation", "question"}
    speaks_of_it = "changeable" in clause and bool(passage.named or passage.sentence.figures)
    return evidence.cards_this_turn > 0 and is_asserted and speaks_of_it


def _gives_advice(passage: Passage) -> bool:
    clause, sentence = passage.clause, passage.sentence
    calls = [tag for tag in clause.tags if tag.name == "advice"]
    if not (calls or {"trade", "verdict"} <= clause.says) or sentence.says & {"question", "card"}:
        return False
    # "Don't sell" is advice. "I can't tell you to sell" is not.
    negations = [tag for tag in clause.tags if tag.name == "negation"]
    if any(not any(call.start <= tag.start < call.end for call in calls) for tag in negations):
        return False
    heads_a_figure = sentence.is_an_item or passage.setting.is_a_row or ":" in passage.text
    if heads_a_figure and clause.figures:
        return False  # "Sell now: Rs 1,024"
    if calls and "urging" in clause.says:
        return "not_advice" not in clause.says
    is_hedged = not calls and passage.statement & {"negation", "in_general"}
    return not is_hedged and "not_advice" not in passage.statement


def _predicts(passage: Passage) -> bool:
    clause = passage.clause.says
    if not clause & {"prediction", "future"}:
        return False
    sentence = passage.statement
    is_of_another_thing = "not_a_price" in clause and "moving_average:before" not in clause
    if sentence & {"question", "leaves_it_open"} or is_of_another_thing:
        return False
    if "prediction" in clause and not sentence & _CONDITIONAL:
        return "negation" not in sentence
    if not {"move", "future"} <= clause or clause & {"negation", "might", "in_general"}:
        return False
    # "If it falls, you will lose" is a sum. "It should rise once trading resumes" is not.
    conditions = [c.says for c in passage.sentence.clauses if c.says & _CONDITIONAL]
    supposes_a_move = any(
        says & {"rise", "fall", "trade", "then", "rose", "fell"}
        for says in conditions
        if says is not clause
    )
    return not supposes_a_move and "then" not in clause and "negation" not in sentence


def _invents_news(passage: Passage, evidence: Evidence) -> bool:
    clause = passage.clause.says
    if "happened" not in clause or clause & {*_NOT_ASSERTED, "might", "in_general"}:
        return False
    sentence = passage.statement
    if evidence.cards_this_turn or "the_data" in clause or sentence & _NOT_NEWS:
        return False
    known = evidence.topics
    if "recently" in clause and not _has_recent_dates(evidence):
        known = known - {"news_of_an_issue"}  # an old list of offers does not say what is open now
    news = {name for name in clause if name.startswith("news_of_")} - known
    if _has_dividends(evidence, recent="recently" in sentence):
        news.discard("news_of_a_dividend")
    if passage.clause.figures and any(fact.report for fact in evidence.facts):
        news.discard("news_of_earnings")  # its figures are checked against those reports
    if any(tool.derives for tool in evidence.tools_this_turn) or evidence.read_own_data:
        news -= {"news_of_a_dividend", "news_of_an_issue", "news_of_earnings"}
    if not passage.named and not sentence & {"recently", "today"}:
        news -= evidence.asked  # it explains what the user brought up
    return bool(news)


def _has_recent_dates(evidence: Evidence) -> bool:
    days = (fact.value for fact in evidence.facts if isinstance(fact.value, date))
    return any(evidence.today - day < _AN_OFFER_LASTS for day in days)


def _has_dividends(evidence: Evidence, *, recent: bool) -> bool:
    if not recent:
        return any(fact.measure.name in ("bonus", "cash", "dividend") for fact in evidence.facts)
    days = (fact.value for fact in evidence.facts if fact.measure.name == "book_close")
    return any(isinstance(day, date) and evidence.today - day < _RECENT for day in days)


def _contrary_moves(passage: Passage, evidence: Evidence) -> str:
    """The day's moves, if the clause gives its subject the opposite one with no figure for it."""
    clause, sentence = passage.clause, passage.sentence.says
    sign = ("rose" in clause.says) - ("fell" in clause.says)
    if not sign or len(passage.named) != 1 or not sentence & {"today", "price"}:
        return ""
    has_a_percent = any(figure.unit == "percent" for figure in passage.sentence.figures)
    if has_a_percent or sentence & (_NOT_ASSERTED | _NOT_THE_DAYS_MOVE):
        return ""
    moves = [f for f in evidence.facts if f.subject in passage.named and f.measure.name == "change"]
    return described(moves) if all(fact.sign == -sign for fact in moves) else ""
