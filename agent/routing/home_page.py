"""A user's own page on a platform that has one, made of the tools' own cards."""

from messaging import platforms
from messaging.replies import Button, Card, Post
from messaging.text.styled import Styled
from tools.context import Caller
from tools.runtime.runner import Runner

_SECTIONS = {
    "market": "get_market_summary",
    "watchlist": "get_watchlist",
    "portfolio": "get_portfolio",
    "deadlines": "get_deadlines",
}


async def show_home(caller: Caller, runner: Runner) -> None:
    if platforms.named(caller.turn.conversation.address.platform).has_home_sections:
        await _show_sections(caller, runner)
    else:
        await _show_one_post(caller, runner)


async def _show_sections(caller: Caller, runner: Runner) -> None:
    for section, tool in _SECTIONS.items():
        outcome = await runner.call(caller, "tap", tool, {})
        if card := outcome.card_with_next_buttons:
            caller.turn.say(card, replaces=section)


async def _show_one_post(caller: Caller, runner: Runner) -> None:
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
