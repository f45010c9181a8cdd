"""Telegram's updates as the agent's events."""

import re

import telegram

from messaging.events import Address, Attachment, AttachmentKind, Conversation, Message, Tap

PLATFORM = "telegram"
WANTED_UPDATES = ("message", "callback_query")

_COMMAND = re.compile(r"/(?P<name>\w+)(?:@(?P<bot>\w+))?(?P<rest>.*)", re.DOTALL)


def translate(update: telegram.Update, bot: telegram.User) -> Message | Tap | None:
    """None for what is not addressed to the bot. An edit is not a new message."""
    if update.message:
        return _message(update.message, bot)
    query = update.callback_query
    if query is None or query.message is None:
        return None
    conversation = _conversation(query.message, query.from_user.id)
    sender = query.from_user
    name = f"{sender.full_name} ({sender.username})" if sender.username else sender.full_name
    tap = Tap(conversation=conversation, action=query.data or "", tap_id=query.id, sender_name=name)
    own_chat = Address.direct(conversation.user)
    if not conversation.address.shared and conversation.address.chat != own_chat.chat:
        # The message is in someone else's direct chat, where nothing of this user's may go.
        conversation = Conversation(address=own_chat, user=conversation.user)
        return tap.model_copy(update={"conversation": conversation, "genuine": False})
    markup = getattr(query.message, "reply_markup", None)
    keys = [key.callback_data for row in markup.inline_keyboard for key in row] if markup else []
    shown = {"message_id": str(query.message.message_id), "genuine": query.data in keys}
    return tap.model_copy(update=shown)


def key_of(update: telegram.Update) -> str:
    """The key by which duplicates are dropped. An album's videos share one, to get one reply."""
    message = update.message
    if message and message.media_group_id and message.video:
        return f"{message.chat_id} {message.media_group_id}"
    return str(update.update_id)


def _conversation(message: telegram.MaybeInaccessibleMessage, sender: int) -> Conversation:
    # Outside a forum, a reply has a thread id too, which cannot be sent to.
    in_topic = isinstance(message, telegram.Message) and message.is_topic_message
    address = Address(
        platform=PLATFORM,
        chat=str(message.chat.id),
        thread=str(getattr(message, "message_thread_id", "")) if in_topic else "",
        shared=message.chat.type != telegram.Chat.PRIVATE,
    )
    return Conversation(address=address, user=f"{PLATFORM}:{sender}")


def _message(message: telegram.Message, bot: telegram.User) -> Message | None:
    # Anonymous admins and channels share a few stand-in users, so go by the chat they speak for.
    sender = message.sender_chat or message.from_user
    from_a_bot = isinstance(sender, telegram.User) and sender.is_bot
    text, attachments = (message.text or message.caption or "").strip(), _attachments(message)
    if sender is None or from_a_bot or message.is_automatic_forward or not (text or attachments):
        return None
    conversation = _conversation(message, sender.id)
    quoted = message.reply_to_message
    if quoted and quoted.forum_topic_created:  # every message in a topic "replies" to its opening
        quoted = None

    text, mentions = re.subn(rf"(?<!\S)@{bot.username}\b[,:]?", "", text, flags=re.IGNORECASE)
    # Someone else's words, so a command in them must not run as the user's own decision.
    text = f"> {text}" if message.forward_origin and text else text.strip()
    addressed = bool(
        mentions or not conversation.address.shared or (quoted and quoted.from_user == bot)
    )
    if command := _COMMAND.fullmatch(text):
        if command["bot"] and command["bot"].casefold() != str(bot.username).casefold():
            return None
        asked = command["name"].casefold() == "ask"
        addressed = addressed or asked or bool(command["bot"])
        text = command["rest"].strip() if asked else f"/{command['name']}{command['rest']}"
    elif not addressed:
        return None
    return Message(
        conversation=conversation,
        text=text,
        message_id=str(message.message_id),
        quoted=(quoted.text or quoted.caption or "") if quoted else "",
        attachments=attachments,
        anonymous=message.sender_chat is not None,
        overheard=not addressed,
    )


def _attachments(message: telegram.Message) -> tuple[Attachment, ...]:
    media = message.effective_attachment
    media = media[-1] if isinstance(media, tuple) else media  # a photo comes in several sizes
    if media is None:
        return ()
    attachment = Attachment(
        reference=getattr(media, "file_id", ""),
        name=getattr(media, "file_name", None) or "",
        size=getattr(media, "file_size", None) or 0,
        kind=_kind(message),
        album=message.media_group_id or "",
    )
    return (attachment,)


def _kind(message: telegram.Message) -> AttachmentKind:
    if message.document and not message.animation:
        return "picture" if (message.document.mime_type or "").startswith("image/") else "file"
    if message.photo:
        return "picture"
    return "voice" if message.voice or message.audio or message.video_note else "other"
