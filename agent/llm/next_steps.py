"""The buttons under the model's answer. They come from the tools' results, never from its text."""

from collections import Counter
from collections.abc import Iterable

from messaging.replies import Button
from tools.runtime.outcome import Outcome

_MOST_BUTTONS = 4


def next_steps(outcomes: Iterable[Outcome]) -> tuple[Button, ...]:
    """A result that is shown as a card of its own keeps its buttons there."""
    by_action = {
        button.action: button
        for outcome in outcomes
        if not outcome.must_be_seen
        for button in outcome.onward_buttons
    }
    uses = Counter(button.label for button in by_action.values())
    told_apart = [_with_subject(b) if uses[b.label] > 1 else b for b in by_action.values()]
    kinds = list(uses)
    order = {action: kinds.index(button.label) for action, button in by_action.items()}
    return tuple(sorted(told_apart, key=lambda button: order[button.action])[:_MOST_BUTTONS])


def _with_subject(button: Button) -> Button:
    """Makes "Chart" into "Chart NABIL"."""
    label = f"{button.label} {button.action.partition(' ')[2]}".strip()
    return button.model_copy(update={"label": label})
