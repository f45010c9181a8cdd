"""A "yes" or "no" that is typed under a card. It decides nothing, since only a tap may."""

from messaging import platforms
from messaging.platforms import Admission
from messaging.replies import plain
from messaging.turn import Turn
from messaging.words import Words
from tools.context import Services
from tools.runtime import approvals

_YES = (
    "y yes yeah yep ok okay sure approve approved confirm ho hos hus huss hajur huncha hunchha "
    "hunxa thik thikcha swikar हो होस् हस् हजुर हुन्छ ठिक ठीक स्वीकार 👍 ✅"
)
_NO = "n no nope deny hoina haina nai pardaina aswikar होइन हैन नाइँ पर्दैन अस्वीकार"
_ANSWERS = frozenset(f"{_YES} {_NO}".split())
_POLITE = frozenset(["please", "cha", "chha", "xa", "gara", "garnus", "छ", "गर", "गर्नुहोस्"])


def is_yes_or_no(text: str) -> bool:
    said = {word.strip(",.!।") for word in text.casefold().split()} - _POLITE - {""}
    return bool(said) and said <= _ANSWERS


async def point_to_the_card(turn: Turn, text: str, services: Services) -> bool:
    """Returns False, having done nothing, unless the text answers a card that is open here."""
    if not is_yes_or_no(text):
        return False
    here = turn.conversation
    language = await approvals.language_of_open_card(services.database, here, services.clock())
    if language is None:
        return False
    turn.kind = "everyday"
    if platforms.named(here.address.platform).admission is Admission.SHELL:
        turn.say(plain(turn.words("terminal.card_left")))  # its prompt is gone
    else:
        labels = {name: Words(language)(f"cards.{name}") for name in ("approve", "deny")}
        turn.say(plain(turn.words("cards.only_a_tap", **labels)))
    return True
