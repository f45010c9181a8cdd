"""What each platform says about itself. Other code asks this, and never tests a platform's name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import cache

from config.platform_folders import platform_modules


class Admission(Enum):
    """Who may use a private bot on a platform."""

    NOBODY = auto()
    """Not even if the bot is open to all."""
    INVITED = auto()
    """Those whom the operator or an admin has let in."""
    VOUCHED = auto()
    """Also those for whom its channel vouches. The platform must stop delivering to who leaves."""
    SHELL = auto()
    """Whoever has a shell on this machine. Their turns skip the inbox and the outbox."""


class Platform:
    """A platform's ids, its admission and what it can show. The defaults promise the least."""

    name = ""
    """In its addresses. It is stored, so it never changes."""
    title = ""
    """As `setup` and `doctor` write it."""
    order = 100
    """Its place in `setup` and `doctor`, lowest first."""

    id_pattern = ""
    """What follows `name:` in a user's id. Empty if the operator cannot name its users."""
    example_id = ""
    admission = Admission.NOBODY

    command_prefix = "/"
    edits = False
    """Whether a sent message can be changed. If not, the changed one is sent as a new message."""
    drafts = False
    """Whether an answer can be shown while it is being written."""
    max_buttons: int | None = None
    """On one message, and at least two, so that Approve and Deny stay together."""
    threads_are_topics = False
    """Whether a thread of a shared chat lasts, and so can have a digest of its own."""
    keeps_files = False
    """Whether a file that a user sent can be downloaded again after its turn."""
    resends_files = False
    """Whether its client answers the button that agrees to a reading by sending the files again."""
    has_home_sections = False
    """Whether its home page takes a post for each section, which `replaces` names."""

    @property
    def user_prefix(self) -> str:
        """What its users' ids begin with, before the colon."""
        return self.name


_UNKNOWN = Platform()


@cache
def _by_name() -> dict[str, Platform]:
    found: dict[str, Platform] = {}
    for module in platform_modules("platform"):
        _add(found, module.PLATFORM)
    return found


def _add(known: dict[str, Platform], platform: Platform) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", platform.name):
        raise ValueError(f"{type(platform).__name__} needs a name in lower-case letters")
    if platform.name in known or platform.user_prefix in (p.user_prefix for p in known.values()):
        raise ValueError(f"Another platform already has the name or the ids of {platform.name}")
    if platform.max_buttons is not None and platform.max_buttons < 2:
        raise ValueError(f"{platform.name} must show two buttons, for Approve and Deny")
    known[platform.name] = platform


@contextmanager
def registered(platform: Platform) -> Iterator[None]:
    """Adds a platform that has no folder in `bots/`, for as long as the block runs."""
    _add(_by_name(), platform)
    try:
        yield
    finally:
        del _by_name()[platform.name]


def every() -> list[Platform]:
    return sorted(_by_name().values(), key=lambda platform: platform.order)


def named(name: str) -> Platform:
    """An unknown name gives a platform that admits nobody."""
    return _by_name().get(name, _UNKNOWN)


def of_user(user: str) -> Platform:
    """The platform that gave this id. An unknown id gives a platform that admits nobody."""
    prefix = user.partition(":")[0]
    return next((p for p in _by_name().values() if p.user_prefix == prefix), _UNKNOWN)


def user_id_pattern() -> str:
    """Matches the id of any user whom the operator can name."""
    each = (f"{p.user_prefix}:{p.id_pattern}" for p in every() if p.id_pattern)
    return f"^({'|'.join(each)})$"


def is_user_id(text: str) -> bool:
    return re.fullmatch(user_id_pattern(), text) is not None


def example_ids() -> str:
    """For an error message, such as "telegram:42 or slack:T01:U02"."""
    return " or ".join(platform.example_id for platform in every() if platform.example_id)
