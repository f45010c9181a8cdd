"""python-telegram-bot with pydantic-ai, given our prompt.

It streams from the model, but stores nothing, guards nothing, and sends no drafts or styles. So
wherever the two bots' work differs, this one does less.
"""

from pydantic_ai import Agent
from pydantic_ai.models.anthropic import AnthropicModelSettings
from telegram import Message
from telegram.constants import ChatAction

from benchmarks.peers.polling import poll
from benchmarks.peers.tools import TOOLS
from config.files import read_text

agent = Agent(
    "anthropic:claude-sonnet-5-6",
    instructions=read_text("prompt.md"),
    tools=TOOLS,
    model_settings=AnthropicModelSettings(
        max_tokens=4096, anthropic_cache_instructions=True, anthropic_cache_tool_definitions=True
    ),
)


async def answer(message: Message) -> None:
    await message.reply_chat_action(ChatAction.TYPING)
    async with agent.run_stream(message.text) as run:
        text = await run.get_output()
    await message.reply_text(text)


if __name__ == "__main__":
    poll(answer)
