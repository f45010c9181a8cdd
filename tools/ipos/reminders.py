"""Fits an IPO's deadline to the user's checklist."""

from collections.abc import Sequence
from dataclasses import replace

from market.companies.issues import issue_key
from portfolio import ipo_applications, named_accounts
from portfolio.deadlines import Deadline
from portfolio.entries import MAIN_ACCOUNT
from tools.context import Personal


def is_of_an_ipo(deadline: Deadline) -> bool:
    return deadline.details.get("offer") == "ipo"


async def naming_who_has_not_applied(
    context: Personal, deadlines: Sequence[Deadline]
) -> list[Deadline]:
    """An IPO for which every account has applied is left out."""
    if not any(map(is_of_an_ipo, deadlines)):
        return [*deadlines]
    async with context.database.read() as connection:
        accounts = await named_accounts.every_name(connection, context.user) or [MAIN_ACCOUNT]
        applied = {
            (a.issue, a.account) for a in await ipo_applications.read(connection, context.user)
        }
    kept = []
    for deadline in deadlines:
        key = issue_key(str(deadline.details.get("company")))
        waiting = [name for name in accounts if (key, name) not in applied]
        if not is_of_an_ipo(deadline) or waiting == accounts == [MAIN_ACCOUNT]:
            kept.append(deadline)
        elif waiting:
            kept.append(replace(deadline, details=deadline.details | {"not_applied": waiting}))
    return kept
