"""Cuts a text into the passages that are embedded and searched."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

UNCUT = 2000
"""An abstract or a post stays one passage, and so costs one pass of the model."""
PASSAGE = 600, 1200
STRETCH = 12_000
"""The splitter takes quadratic time over a paragraph, so one of twice this length is handed to it in pieces."""


def split(text: str, places: Sequence[tuple[int, str]] = ()) -> list[tuple[str, str]]:
    """Each passage with its place: the page or section where it starts, else its line. None runs over a page's end."""
    starts = [start for start, _ in places]
    pages = [start for start, name in places[1:] if name.startswith("page ")]
    if len(text) <= UNCUT and not pages:
        return [(text, places[0][1] if places else "")]
    from semantic_text_splitter import TextSplitter

    splitter = TextSplitter(PASSAGE)
    passages = []
    line = 1
    counted = 0
    for start, end in pairwise(sorted({0, *pages, *_cuts_in_long_paragraphs(text), len(text)})):
        for offset, passage in splitter.chunk_indices(text[start:end]):
            line += text.count("\n", counted, start + offset)
            counted = start + offset
            place = places[max(0, bisect_right(starts, counted) - 1)][1] if places else f"line {line}"
            passages.append((passage, place))
    return passages or [("", "")]


def _cuts_in_long_paragraphs(text: str) -> Iterator[int]:
    """After a line where there is one, else after a sentence, else after a word, else anywhere."""
    start = 0
    for paragraph in text.split("\n\n"):
        for limit in range(start + STRETCH, start + len(paragraph) - STRETCH, STRETCH):
            ends = (text.rfind(mark, limit - PASSAGE[1], limit) for mark in ("\n", ". ", "。", " "))
            yield next((end + 1 for end in ends if end >= 0), limit)
        start += len(paragraph) + 2
