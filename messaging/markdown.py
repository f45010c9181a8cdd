"""Reads the model's Markdown into styled text, losing none of what it wrote."""

import re
from itertools import accumulate

from telegramify_markdown import convert
from telegramify_markdown.config import RenderConfig

from messaging.styled import Mark, Style, Styled

_STYLES: dict[str, Style] = {
    "bold": "bold",
    "italic": "italic",
    "strikethrough": "strikethrough",
    "code": "code",
    "pre": "pre",
    "text_link": "link",
}

# The converter drops these as markup, though in a chat about shares they are meant as text. Each
# passes through it disguised as a private-use character.
_LITERAL = re.compile(
    r"<"  # <SYMBOL> is not HTML
    r"|\$"  # nor are two prices a formula
    r"|(?<=[\d)])\*(?=[\d(])"  # 2*3*4
    r"|\|(?=\|)|(?<=\|)\|"  # a spoiler
    r"|\[(?=\^|[^\]\n]*\]:)"  # a footnote or link definition
)
_DISGUISES = {character: chr(0xE000 + n) for n, character in enumerate("<$*|[")}
_UNDISGUISE = str.maketrans({mask: character for character, mask in _DISGUISES.items()})

_CONFIG = RenderConfig.isolated()
_CONFIG.markdown_symbol.unordered_list_item = "•"
_CONFIG.markdown_symbol.image = ""
for _level in range(1, 5):
    setattr(_CONFIG.markdown_symbol, f"heading_level_{_level}", "")


def read_markdown(markdown: str) -> Styled:
    disguised = _LITERAL.sub(lambda match: _DISGUISES[match[0]], markdown)
    text, entities = convert(disguised, latex_escape=False, config=_CONFIG)
    if _lost_words(disguised, text + " ".join(f"{e.url} {e.language}" for e in entities)):
        return Styled(text=markdown.strip())
    index_at = _indexes_by_utf16_offset(text)
    marks = tuple(
        Mark(
            _STYLES[entity.type],
            index_at[entity.offset],
            index_at[entity.offset + entity.length],
            (entity.url or "").translate(_UNDISGUISE),
        )
        for entity in entities
        if entity.type in _STYLES
    )
    styled = Styled(text=text.translate(_UNDISGUISE), marks=marks)
    return styled.slice(len(text) - len(text.lstrip("\n")), len(text.rstrip()))


def _lost_words(markdown: str, shown: str) -> bool:
    """Odd Markdown loses text, such as a table's spare cells. Raw text is better than a gap."""
    return any(word not in shown for word in set(re.findall(r"[^\W_]{2,}", markdown)))


def _indexes_by_utf16_offset(text: str) -> dict[int, int]:
    offsets = accumulate((1 + (character > "\uffff") for character in text), initial=0)
    return {offset: index for index, offset in enumerate(offsets)}
