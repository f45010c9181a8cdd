"""Commands with which an admin lets people in and shuts them out."""

from agent.commands.invocation import Command, Invocation
from users.people import Access


async def allow(command: Invocation) -> None:
    await _set_access(command, "member")


async def block(command: Invocation) -> None:
    await _set_access(command, "blocked")


async def admin(command: Invocation) -> None:
    await _set_access(command, "admin")


async def invite(command: Invocation) -> None:
    """NAME"""
    await command.call("invite_to_the_web", name=command.required())


async def _set_access(command: Invocation, access: Access) -> None:
    user = command.argument
    if len(user.split()) != 1:
        raise command.misused()
    if ":" not in user:  # a bare id is on the admin's own platform
        user = f"{command.turn.user.rpartition(':')[0]}:{user}"
    await command.call("set_access", user=user, access=access)


COMMANDS = (Command(allow), Command(block), Command(admin), Command(invite))
