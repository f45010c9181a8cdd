"""Shows posts in the terminal."""

import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from messaging.replies import File, Post
from messaging.turn import Turn

_STYLES = {"strikethrough": "strike", "code": "cyan", "pre": "cyan", "link": "underline"}


class Screen:
    """Shows replies in the terminal."""

    def __init__(self, *, stderr: bool = False) -> None:
        self.console = Console(
            stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True
        )

    def show(self, turn: Turn) -> None:
        for reply in turn.replies:
            self.show_post(reply.post)

    def show_post(self, post: Post) -> None:
        text = Text(post.body.text)
        for mark in post.body.marks:
            text.stylize(_STYLES.get(mark.style, mark.style), mark.start, mark.end)
        self.console.print(text)
        if post.file:
            self.console.print(f"→ {save(post.file)}")
        self.console.print()


def save(file: File) -> Path:
    """Into a new folder that only its owner can read, so that nothing is overwritten."""
    path = Path(tempfile.mkdtemp(prefix="nepse-mitra-")) / file.name
    path.write_bytes(file.content)
    return path
