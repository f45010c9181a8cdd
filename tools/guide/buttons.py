"""Buttons that open the guide."""

from messaging.replies import Button
from messaging.words import Words
from tools.guide.articles import articles


def article_button(words: Words, article_id: str) -> Button:
    title = articles()[article_id].title(words.language)
    return Button.running(f"📖 {title}", f"guide {article_id}")


def topic_button(words: Words, topic: str) -> Button:
    return Button.running(words(f"guide_topics.{topic}"), f"guide {topic}")


def contents_button(words: Words) -> Button:
    return Button.running(words("guide.contents"), "guide")
