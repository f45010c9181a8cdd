"""Questions that are answered with a button, after which the call that raised them goes on."""

import secrets
from datetime import datetime

from sqlalchemy import delete, insert, select

from messaging.events import Value
from messaging.replies import Button
from store.database import Database, Transaction
from store.tables import choices
from tools.results import Choices, Json

CHOOSE = "choose"
_MOST_BUTTONS = 20


class Question(Value):
    """A stored call that waits for the user to pick one of several options."""

    id: str
    user_id: str
    tool: str
    arguments: Json
    argument: str | None
    asked: str | None
    options: list[tuple[str, str]]
    shared: bool
    at: datetime

    @classmethod
    def about(
        cls, offer: Choices, user: str, tool: str, arguments: Json, shared: bool, now: datetime
    ) -> "Question":
        return cls(
            id=secrets.token_urlsafe(16),
            user_id=user,
            tool=tool,
            arguments=arguments,
            argument=offer.argument,
            asked=offer.asked,
            options=list(offer.options.items())[:_MOST_BUTTONS],
            shared=shared,
            at=now,
        )

    @property
    def buttons(self) -> tuple[Button, ...]:
        return tuple(
            Button(label=label, action=f"{CHOOSE}:{self.id}:{number}")
            for number, (label, _) in enumerate(self.options)
        )

    def answered(self, value: str) -> Json:
        """The call's arguments, with the choice in place of what was unclear."""

        def clarified(given: object) -> object:
            if isinstance(given, list):
                return [clarified(item) for item in given]
            return value if isinstance(given, str) and given.strip() == self.asked else given

        if self.argument:
            return self.arguments | {self.argument: value}
        return {name: clarified(given) for name, given in self.arguments.items()}


async def add(tx: Transaction, question: Question) -> None:
    await tx.execute(insert(choices), question.model_dump())


async def find(database: Database, question_id: str) -> Question | None:
    rows = await database.rows(select(choices).where(choices.c.id == question_id))
    return Question(**rows[0]._asdict()) if rows else None


async def remove(tx: Transaction, question_id: str) -> None:
    await tx.execute(delete(choices).where(choices.c.id == question_id))
