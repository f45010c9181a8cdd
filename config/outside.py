"""An MCP server that the operator attaches."""

from pydantic import BaseModel, ConfigDict


class OutsideServer(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    command: list[str]

    @property
    def secrets(self) -> tuple[str, ...]:
        return ()
