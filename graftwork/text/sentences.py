"""Where the sentences of a text are, so that they can be quoted exactly."""

import re
from collections.abc import Iterator

ABBREVIATION = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bal)(?<!\bvs)(?<!\b[A-Z])"
END = re.compile(
    rf"""{ABBREVIATION}[.!?]["')”_*]*(?=\s+[^a-z\s])|[。！？]|\n(?=[ \t\r]*(?:\n|(?:[-*•●|]|#+|\d+\.) ))"""
)
"""A paragraph, heading, list item or table row ends a sentence too."""
NUMBER = re.compile(r"\d+\.")


def sentences(text: str, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, int]]:
    """The start and end of each in that part of the text, without the space around it."""
    stop = len(text) if stop is None else stop
    for end in (*(found.end() for found in END.finditer(text, start, stop)), stop):
        piece = text[start:end]
        if piece.strip() and not NUMBER.fullmatch(piece.strip()):  # a list item keeps its number
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
            start = end
