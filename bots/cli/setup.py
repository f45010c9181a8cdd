"""The command that gets a new operator started."""

import signal
from typing import TYPE_CHECKING

from bots.cli.running import execute

if TYPE_CHECKING:
    from config.settings import Settings


def setup() -> None:
    """Ask for each token, check it, and save it where only you can read it.

    Enter skips a token, or keeps the one that is set. Answers can also be piped in, one a line.
    """
    from bots.checkup.findings import silence_the_libraries
    from bots.setup.interview import interview

    async def work(settings: "Settings") -> None:
        silence_the_libraries(settings.log_level)
        # asyncio's own handler would leave Ctrl-C waiting until a question had been answered.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        await interview(settings)

    execute(work)
