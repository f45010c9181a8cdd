"""Posts as Telegram's entities and keyboards. No markup is sent, so none can be injected."""

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity

from messaging.replies import OPEN_DIRECT_CHAT, Button
from messaging.text.styled import Styled, utf16_length

_BUTTON_STYLES = {"plain": None, "positive": "success", "negative": "danger"}
_BUTTONS_IN_A_ROW = 2


def entities(body: Styled) -> list[MessageEntity]:
    return [
        MessageEntity(
            type=MessageEntity.TEXT_LINK if mark.style == "link" else mark.style,
            offset=utf16_length(body.text[: mark.start]),
            length=utf16_length(body.text[mark.start : mark.end]),
            url=mark.url or None,
        )
        for mark in body.marks
    ]


def keyboard(buttons: tuple[Button, ...], bot_link: str) -> InlineKeyboardMarkup | None:
    keys = [_key(button, bot_link) for button in buttons]
    rows = [keys[n : n + _BUTTONS_IN_A_ROW] for n in range(0, len(keys), _BUTTONS_IN_A_ROW)]
    return InlineKeyboardMarkup(rows) if rows else None


def _key(button: Button, bot_link: str) -> InlineKeyboardButton:
    if button.action == OPEN_DIRECT_CHAT:
        return InlineKeyboardButton(button.label, url=f"{bot_link}?start=hello")
    style = _BUTTON_STYLES[button.style]
    return InlineKeyboardButton(button.label, callback_data=button.action, style=style)
