"""Cuts a text into the passages that are embedded and searched."""

from bisect import bisect_right
from collections.abc import Sequence

UNCUT = 2000
"""An abstract or a post stays one passage, and so costs one pass of the model."""
PASSAGE = 600, 1200


def split(text: str, places: Sequence[tuple[int, str]] = ()) -> list[tuple[str, str]]:
    """Each passage with its place: the page or section where it starts, else its line."""
    if len(text) <= UNCUT:
        return [(text, places[0][1] if places else "")]
    from semantic_text_splitter import TextSplitter

    starts, passages = [start for start, _ in places], []
    line, counted = 1, 0
    for start, passage in TextSplitter(PASSAGE).chunk_indices(text):
        line, counted = line + text.count("\n", counted, start), start
        passages.append((passage, places[max(0, bisect_right(starts, start) - 1)][1] if places else f"line {line}"))
    return passages
