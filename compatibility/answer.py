"""`agent.answer`, whose Answer was given the figures of the rules. It now reads them itself."""

from typing import Any

from agent.answer_check import answer
from agent.llm.conversation_history import History
from tools.context import Services
from tools.runtime.runner import Runner


class Answer(answer.Answer):
    """Takes `standing` in its old place."""

    def __init__(
        self,
        history: History,
        runner: Runner,
        services: Services,
        standing: list[Any],
        *rest: Any,
        **named: Any,
    ) -> None:
        super().__init__(history, runner, services, *rest, **named)
        self.standing = standing
