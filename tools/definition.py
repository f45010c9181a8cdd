"""A tool is a typed function. Its signature is its schema, and its docstring its description."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from config.settings import Settings
from tools.bad_arguments import BadArguments
from tools.context import Role
from tools.results import Json, OutsideCall, Plan, PublicRefusal, Result

Function: TypeAlias = Callable[..., Awaitable[Result | Plan | OutsideCall]]


class Risk(StrEnum):
    """What a tool can do, which decides what it is given and whether it needs approval."""

    LOW = "low"
    """Public data and sums."""
    MEDIUM = "medium"
    """Reads the user's own data."""
    HIGH = "high"
    """Writes or sends. The model must ask; a typed command need not."""
    CRITICAL = "critical"
    """Moves money, deletes data or grants access. Everyone must ask, every time."""

    @property
    def writes(self) -> bool:
        return self in (Risk.HIGH, Risk.CRITICAL)


class _Terse(GenerateJsonSchema):
    """Leaves out what would cost tokens in every request and tell the model nothing."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        number: JsonSchemaValue = super().decimal_schema(schema)["anyOf"][0]
        return number


def _inline(schema: Any, definitions: Json) -> Any:
    if isinstance(schema, list):
        return [_inline(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inline(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {
        key: _inline(value, definitions)
        for key, value in schema.items()
        if not (key == "title" and isinstance(value, str))  # an argument may be called `title`
    }


def _always(_settings: Settings) -> bool:
    return True


@dataclass(frozen=True)
class Tool:
    """A function, with all that the runner, the model and commands need to know about it."""

    function: Function
    risk: Risk
    needs: Role
    offered: bool
    """Whether the model may call it. The others are for commands and buttons."""
    always_asks: bool
    """Whether even a typed command gets a card first."""
    derives: bool
    """Whether its figures follow from its arguments, and so are only as real as those."""
    noted: bool = field(default=False, kw_only=True)
    """Whether the model is told what it gave a command, even though it is not offered."""
    available: Callable[[Settings], bool] = field(default=_always, kw_only=True)
    """Whether it can work with these settings. If not, nobody can call it."""

    @property
    def is_noted(self) -> bool:
        """Whether the model may be told of a call.

        A tool that is not offered may hold what the model must not see, such as an address.
        """
        return self.offered or self.noted

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def input_schema(self) -> Json:
        schema = self._arguments.model_json_schema(schema_generator=_Terse)
        inlined: Json = _inline(schema, schema.pop("$defs", {}))
        return inlined

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _context, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)
        return create_model(self.name, __config__=config, **fields)

    def validate(self, arguments: object) -> dict[str, Any]:
        try:
            return dict(self._arguments.model_validate(arguments))
        except ValidationError as error:
            raise BadArguments(error) from error

    def check_permission(self, role: Role) -> None:
        if role < self.needs:
            raise PublicRefusal("anonymous" if role is Role.VISITOR else "not_permitted")


def tool(
    risk: Risk,
    *,
    needs: Role | None = None,
    offered: bool = True,
    always_asks: bool = False,
    derives: bool = False,
    noted: bool = False,
    available: Callable[[Settings], bool] = _always,
) -> Callable[[Function], Tool]:
    """A reading tool returns a `Result`. A writing one returns a `Plan` for the runner to apply."""
    least = Role.VISITOR if risk is Risk.LOW else Role.MEMBER
    return lambda function: Tool(
        function,
        risk,
        least if needs is None else needs,
        offered,
        always_asks or risk is Risk.CRITICAL,
        derives or risk.writes,
        noted=noted,
        available=available,
    )
