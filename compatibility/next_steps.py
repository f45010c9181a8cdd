"""The next-step buttons as first released, by the tool's name. Results now declare their own."""

from collections.abc import Iterator

from messaging.replies import Button, Card
from messaging.words import Words
from tools.results import Json
from tools.runtime.outcome import Outcome


def with_next_steps(words: Words, tool: str, arguments: Json, outcome: Outcome) -> Card | None:
    """A card that has buttons keeps just those. A file is the end of its trail, and gets none."""
    card = outcome.card
    if card is None or outcome.status != "ok" or card.buttons or card.file:
        return card
    buttons = tuple(_steps(words, tool, arguments, outcome.payload))
    return card.model_copy(update={"buttons": buttons})


def _steps(words: Words, tool: str, arguments: Json, result: Json) -> Iterator[Button]:
    def refresh(command: str) -> Button:
        return Button.refreshing(words("steps.refresh"), command)

    def run(name: str, argument: str = "") -> Button:
        return Button.running(words(f"steps.{name}"), f"{name} {argument}".strip())

    symbol = result.get("symbol", "")
    match tool:
        case "get_stock_price":
            yield from (refresh(f"price {symbol}"), run("chart", symbol), run("alert", symbol))
        case "get_company_profile":
            yield from (run("chart", symbol), run("news", symbol), run("alert", symbol))
        case "get_index_value":
            index = result["index"].replace("_", " ")
            yield from (refresh(f"index {index}"), run("chart", f"{index} index"), run("market"))
        case "get_market_summary":
            yield from (refresh("market"), run("heatmap"))
        case "get_portfolio" if result.get("holdings"):
            account = f"account {arguments['account']}" if arguments.get("account") else ""
            yield from (refresh(f"portfolio {account}".strip()), run("allocation", account))
        case "get_watchlist":
            yield refresh("watchlist")
            return
        case "get_price_history" | "screen_stocks" | "get_announcements":
            pass
        case _:
            return
    yield run("sources")
