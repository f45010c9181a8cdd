"""Names, against the real list."""

import re
from random import Random

import pytest

from market.symbols.names import Ambiguous, Unknown
from tests.market.listed import real_names, real_securities


def found(text):
    match real_names().find(text):
        case Ambiguous(candidates):
            return {security.symbol for security in candidates}
        case Unknown():
            return None
        case security:
            return security.symbol


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("nabil", "NABIL"),
        ("Nabil Bank", "NABIL"),
        ("नबिलको", "NABIL"),
        ("nabilko", "NABIL"),
        ("krishi bikas bank", "ADBL"),
        ("कृषि विकास बैंक", "ADBL"),
        ("everst bank", "EBL"),
        ("machapuchre", "MBL"),
        ("green life hydro", "GLH"),
        ("chhimek microfinance", "CBBL"),
        ("नेपाल लाइफ इन्स्योरेन्सको", "NLIC"),
        ("नेसनल लाइफ", "NLICL"),
        ("ग्लोबल आईएमई बैंक", "GBIME"),
        ("हिमालयन डिस्टिलरी", "HDL"),
        ("एनटीसी", "NTC"),
        ("Nepal Bank", "NBL"),
        ("Civil Bank", "CBL"),
    ],
)
def test_a_name_resolves_in_either_script(text, symbol):
    assert found(text) == symbol


@pytest.mark.parametrize("text", ["Himalayan", "प्रभु", "siddhartha", "सानिमा", "nabl"])
def test_a_name_that_fits_several_is_never_guessed(text):
    assert isinstance(found(text), set)


@pytest.mark.parametrize("text", ["NLICK", "NABL", "पेट्रोल"])
def test_a_symbol_that_is_a_letter_off_is_not_taken_for_its_neighbour(text):
    assert found(text) is None


def test_every_listed_security_is_found_by_its_name_and_a_typo_finds_no_other():
    chance, shares = Random(1), 0
    companies = {s.name for s in real_securities() if s.instrument == "equity"}
    listed_words = {word for security in real_securities() for word in security.name.split()}
    for security in real_securities():
        under_its_issuers_name = security.instrument != "equity" and security.name in companies
        if security.status == "delisted" or under_its_issuers_name:
            continue
        result = found(security.name)
        assert security.symbol in (result if isinstance(result, set) else {result}), security.name
        word = max(re.findall("[A-Za-z]+", security.name), key=len)
        at = chance.randrange(1, max(2, len(word)))
        slip = word[:at] + word[at + 1 :]
        # Mailung without its g is no typo, but how another company spells it.
        if security.instrument == "equity" and len(word) > 5 and slip not in listed_words:
            shares, typo = shares + 1, found(security.name.replace(word, slip).lower())
            assert security.symbol in (typo if isinstance(typo, set) else {typo}), slip
    assert shares > 250
