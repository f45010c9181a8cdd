"""Fits a post to a platform that shows only a few buttons on one message."""

from messaging.replies import Post, is_a_step
from messaging.text.styled import Styled


def fit_buttons(post: Post, most: int | None) -> list[Post]:
    """The post, then any further posts that its buttons need.

    A button that stands for a command is left off if there is no room, since the command can be
    typed. An answer to the card's question cannot, so it goes on a further post.
    """
    if most is None or len(post.buttons) <= most:
        return [post]
    answers = [button for button in post.buttons if not is_a_step(button.action)]
    steps = [button for button in post.buttons if is_a_step(button.action)]
    kept = (*answers, *steps[: max(0, most - len(answers))])
    first, *rest = (kept[start : start + most] for start in range(0, len(kept), most))
    further = (Post(body=Styled(text="…"), buttons=buttons) for buttons in rest)
    return [post.model_copy(update={"buttons": first}), *further]
