"""Whether an outside tool's schema can be used, and whether arguments meet it."""

import json
import re
from collections.abc import Iterator

from jsonschema import Draft202012Validator, SchemaError  # type: ignore[import-untyped]
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from tools.mcp.pins import Definition
from tools.results import Json

_LONGEST_DEFINITION = 10_000
"""It is paid for in every request, and somebody has to read it."""
_ARGUMENT_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")


def flaw_in(definition: Definition) -> str | None:
    """A tool that the model's API refuses would fail every request, not only its own calls."""
    schema = definition.input_schema
    try:
        text = json.dumps([definition.description, schema], ensure_ascii=False, allow_nan=False)
        if len(text) > _LONGEST_DEFINITION:
            return f"its description and schema are over {_LONGEST_DEFINITION:,} characters"
        Draft202012Validator.check_schema(schema)
    except (SchemaError, ValueError, RecursionError):
        return "its schema is not valid JSON Schema (2020-12)"
    if schema.get("type") != "object" or schema.keys() & {"oneOf", "anyOf", "allOf"}:
        return "its schema is not one plain object"
    if not all(map(_ARGUMENT_NAME.fullmatch, schema.get("properties", ()))):
        return "an argument's name is not 1 to 64 letters, digits, _, . or -"
    if not all(reference.startswith("#") for reference in _references(schema)):
        return "its schema refers to another document"
    if not all(_leads_to_a_schema(reference, schema) for reference in _references(schema)):
        return "its schema refers to a part that it does not have"
    return None


def _leads_to_a_schema(reference: str, schema: Json) -> bool:
    resolver = Registry().with_resource("", DRAFT202012.create_resource(schema)).resolver()
    try:
        Draft202012Validator.check_schema(resolver.lookup(reference).contents)
    except (Unresolvable, SchemaError, ValueError, TypeError):
        return False
    return True


def _references(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        for key, value in schema.items():
            if key in ("$ref", "$dynamicRef") and isinstance(value, str):
                yield value
            yield from _references(value)
    elif isinstance(schema, list):
        for item in schema:
            yield from _references(item)


def problem_with(arguments: object, schema: Json) -> str | None:
    # With no registry of our own, the validator would fetch any address that a $ref names.
    validator = Draft202012Validator(schema, registry=Registry())
    problems = (
        f"{'.'.join(map(str, error.absolute_path))}: {error.message}".removeprefix(": ")
        for error in validator.iter_errors(arguments)
    )
    try:
        return "; ".join(problems) or None
    except (RecursionError, OverflowError):  # a schema that is its own part, or a vast number
        return "the arguments cannot be checked against the tool's schema"
