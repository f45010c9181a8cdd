"""Old names for a class's members and for a function's arguments."""

from collections.abc import Callable
from functools import wraps
from typing import Any


class RenamedMember:
    """A method or an attribute under its old name."""

    def __init__(self, new: str) -> None:
        self.new = new

    def __get__(self, instance: object, owner: type) -> Any:
        return getattr(owner if instance is None else instance, self.new)

    def __set__(self, instance: object, value: object) -> None:
        setattr(instance, self.new, value)


class MovedMember:
    """A method, property or constant that has left its class. It is imported when first used."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = load

    def __get__(self, instance: object, owner: type) -> Any:
        member = self._load()
        return member.__get__(instance, owner) if hasattr(member, "__get__") else member


def taking_old_keywords(function: Any, renamed: dict[str, str]) -> Any:
    """The function, also taking each key of `renamed` in place of its value."""
    from inspect import iscoroutinefunction  # slow to import, and most commands never come here

    def translated(named: dict[str, Any]) -> dict[str, Any]:
        for old, new in renamed.items():
            if old in named:  # it wins, since `dataclasses.replace` passes the new name as well
                named[new] = named.pop(old)
        return named

    def call(*given: Any, **named: Any) -> Any:
        return function(*given, **translated(named)) if named else function(*given)

    async def call_and_await(*given: Any, **named: Any) -> Any:
        return await call(*given, **named)

    wrapper = wraps(function)(call_and_await if iscoroutinefunction(function) else call)
    vars(wrapper)["renamed_arguments"] = renamed
    return wrapper
