"""The guide's articles, as config/guide/ has them."""

from dataclasses import dataclass
from datetime import date
from functools import cache

from config.files import read_toml
from messaging.words import Language


@dataclass(frozen=True)
class Article:
    """One article. Its title and text are kept in a file for each language."""

    id: str
    topic: str
    sources: tuple[str, ...]
    """Publishers, and the kinds of source that the catalogues name under `guide_sources`."""
    gathered: date
    """When its sources were read."""
    asked_as: tuple[frozenset[str], ...]
    """It fits a question that has all the terms of any one of these sets."""
    see_also: tuple[str, ...]

    def title(self, language: Language) -> str:
        return str(read_toml(f"guide/{language}.toml")[self.id]["title"])

    def template(self, language: Language) -> str:
        """Its text, with a placeholder for each rate that the rules settle."""
        return str(read_toml(f"guide/{language}.toml")[self.id]["text"])


@cache
def articles() -> dict[str, Article]:
    """By id, in the order in which they are listed for browsing."""
    index = read_toml("guide/articles.toml")
    return {
        name: Article(
            id=name,
            topic=topic,
            sources=tuple(entry["sources"]),
            gathered=entry.get("gathered", index["gathered"]),
            asked_as=tuple(frozenset(terms.split()) for terms in entry["asked_as"]),
            see_also=tuple(entry["see_also"]),
        )
        for topic, entries in index["topics"].items()
        for name, entry in entries.items()
    }


def topics() -> list[str]:
    return list(dict.fromkeys(article.topic for article in articles().values()))
