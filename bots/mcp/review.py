"""What the operator reads before accepting an outside tool."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from typing import Self

from config.mcp_servers import OutsideServer, offered_name
from store.database import Database
from tools.mcp import pins
from tools.mcp.pins import Definition, Pin
from tools.mcp.protocol import Listing
from tools.mcp.schemas import flaw_in
from tools.mcp.showing import spelt_out

_RISKS = {
    "high": "each call needs its user's tap",
    "medium": "the model calls it unasked, and a group does not see the result",
    "low": "the model calls it unasked, and a group sees the result",
}


@dataclass(frozen=True)
class Review:
    """A tool as its server now describes it, beside what the operator accepted."""

    name: str
    risk: str
    current: Definition | None
    """None if the server does not have the tool."""
    pin: Pin | None

    @classmethod
    async def of(
        cls, database: Database, name: str, server: OutsideServer, tool: str, listing: Listing
    ) -> Self:
        offered, current = offered_name(name, tool), listing.tools.get(tool)
        pin = await pins.compare(database, offered, current) if current else None
        return cls(offered, server.risk.get(tool, "high"), current, pin)

    @property
    def obstacle(self) -> str | None:
        """Why it cannot be accepted."""
        return flaw_in(self.current) if self.current else "the server has no such tool"

    @property
    def state(self) -> str:
        if obstacle := self.obstacle:
            return f"unusable: {obstacle}"
        if self.pin is None:
            return "new: not offered until accepted"
        return "changed: disabled until accepted" if self.pin.disabled else "accepted"

    def lines(self) -> Iterator[str]:
        """The server's words are behind a bar, so that they cannot pose as ours."""
        yield f"{self.name} ({self.state})"
        yield f"Risk: {self.risk}, so {_RISKS[self.risk]}."
        if self.current is None or self.obstacle:
            return
        yield "The model reads this text in every conversation, and may obey it:"
        yield from (f"│ {line}" for line in _text(self.current))
        if self.pin and self.pin.disabled:
            changes = list(unified_diff(_text(self.pin.definition), _text(self.current), n=1))[2:]
            yield "What changed:" if changes else "It changed, and has since changed back."
            yield from (f"│ {line.rstrip()}" for line in changes)
        yield f"Fingerprint: {self.current.fingerprint}"


def _text(definition: Definition) -> list[str]:
    schema = json.dumps(definition.input_schema, indent=2, sort_keys=True, ensure_ascii=False)
    return [spelt_out(line) for line in f"{definition.description}\n{schema}".split("\n")]
