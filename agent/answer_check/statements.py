"""Judges what an answer says without a figure: changes, advice, predictions, moves and news."""

from collections.abc import Iterator, Sequence

from agent.answer_check.evidence import Evidence
from agent.answer_check.reading.claims import Passage
from agent.answer_check.verdict import Objection, described

_QUOTES = '"“”‘'
_CONDITIONAL = {"if", "then"}
_NOT_ASSERTED = {*_CONDITIONAL, "negation", "question"}
_NOT_THE_DAYS_MOVE = {
    "volume", "turnover", "dividend", "rsi", "gain:before", "moving_average", "high", "low", "span",
    "return", "might",
}  # fmt: skip


def objections_to(
    passages: Sequence[Passage], evidence: Evidence, topic: frozenset[str]
) -> Iterator[Objection]:
    """`topic` has the real subjects that the conversation is about."""
    mentions_a_card = any("card" in passage.clause.says for passage in passages)
    for passage in passages:
        if any(quote in passage.text for quote in _QUOTES):
            continue
        is_real = bool(topic or passage.named) and not passage.setting.supposes
        if _claims_a_change(passage, evidence, mentions_a_card):
            yield Objection(passage, "nothing has been changed or sent. Only a tap on a card does")
        elif is_real and _gives_advice(passage):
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


def _gives_advice(passage: Passage) -> bool:
    clause, sentence = passage.clause, passage.sentence
    advice = next((tag for tag in clause.tags if tag.name == "advice"), None)
    if advice is None or sentence.says & {"question", "card"}:
        return False
    # "Don't sell" is advice. "I can't tell you to sell" is not.
    negations = [tag for tag in clause.tags if tag.name == "negation"]
    if any(not advice.start <= tag.start < advice.end for tag in negations):
        return False
    if "urging" in clause.says and ":" not in passage.text:
        return not clause.says & {"not_advice", *_CONDITIONAL}
    heads_a_figure = sentence.is_an_item or passage.setting.is_a_row or ":" in passage.text
    if heads_a_figure and clause.figures:
        return False  # "Sell now: Rs 1,024"
    return not sentence.says & {"not_advice", "then"}


def _predicts(passage: Passage) -> bool:
    clause, sentence = passage.clause.says, passage.sentence.says
    if "prediction" not in clause or sentence & _NOT_ASSERTED or "not_a_price" in clause:
        return False
    if "sure_or_soon" in clause:
        return "leaves_it_open" not in sentence
    if sentence & {"might", "in_general", "leaves_it_open"}:
        return False
    return bool(passage.named or clause & {"pronoun", "price", "the_market"})


def _invents_news(passage: Passage, evidence: Evidence) -> bool:
    clause, sentence = passage.clause.says, passage.sentence.says
    if "happened" not in clause or clause & _NOT_ASSERTED:
        return False
    if sentence & {"might", "in_general", "look_elsewhere", "question", "if"}:
        return False
    news = {name for name in clause if name.startswith("news_of_")} - evidence.topics
    if any(fact.measure.name in ("bonus", "cash") for fact in evidence.facts):
        news.discard("news_of_a_dividend")
    if any(tool.derives for tool in evidence.tools_this_turn) or evidence.read_own_data:
        news -= {"news_of_a_dividend", "news_of_rights", "news_of_earnings"}
    if not passage.named:
        news -= evidence.asked  # it explains what the user brought up
    return bool(news)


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
