"""Queues the mail that carries a sign-in code."""

from bots.web.site import site_of
from messaging import platforms
from messaging.events import EMAIL, Address
from messaging.queues import outbox
from messaging.queues.dispatcher import Dispatcher
from messaging.replies import Outgoing, Post
from messaging.text.styled import Styled
from messaging.words import Language, Words
from store.scopes import of_user, subject
from tools.context import Services
from tools.runtime.limits import MINUTE
from users import mailboxes, people
from users.web import sign_in_codes, sign_ins
from users.web.tokens import new_token


async def mail_codes(
    services: Services, dispatcher: Dispatcher, address: str, language: Language | None
) -> str:
    """Returns the attempt, which looks the same whether or not anyone has this address.

    One person may have confirmed it as two users, and then gets a code for each.
    """
    database, attempt, now = services.database, new_token(), services.clock()
    owners = await sign_in_codes.users_with(database, address)
    found = [await people.find(database, user) for user in owners]
    letters = []
    async with database.write(subject("sign-in codes"), *map(of_user, owners)) as tx:
        for person in found:
            is_still_theirs = await mailboxes.address_of(tx, person.id) == owners[person.id]
            if not (is_still_theirs and sign_ins.may_sign_in(person, services.settings)):
                continue
            words = Words(person.pinned_language or language or person.language or "en")
            text = words(
                "sign_in.mail",
                code=await sign_in_codes.make(tx, attempt, person.id, owners[person.id], now),
                site=site_of(services.settings),
                platform=platforms.of_user(person.id).title,
                minutes=sign_in_codes.LIFE // MINUTE,
            )
            mailbox = Address(platform=EMAIL, chat=owners[person.id])
            post = Post(body=Styled(text=text))
            letters.append(Outgoing(address=mailbox, user=person.id, post=post))
        await outbox.put(tx, letters, now)
    dispatcher.wake(letters)
    return attempt
