"""One entry in `READERS` is all that a kind of attachment needs."""

from agent.routing.files.attachments import READERS, can_read, read_attachments
from messaging.events import Attachment


async def test_each_reader_gets_its_own_kind_and_the_first_gets_the_rest(monkeypatch):
    given = []

    async def read(command, attachments, download):
        given.append([attachment.kind for attachment in attachments])

    kinds = ("voice", "picture", "file")
    voice, picture, file = (Attachment.model_construct(kind=kind) for kind in kinds)
    assert not can_read([voice, picture])
    monkeypatch.setitem(READERS, "picture", read)
    monkeypatch.setitem(READERS, "file", read)

    await read_attachments(None, [voice, picture, file, picture], None)

    assert can_read([voice, picture])
    assert given == [["voice", "picture", "picture"], ["file"]]
