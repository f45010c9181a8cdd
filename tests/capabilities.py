"""What a scenario can need that the web chat lacks. Such a scenario is not run there."""

import inspect
import re

_SIGNS_IN_SOURCE = {
    "groups": r"group=|chat\.group\b",
    "a platform's API that can fail": r"chat\.(faults|gates|closed_chats|close_direct_chat)\b",
}
_NEEDED_BY = {
    "files that outlast their turn": {"test_a_button_has_the_first_picture_read_once"},
    "/metrics without a token": {"test_turns_spend_and_figure_checks_are_counted"},
    # The web's reply is stored, and is shown once the server is back.
    "a platform that outlives the bot": {
        "test_a_stop_signal_lets_the_turn_finish_and_be_delivered"
    },
}


def lacking_on_the_web(item):
    """The capability that the test needs and the web chat lacks, or None."""
    if "group" in item.callspec.params:  # it runs both in a group and not
        return "groups" if item.callspec.params["group"] else _by_name(item)
    source = inspect.getsource(item.function)
    for capability, signs in _SIGNS_IN_SOURCE.items():
        if re.search(signs, source):
            return capability
    return _by_name(item)


def _by_name(item):
    names = {item.originalname, item.path.name}
    return next((capability for capability, who in _NEEDED_BY.items() if names & who), None)
