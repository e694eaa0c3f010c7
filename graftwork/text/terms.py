"""Prose and code as the same terms: `parseHTTPHeader`, `parse_http_header` and "parsing HTTP headers" all agree."""

import re
import threading
from functools import lru_cache
from itertools import chain

import Stemmer

from graftwork.text.stopwords import STOPWORDS
from graftwork.text.words import split

WORD = re.compile(r"\w+")
"""A word of prose, or a whole name."""
URL = re.compile(r"https?://\S+")

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


@lru_cache(1 << 15)
def stem(word: str) -> str:
    with _stemming:  # a stemmer keeps state between its steps
        return str(_stemmer.stemWord(word))


@lru_cache(1 << 15)
def parts(word: str) -> tuple[str, ...]:
    """The stems of a word's parts, stopwords aside."""
    return _stemmed(split(word))


@lru_cache(1 << 15)
def terms_of(word: str) -> tuple[str, ...]:
    """Its parts and, last, the whole of a compound name."""
    pieces = split(word)
    if len(pieces) > 1:
        pieces.append("".join(pieces))
    return _stemmed(pieces)


def stems(text: str) -> list[str]:
    return list(chain.from_iterable(map(parts, WORD.findall(URL.sub(" ", text)))))


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(terms_of, WORD.findall(text))))


def _stemmed(words: list[str]) -> tuple[str, ...]:
    return tuple([stem(word) for word in map(str.lower, words) if word not in STOPWORDS])
