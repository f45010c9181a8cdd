"""Finds where today's code departs from the release's listing in surface.txt."""

import inspect
from importlib import import_module
from pathlib import Path

from tests.released import surface

RELEASED = [
    line.split() for line in Path(__file__).with_name("surface.txt").read_text().splitlines()
]


def _read(parameters):
    """The names that go by position, those that go by keyword, and those with a default."""
    names = [parameter.rstrip("=") for parameter in parameters]
    star = next((at for at, name in enumerate(names) if name.startswith("*")), len(names))
    slash = names.index("/") if "/" in names else 0
    return (
        [name for name in names[:star] if name != "/"],
        [name for name in names[slash:] if name[0] not in "*/"],
        {parameter[:-1] for parameter in parameters if parameter.endswith("=")},
    )


def in_parameters(old, new, renamed=None):
    """Why a call that fitted the old parameters might not fit the new."""
    renamed = renamed or {}
    old = [renamed.get(p.rstrip("="), p.rstrip("=")) + "=" * p.endswith("=") for p in old]
    (placed, named, optional), (now_placed, now_named, now_optional) = _read(old), _read(new)
    stars, now_stars = ({p.count("*") for p in each if p != "*"} - {0} for each in (old, new))
    for at, name in enumerate(placed):
        if at >= len(now_placed):
            if 1 not in now_stars:
                yield f"{name} has lost its place"
        elif name != now_placed[at] and name in named and name != "self":
            yield f"{now_placed[at]} is in the place of {name}"
    if 1 in stars and len(now_placed) > len(placed):
        yield f"{now_placed[-1]} takes one of the further arguments"
    if 2 not in now_stars:
        yield from (f"{name} is gone" for name in named if name not in now_named)
    if stars - now_stars:
        yield "it takes no further arguments"
    always_given = {*named, *now_placed[: len(placed)]} - optional
    for name in sorted({*now_placed, *now_named} - now_optional - always_given):
        yield f"{name} is now required"


def in_python_name(kind, path, parameters):
    module, _, dotted = path.partition(":")
    try:
        thing = import_module(module)
        for name in filter(None, dotted.split(".")):
            if kind == "name" and inspect.isclass(thing) and name in surface.members_of(thing):
                return
            thing = getattr(thing, name)
    except (ImportError, AttributeError):
        yield "it is gone"
        return
    if kind in ("call", "async"):
        if (kind == "async") != inspect.iscoroutinefunction(thing):
            yield "it has gained or lost `async`"
        function = thing.__init__ if inspect.isclass(thing) else thing
        renamed = getattr(function, "renamed_arguments", None)
        yield from in_parameters(parameters, surface.parameters_of(thing), renamed)
