"""An admin letting someone in, or shutting them out."""

from typing import Annotated

from pydantic import Field

from messaging.replies import Card
from messaging.words import Words
from store.database import Transaction
from store.scopes import of_user
from tools.context import Personal, Role
from tools.definition import Risk, tool
from tools.results import Plan, Result
from users import people
from users.people import USER_ID, Access


class AccessSet(Result):
    """The access that an admin has given a user."""

    user: str
    access: Access

    def card(self, words: Words) -> Card:
        return Card(lines=(words(f"access.now_{self.access}", user=self.user),))


@tool(Risk.CRITICAL, needs=Role.ADMIN, offered=False)
async def set_access(
    context: Personal, user: Annotated[str, Field(pattern=USER_ID)], access: Access
) -> Plan:
    """Makes a user a member or an admin, or blocks them."""
    await context.turn.work.include(of_user(user))

    async def apply(tx: Transaction) -> AccessSet:
        await people.set_role(context.database, tx, user, access)
        return AccessSet(user=user, access=access)

    words = context.words
    card = Card(title=words("access.ask"), lines=(words(f"access.will_be_{access}", user=user),))
    return Plan({"user": user, "access": access}, card, apply)
