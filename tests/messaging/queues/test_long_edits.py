"""A card that outgrows its message when its outcome is added."""

import pytest

from messaging.events import Address
from messaging.queues import outbox
from messaging.replies import Outgoing, Post
from messaging.text.styled import Styled
from tests.fakes.server import until
from tests.harness import ASHA


@pytest.mark.parametrize("found_by", ["tag", "replaces"])
async def test_it_stays_where_it_was_and_the_rest_follows(bot, program, chat, clock, found_by):
    [card] = await bot.command("delete_my_data")
    [(tag, message_id)] = program.sql("SELECT tag, message_id FROM tagged_messages")
    aim = {"tag": tag} if found_by == "tag" else {"replaces": message_id}
    user, post = chat.user(ASHA), Post(body=Styled(text="Card " * 599 + "\n\nApproved."))
    async with bot.assistant.services.database.write() as tx:
        edit = Outgoing(address=Address.direct(user), user=user, post=post, **aim)
        await outbox.put(tx, [edit], clock())

    await bot.restart()
    await until(bot.is_quiet)

    assert [shown.text.split()[0] for shown in chat.shown] == ["Card", "Approved."]
    assert card.buttons == {}
