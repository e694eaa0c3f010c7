"""A text's words as the scores see them: its stems, and the marks of a finding or of a mood."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from graftwork.text.stopwords import FOREIGN_STOPWORDS, STOPWORDS
from graftwork.text.terms import stem
from graftwork.text.words import split, spoken

LETTERS = re.compile(r"[^\W\d]+")
"""Digits are no part of a term: BM25 counts as "bm"."""
ADDRESS = re.compile(r"\W*(?:https?://|www\.|@\w)")
OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7af]{2}")
SPECIFIC = re.compile(r"\d|[a-z][A-Z_]|[A-Z]_|\w\(\)|\w\w\.[a-z]{2}|`|^--\w")
FEELING = re.compile(
    r"!|\?\W*$|[\u2600-\u27bf\U0001f300-\U0001faff]"
    r"|^(?i:i|i['’]m|me|my|lol|lmao|omg|ugh|wtf|(?:ha)+h?|love|hate|sucks|awesome|amazing|excited|honestly)\W*$"
)


class Wording(NamedTuple):
    terms: list[str]
    """Stems in order, without stopwords, links and handles."""
    specifics: int
    """Figures and identifiers."""
    feelings: int
    """Exclamations, questions, emoji, moods and talk of oneself."""
    foreign: bool
    """Whether it seems to be in another language than English."""


def wording(text: str) -> Wording:
    terms, specifics, feelings, english = zip(*map(_chunk, text.split() or [""]), strict=True)
    return Wording(list(chain.from_iterable(terms)), sum(specifics), sum(feelings), sum(english) < 0)


def spellings(text: str, terms: Iterable[str]) -> list[str]:
    """These stems as the text first writes them."""
    written: dict[str, str] = {}
    for word in split(text):
        for letters in LETTERS.findall(word):
            written.setdefault(stem(letters.lower()), word.lower() if letters.istitle() else word)
    return [written[term] for term in terms if term in written]


@lru_cache(1 << 16)
def _chunk(chunk: str) -> tuple[tuple[str, ...], bool, bool, int]:
    if ADDRESS.match(chunk):
        return (), False, False, 0
    words = LETTERS.findall(spoken(chunk))
    terms = tuple([stem(word) for word in words if len(word) > 1 and word not in STOPWORDS])
    foreign = chunk.lower() in FOREIGN_STOPWORDS or bool(OTHER_SCRIPT.search(chunk))
    english = (chunk.lower() in STOPWORDS) - foreign
    return terms, chunk[:1] != "#" and bool(SPECIFIC.search(chunk)), bool(FEELING.search(chunk)), english
