"""A whole platform in memory, with no edits, no drafts and three buttons on a message."""

import asyncio
from contextlib import ExitStack
from itertools import count

from bots.checkup.findings import ok
from bots.platforms import ServedPlatform
from messaging.channel import Pace, Unreachable
from messaging.events import Address, Conversation, Message, Tap
from messaging.platforms import Admission, registered
from tests.fakes.server import Shown


class Pager(ServedPlatform):
    name = "pager"
    title = "Pager"
    id_pattern = r"[0-9]{1,10}"
    example_id = "pager:7"
    admission = Admission.INVITED
    command_prefix = "!"
    max_buttons = 3

    def __init__(self, channel):
        self._channel = channel

    def is_configured(self, settings):
        return True

    def open_channel(self, settings, http):
        return self._channel

    async def check(self, settings, *, running):
        yield ok("It beeps.")


class FakePager:
    """Its channel, and the people on the other side. It is registered only while it is open."""

    name = platform = "pager"
    slash = "!"
    group = "group"
    pace = Pace(direct_chat=0, shared_chat=0, overall=0)
    idle = True

    def __init__(self):
        self.shown, self.notices, self.violations = [], [], []
        self._ids, self._accept, self._stack = count(1), None, ExitStack()

    async def __aenter__(self):
        self._stack.enter_context(registered(Pager(self)))
        return self

    async def __aexit__(self, *error):
        self._stack.close()
        assert self.violations == []

    def settings(self):
        return {}

    @property
    def connected(self):
        return self._accept is not None

    # What people do

    def user(self, person):
        return f"pager:{person}"

    def direct(self, person):
        return str(person)

    async def say(self, person, text, *, group=False):
        conversation = self._conversation(person, self.group if group else self.direct(person))
        text = "/" + text[1:] if text.startswith(self.slash) else text
        await self._arrive(Message(conversation=conversation, text=text))

    async def command(self, person, line, *, group=False):
        await self.say(person, self.slash + line, group=group)

    async def tap(self, person, shown, action):
        conversation = self._conversation(person, shown.chat)
        await self._arrive(Tap(conversation=conversation, action=action, message_id=shown.id))

    def _conversation(self, person, chat):
        address = Address(platform=self.name, chat=chat, shared=chat == self.group)
        return Conversation(address=address, user=self.user(person))

    async def _arrive(self, event):
        await self._accept([(f"pager {next(self._ids)}", event)])

    # The channel

    async def listen(self, accept):
        self._accept = accept
        await asyncio.Event().wait()

    async def send(self, outgoing):
        post, address = outgoing.post, outgoing.address
        if outgoing.replaces or len(post.buttons) > 3:
            self.violations.append(outgoing)
        buttons = {button.label: button.action for button in post.buttons}
        self.shown.append(Shown(str(next(self._ids)), address.chat, "", post.body.text, buttons))
        return self.shown[-1].id

    async def draft(self, post):
        self.violations.append(post)
        return ""

    async def retract(self, address, message_id):
        self.violations.append(message_id)

    async def keep_typing(self, conversation):
        pass

    async def answer_tap(self, tap, notice):
        self.notices.append(notice)

    async def vouches_for(self, user):
        return False

    async def download(self, attachment, most):
        raise Unreachable("a pager takes no files")

    async def close(self):
        self._accept = None


def latest(chat, card):
    """A card as it now reads. Without edits, that is the last message to repeat it."""
    if not isinstance(chat, FakePager):
        return card
    opening = card.text.splitlines()[:2]
    same = (s for s in chat.shown if s.chat == card.chat and s.text.splitlines()[:2] == opening)
    return list(same)[-1]
