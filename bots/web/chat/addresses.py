"""Each user has one web chat, whichever platform gave their id.

The chat of `web:abc` is `abc`, as `Address.direct` expects. That of `telegram:42` is `telegram:42`.
"""

from messaging.events import Address, Conversation

PLATFORM = "web"


def conversation_of(user: str, thread: str = "") -> Conversation:
    chat = user.removeprefix(f"{PLATFORM}:")
    return Conversation(address=Address(platform=PLATFORM, chat=chat, thread=thread), user=user)


def owner_of(address: Address) -> str:
    return address.chat if ":" in address.chat else f"{PLATFORM}:{address.chat}"
