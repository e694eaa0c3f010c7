"""What both full-text indexes are fed, so that they find the same things."""

import re
import unicodedata

WORD = re.compile(r"[^\W_]+")
HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
HAS_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))[A-Za-z0-9]*")
UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")


def indexable(text: str) -> str:
    """The text with ligatures spelt out, camelCase words' parts added, and scripts without spaces cut into pairs."""
    if not text.isascii():
        text = UNSPACED.sub(_pairs, unicodedata.normalize("NFKC", text))
    if not HAS_HUMP.search(text):
        return text
    return " ".join([text, *(HUMP.sub(" ", word) for word in WORD.findall(text) if HAS_HUMP.search(word))])


def terms(query: str) -> list[str]:
    """A query as plain words. No character of it has a meaning to either index."""
    return list(dict.fromkeys(WORD.findall(indexable(query).lower())))


def _pairs(run: re.Match[str]) -> str:
    letters = run[0]
    return f" {' '.join([*letters, *(letters[i : i + 2] for i in range(len(letters) - 1))])} "
