"""Prose and code as the same terms: `parseHTTPHeader`, `parse_http_header` and "parsing HTTP headers" all agree."""

import re
import threading
from functools import lru_cache
from itertools import chain

import Stemmer

from graftwork.classifiers.stopwords import STOPWORDS

WORD = re.compile(r"\w+")
PART = re.compile(r"[A-Z]+(?![a-z]{2})s?\d*|[A-Z]?[^\W\dA-Z_]+\d*|\d+")
URL = re.compile(r"https?://\S+")
_stemmer, _lock = Stemmer.Stemmer("english", 0), threading.Lock()


@lru_cache(1 << 17)
def parts(word: str) -> tuple[str, ...]:
    """The stems of a word's parts, stopwords aside."""
    pieces = [piece for piece in map(str.lower, PART.findall(word)) if piece not in STOPWORDS]
    with _lock:  # a stemmer keeps state between its steps
        return tuple(_stemmer.stemWords(pieces))


@lru_cache(1 << 17)
def terms_of(word: str) -> tuple[str, ...]:
    """Its parts and, for a compound name, the whole as well."""
    if len(pieces := PART.findall(word)) < 2:
        return parts(word)
    return *parts(word), *parts("".join(pieces).lower())[:1]


def spoken(code: str) -> str:
    """As plain words, which the model reads better than names and punctuation."""
    return " ".join(PART.findall(code)).lower()


def stems(text: str) -> list[str]:
    return list(chain.from_iterable(map(parts, WORD.findall(URL.sub(" ", text)))))


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(terms_of, WORD.findall(text))))
