"""The terminal's description. `chat`, `ask` and `tool` start it, and it needs no settings."""

from messaging.events import TERMINAL
from messaging.platforms import Admission, Platform


class Terminal(Platform):
    """A chat with whoever has a shell on this machine."""

    name = TERMINAL
    title = "Terminal"
    user_prefix = "local"
    admission = Admission.SHELL
    keeps_files = True


PLATFORM = Terminal()
