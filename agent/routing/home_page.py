"""A user's own page on a platform that has one: their watchlist and their portfolio."""

from messaging.replies import Button, Card, Post
from messaging.text.styled import Styled
from tools.context import Caller
from tools.runtime.runner import Runner


async def show_home(caller: Caller, runner: Runner) -> None:
    turn = caller.turn
    outcomes = [
        await runner.call(caller, "tap", tool, {}) for tool in ("get_watchlist", "get_portfolio")
    ]
    cards = [outcome.card for outcome in outcomes if outcome.card]
    cards.append(Card(footer=(turn.words("help.home"),)))
    pages = [turn.addressed(card, turn.conversation.address) for card in cards]
    post = Post(
        body=Styled.join("\n\n", (page.post.body for page in pages)),
        buttons=(Button.refreshing(turn.words("steps.refresh"), "home"),),
    )
    turn.replies.append(pages[0].model_copy(update={"post": post}))
