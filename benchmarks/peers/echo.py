"""The least that a Telegram bot can do."""

from telegram import Message

from benchmarks.peers.polling import poll


async def echo(message: Message) -> None:
    await message.reply_text(message.text or "")


if __name__ == "__main__":
    poll(echo)
