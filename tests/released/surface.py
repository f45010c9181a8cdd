"""Lists what a release offers to programs and operators, for tests/test_compatibility.py.

To remake the listing, from the top of the checkout:

    old=$(mktemp -d) && git archive 205874f | tar -x -C "$old"
    pip install telegramify-markdown  # which that release imports
    PYTHONPATH=$old python -P tests/released/surface.py > tests/released/surface.txt

Each line is a kind, a name and, for what can be called, its parameters. Those are written as in
Python, with `=` after each that has a default.
"""

import ast
import inspect
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel

LAYERS = ("agent", "bots", "config", "market", "messaging", "portfolio", "store", "tools")
_SPECIAL_METHODS = {
    f"__{name}__"
    for name in "call iter len contains getitem enter exit aenter aexit aiter await".split()  # noqa: SIM905
}


def parameters_of(function):
    written, last = [], None
    if isinstance(function, type) and issubclass(function, BaseModel):
        function.model_rebuild()  # one whose building is deferred has no signature until then
    for parameter in inspect.signature(function).parameters.values():
        kind = parameter.kind
        if last == parameter.POSITIONAL_ONLY != kind:
            written.append("/")
        if kind == parameter.KEYWORD_ONLY and last not in (kind, parameter.VAR_POSITIONAL):
            written.append("*")
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(kind, "")
        written.append(stars + parameter.name + "=" * (parameter.default is not parameter.empty))
        last = kind
    return written + ["/"] * (last == inspect.Parameter.POSITIONAL_ONLY)


def is_ours(thing):
    layer = (getattr(thing, "__module__", None) or "").partition(".")[0]
    return layer in (*LAYERS, "users", "compatibility")


@cache
def _syntax_of(module):
    return ast.parse(Path(sys.modules[module].__file__).read_text())


def members_of(cls):
    """Its methods, constants and fields, and the attributes that its methods set."""
    names = set()
    for base in filter(is_ours, cls.__mro__):
        names |= {*vars(base), *inspect.get_annotations(base), *getattr(base, "__members__", ())}
        for statement in _syntax_of(base.__module__).body:
            if isinstance(statement, ast.ClassDef) and statement.name == base.__name__:
                names |= {
                    node.attr
                    for node in ast.walk(statement)
                    if isinstance(node, ast.Attribute)
                    and isinstance(node.ctx, ast.Store)
                    and getattr(node.value, "id", "") == "self"
                }
    return {name for name in names if name in _SPECIAL_METHODS or not name.startswith("_")}


def _defined_in(module):
    for statement in _syntax_of(module.__name__).body:
        match statement:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.AnnAssign(ast.Name(name)):
                yield name
            case ast.Assign(targets):
                for node in (node for target in targets for node in ast.walk(target)):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        yield node.id
    yield from getattr(module, "__all__", ())


def _line(path, thing):
    if not (is_ours(thing) and (inspect.isclass(thing) or inspect.isroutine(thing))):
        return ["name", path]
    if inspect.isclass(thing) and (
        hasattr(thing, "__members__") or getattr(thing, "_is_protocol", False)
    ):
        return ["name", path]
    try:
        return [
            "async" if inspect.iscoroutinefunction(thing) else "call",
            path,
            *parameters_of(thing),
        ]
    except ValueError:  # a class with a built-in constructor
        return ["name", path]


def python_names():
    top = Path(import_module("agent").__file__).parent.parent
    for file in sorted(file for layer in LAYERS for file in (top / layer).rglob("*.py")):
        parts = file.relative_to(top).with_suffix("").parts
        if "migrations" in parts or "__main__" in parts:  # scripts, which importing would run
            continue
        module = import_module(".".join(parts).removesuffix(".__init__"))
        yield ["module", module.__name__]
        for name in sorted({name for name in _defined_in(module) if not name.startswith("_")}):
            thing, path = getattr(module, name), f"{module.__name__}:{name}"
            yield _line(path, thing)
            if inspect.isclass(thing) and thing.__module__ == module.__name__:
                for member in sorted(members_of(thing) - {"model_config", "model_post_init"}):
                    yield _line(f"{path}.{member}", getattr(thing, member, None))


def command_lines():
    from typer.main import get_command

    from bots.cli import app

    def walk(path, command):
        given = [p for p in command.params if p.param_type_name == "argument"]
        flags = [p for p in command.params if p not in given]
        yield [
            "cli",
            path,
            *(p.name + "=" * (not p.required) for p in given),
            "*",
            *(
                flag + "=" * (not p.required)
                for p in flags
                for flag in (*p.opts, *p.secondary_opts)
            ),
        ]
        for name, child in getattr(command, "commands", {}).items():
            yield from walk(f"{path}/{name}", child)

    return walk("nepse-mitra", get_command(app))


def chat_commands():
    from agent.commands import COMMANDS

    return (["command", name] for name in sorted(COMMANDS))


def tools():
    from tools.registry import TOOLS

    for name, tool in TOOLS.items():
        required, arguments = tool.input_schema.get("required", ()), tool.input_schema["properties"]
        yield ["tool", name, "*", *(name + "=" * (name not in required) for name in arguments)]


def settings():
    from config.settings import Settings

    for name, field in Settings.model_fields.items():
        variable = field.validation_alias or Settings.model_config["env_prefix"] + name
        for choice in getattr(variable, "choices", [variable]):
            yield ["setting", choice.upper()]
        for inner in getattr(field.annotation, "model_fields", ()):
            yield ["setting", f"{variable}__{inner}".upper()]


if __name__ == "__main__":
    for lines in (python_names, command_lines, chat_commands, tools, settings):
        for line in lines():
            sys.stdout.write(" ".join(line) + "\n")
