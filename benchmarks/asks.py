"""What users write, and how a right reply is known."""

from typing import NamedTuple

from benchmarks.standins import script


class Ask(NamedTuple):
    text: str
    expected: str
    """Words that the reply must hold."""


MODEL_TURN = Ask(script.QUESTION, script.ANSWER_ENDS)
QUICK_ANSWER = Ask("NABIL price", "Nabil Bank Limited")
ECHO = Ask(QUICK_ANSWER.text, QUICK_ANSWER.text)
PURCHASE_COMMAND = Ask("/bought 10 NABIL 500", "WACC")
