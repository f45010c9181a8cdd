"""How a word sounds, so that its Devanagari and Latin spellings can be compared.

No trustworthy list of Devanagari company names exists, and most of those names are English words
written by ear. The vowels then vary freely, but the consonants hold.
"""

from functools import lru_cache

import regex

_CONSONANTS = dict(
    zip(
        "कखगघङचछजझञटठडढणतथदधनपफबभमयरलवशषसह",
        "k kh g gh n ch chh j jh n t th d dh n t th d dh n p ph b bh m y r l v sh sh s h".split(),  # noqa: SIM905
        strict=True,
    )
)
_VOWEL_SIGNS = dict(
    zip("ािीुूृेैोौॉॅ्", [*"aiiuu", "ri", "e", "ai", "o", "au", "o", "e", ""], strict=True)
)
_OTHERS = dict(
    zip("अआइईउऊऋएऐओऔऑंँः़", [*"aaiiuu", "ri", "e", "ai", "o", "au", "o", "n", "", "", ""], strict=True)
)
_DEVANAGARI = regex.compile(r"\p{Devanagari}")
_SYLLABLE = regex.compile(rf"([{''.join(_CONSONANTS)}])़?([{''.join(_VOWEL_SIGNS)}]?)")

_LETTER_NAMES = {
    "A": "ए", "B": "बि", "C": "सि", "D": "डि", "E": "इ", "F": "एफ", "G": "जि", "H": "एच",
    "I": "आइ", "J": "जे", "K": "के", "L": "एल", "M": "एम", "N": "एन", "O": "ओ", "P": "पि",
    "Q": "क्यु", "R": "आर", "S": "एस", "T": "टि", "U": "यु", "V": "भि", "W": "डब्ल्यु",
    "X": "एक्स", "Y": "वाइ", "Z": "जेड",
}  # fmt: skip
_LETTERS = {name: letter for letter, name in _LETTER_NAMES.items()}
_INITIALS = regex.compile(r"(?P<letter>\L<names>){2,8}", names=_LETTERS)
_SHORT_VOWELS = str.maketrans("ीूई", "िुइ", "\u200c\u200d")

_SOUNDS = [
    (regex.compile(spelling), sound)
    for spelling, sound in (
        (r"[ts]s?ion", "san"),
        (r"ture", "Car"),
        (r"(?<!c)c+h+", "C"),
        (r"c(?=[eiy])", "s"),
        (r"x|ksh", "ks"),
        (r"[cq]", "k"),
        (r"(?<=[aeir])g(?=[ey])|^g(?=en)|dge|z", "j"),
        (r"igh", "ai"),
        (r"(?<=[aeo])w(?![aeiou])", ""),
        (r"ph", "f"),
        (r"(?<=[^aeiou])h+", ""),
        (r"[vw]", "b"),
        (r"ee|y$", "i"),
        (r"oo", "u"),
        (r"ng(?![aeiou])", "n"),
        (r"(.)\1+", r"\1"),
    )
]


def is_devanagari(word: str) -> bool:
    return not word.isascii() and _DEVANAGARI.search(word) is not None


def transliterate(word: str) -> str:
    def syllable(match: regex.Match[str]) -> str:
        unspoken = match.end() == len(word) and not match[2]  # a word's last "a"
        return _CONSONANTS[match[1]] + ("" if unspoken else _VOWEL_SIGNS.get(match[2], "a"))

    word = word.translate(_SHORT_VOWELS).replace("ज्ञ", "ग्य")
    return "".join(_OTHERS.get(letter, letter) for letter in _SYLLABLE.sub(syllable, word))


def initials(word: str) -> str | None:
    """Reads letters spelt out in Devanagari: एनटीसी is NTC."""
    if word.isascii():
        return None
    match = _INITIALS.fullmatch(word.translate(_SHORT_VOWELS).replace("्ए", "ए").removesuffix("्"))
    return "".join(_LETTERS[name] for name in match.captures("letter")) if match else None


@lru_cache(maxsize=10_000)
def sound(word: str) -> str:
    """A key that spellings which sound alike in Nepali share, such as bikash and vikas."""
    spoken = transliterate(word) if is_devanagari(word) else word
    for spelling, replacement in _SOUNDS:
        spoken = spelling.sub(replacement, spoken)
    return spoken


@lru_cache(maxsize=10_000)
def skeleton(word: str) -> str:
    """Its consonants, after a mark if it begins with a vowel."""
    spoken = sound(word)
    consonants = regex.sub(r"(.)\1+", r"\1", regex.sub(r"[aeiouyh]", "", spoken))
    return ("'" if spoken[:1] in "aeiouy" else "h" if spoken[:1] == "h" else "") + consonants
