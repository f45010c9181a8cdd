"""A user as the page is told of them."""

from messaging import platforms
from store.database import Database
from users import mailboxes, people
from users.web import invitations


async def account_of(database: Database, user: str) -> dict[str, object]:
    person = await people.find(database, user)
    async with database.read() as connection:
        address = await mailboxes.address_of(connection, user)
    return {
        "user": user,
        "name": await invitations.name_of(database, user),
        "platform": platforms.of_user(user).title,
        "admin": person.role == "admin",
        "has_email": address is not None,
    }
