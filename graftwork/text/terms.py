"""Prose and code as the same terms: `parseHTTPHeader`, `parse_http_header` and "parsing HTTP headers" all agree."""

import re
from functools import lru_cache
from itertools import chain

from graftwork.text.stopwords import STOPWORDS
from graftwork.text.wording import stem

WORD = re.compile(r"\w+")
PART = re.compile(r"[A-Z]+(?![a-z]{2})s?\d*|[A-Z]?[^\W\dA-Z_]+\d*|\d+")
URL = re.compile(r"https?://\S+")


@lru_cache(1 << 17)
def parts(word: str) -> tuple[str, ...]:
    """The stems of a word's parts, stopwords aside."""
    return tuple([stem(piece) for piece in map(str.lower, PART.findall(word)) if piece not in STOPWORDS])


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
