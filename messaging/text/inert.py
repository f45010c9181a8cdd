"""Makes untrusted text harmless: no live link, no mention that notifies, no terminal escape.

Chat apps make links out of bare addresses by themselves, so dropping a link's style is not
enough. An address that is not on the operator's list is broken in the text, as `example[.]com`.
"""

from collections.abc import Sequence

import regex

from messaging.text.styled import Mark, Styled

LONGEST_ADDRESS = 300
"""No word this short is ever cut in two, which could make another address of its second half."""

# Controls, and the invisible characters that reorder text or hide in an address. The two joiners
# that Devanagari needs are kept.
_HIDDEN = regex.compile(r"[[\p{Cc}\p{Cf}]--[\n\t\u200c\u200d]]", regex.V1)
_WEB_ADDRESS = regex.compile(
    r"(?:https?://)?(?P<host>[a-z0-9-]+(?:\.[a-z0-9-]+)+)(?:[/?#][\w/?#=&%+~.-]*)?",
    regex.ASCII | regex.IGNORECASE,
)
_WORD = regex.compile(r"\S+")
_PUNCTUATION = "()[]<>.,;:!?\"'।"
_DOT = r"[.。．｡]"
_DEVANAGARI_DOMAINS = "भारत|भारोत|कॉम|नेट|संगठन"
_LINK_MAKER = regex.compile(
    rf"""
      :(?=//)
    | (?<=[\w\p{{S}}-]) {_DOT}
      (?= [\u200c\u200d]* (?: [\p{{L}}--\p{{Devanagari}}] \w | {_DEVANAGARI_DOMAINS} ))
      (?! (?:csv|xlsx?|json|pdf|png|toml) (?![\w.-]) )
    | (?<=\d\.\d{{1,3}}\.\d{{1,3}}) \. (?=\d)
    """,
    regex.V1 | regex.VERBOSE,
)
_PING = regex.compile(r"@(?=\w)|<(?=[!@#])")
_WORD_JOINER = "\u2060"


def visible(text: str) -> str:
    return _HIDDEN.sub("", text)


def make_inert(styled: Styled, hosts: Sequence[str]) -> Styled:
    styled = styled.with_characters({m.start(): "" for m in _HIDDEN.finditer(styled.text)})
    marks = [mark for mark in styled.marks if mark.style != "link" or _is_listed(mark.url, hosts)]
    changes = {match.start(): match[0] + _WORD_JOINER for match in _PING.finditer(styled.text)}
    for word in _WORD.finditer(styled.text) if _LINK_MAKER.search(styled.text) else ():
        address = word[0].strip(_PUNCTUATION)
        if len(word[0]) > LONGEST_ADDRESS or not _is_listed(address, hosts):
            for match in _LINK_MAKER.finditer(word[0]):
                changes[word.start() + match.start()] = f"[{match[0]}]"
    return Styled(text=styled.text, marks=tuple(map(_with_scheme, marks))).with_characters(changes)


def _is_listed(address: str, hosts: Sequence[str]) -> bool:
    match = _WEB_ADDRESS.fullmatch(address)
    if match is None:
        return False
    host = match["host"].lower()
    return any(host == listed or host.endswith(f".{listed}") for listed in hosts)


def _with_scheme(mark: Mark) -> Mark:
    if mark.style == "link" and "://" not in mark.url:
        return mark._replace(url=f"https://{mark.url}")
    return mark
