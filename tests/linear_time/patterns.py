"""Finds every regular expression in the source, so that a new one is checked without being listed.

Pydantic's `pattern=` is left out: its engine is Rust's, which never backtracks.
"""

import ast
import importlib
import re
import tomllib
from pathlib import Path
from typing import NamedTuple

import regex

ROOT = Path(__file__).parents[2]
_ENGINES = {"re": re, "regex": regex}
_ANCHORED = {"match", "fullmatch"}
_CALLS = {"compile", "search", "sub", "subn", "split", "findall", "finditer", *_ANCHORED}
_STAND_IN = "name"
"""For the part of a pattern that is known only when it runs, such as the bot's name."""


class Found(NamedTuple):
    where: str
    pattern: object
    anchored: bool
    """Whether it is only ever tried at the start of a text."""


def modules():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for package in settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        for path in sorted((ROOT / package).rglob("*.py")):
            if re.search(r"^(?:import|from) (?:re|regex)\b", path.read_text(), re.MULTILINE):
                name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
                yield name.removesuffix(".__init__")


def patterns_in(name):
    module = importlib.import_module(name)
    tree = ast.parse(Path(module.__file__).read_text())
    for variable, value in vars(module).items():
        if not variable.startswith("__") and _is_assigned(variable, tree):
            for pattern in _held_by(value):
                yield Found(f"{name}.{variable}", pattern, _is_only_anchored(variable, tree))
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    for function in functions:
        for call in ast.walk(function):
            match call:
                case ast.Call(ast.Attribute(ast.Name("re" | "regex"), method)) if method in _CALLS:
                    pattern = _compiled(call, function, vars(module))
                    yield Found(f"{name}.{function.name}", pattern, method in _ANCHORED)


def _is_assigned(variable, tree):
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return any(name.id == variable and isinstance(name.ctx, ast.Store) for name in names)


def _held_by(value):
    if isinstance(value, re.Pattern | regex.Pattern):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _held_by(item)


def _is_only_anchored(variable, tree):
    nodes = list(ast.walk(tree))
    uses = [n for n in nodes if getattr(n, "id", "") == variable and isinstance(n.ctx, ast.Load)]
    anchored = [n.value for n in nodes if isinstance(n, ast.Attribute) and n.attr in _ANCHORED]
    return bool(uses) and all(use in anchored for use in uses)


def _compiled(call, function, known):
    assigned = {
        ast.unparse(node.targets[0]): node.value
        for node in ast.walk(function)
        if isinstance(node, ast.Assign)
    }

    def value(node):
        if isinstance(node, ast.JoinedStr):
            return "".join(str(value(part)) for part in node.values)
        node = node.value if isinstance(node, ast.FormattedValue) else node
        try:
            return eval(ast.unparse(assigned.get(ast.unparse(node), node)), dict(known))
        except NameError:
            return _STAND_IN

    source = value(call.args[0])
    source = source.decode() if isinstance(source, bytes) else source
    given = (
        value(node)
        for node in (*call.args[1:], *(k.value for k in call.keywords))
        if _is_flag(node)
    )
    lists = {name: [_STAND_IN] for name in re.findall(r"\\L<(\w+)>", source)}
    return _ENGINES[call.func.value.id].compile(source, sum(given), **lists)


def _is_flag(node):
    return re.match(r"(?:re|regex)\.[A-Z]", ast.unparse(node))
