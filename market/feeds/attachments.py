"""What a feed adds if it can fetch the files that are attached to its disclosures."""

from typing import Protocol, runtime_checkable

_KINDS = {b"%PDF-": "pdf", b"\xff\xd8\xff": "jpg", b"\x89PNG\r\n": "png"}


class TooLarge(Exception):
    """The file is larger than `MITRA_LIMITS__FILE_BYTES`."""


@runtime_checkable
class AttachmentFeed(Protocol):
    """A feed whose disclosures name `files`. A `Feed` need not be one."""

    async def attachment(self, path: str) -> bytes:
        """Raises `TooLarge` or `FeedError`."""


def extension_of(content: bytes) -> str | None:
    """By the content, since outsiders name the files. None for all but a PDF or a picture."""
    return next((kind for start, kind in _KINDS.items() if content.startswith(start)), None)
