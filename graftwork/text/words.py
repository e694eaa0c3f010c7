"""How text and code are cut into words, and what both full-text indexes are fed so that they find the same things."""

import re
import unicodedata
from functools import lru_cache

WORD = re.compile(r"[^\W_]+")
HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
"""Where the parts of a camelCase name meet. Stored indexes were cut by it, so a change needs a migration."""
HAS_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))[A-Za-z0-9]*")
UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")


def split(text: str) -> list[str]:
    """The words, with names taken apart: `parseHTTPHeader_v2` gives parse, HTTP, Header and v2."""
    return WORD.findall(text if text.islower() else HUMP.sub(" ", text))


def spoken(code: str) -> str:
    """As plain words, which the model reads better than names and punctuation."""
    return " ".join(split(code)).lower()


def indexable(text: str) -> str:
    """The text with ligatures spelt out, camelCase words' parts added, and scripts without spaces cut into pairs."""
    if not text.isascii():
        text = UNSPACED.sub(_pairs, unicodedata.normalize("NFKC", text))
    if not HAS_HUMP.search(text):
        return text
    return text + "".join([_parts(word) for word in WORD.findall(text) if not word.islower()])


def terms(query: str) -> list[str]:
    """A query as plain words. No character of it has a meaning to either index."""
    return list(dict.fromkeys(WORD.findall(indexable(query).lower())))


@lru_cache(1 << 14)
def _parts(word: str) -> str:
    """Those of a camelCase word, each after a space. Empty for any other word."""
    return f" {HUMP.sub(' ', word)}" if HAS_HUMP.search(word) else ""


def _pairs(run: re.Match[str]) -> str:
    letters = run[0]
    pairs = [letters[start : start + 2] for start in range(len(letters) - 1)]
    return f" {' '.join([*letters, *pairs])} "
