"""The command that gets a new operator started."""

from typing import TYPE_CHECKING

from bots.cli.running import execute, let_ctrl_c_interrupt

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
        let_ctrl_c_interrupt()
        await interview(settings)

    execute(work)
