"""Cuts a text into the passages that are embedded and searched."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

UNCUT = 2000
"""An abstract or a post stays one passage, and so costs one pass of the model."""
PASSAGE = 600, 1200


def split(text: str, places: Sequence[tuple[int, str]] = ()) -> list[tuple[str, str]]:
    """Each passage with its place: the page or section where it starts, else its line. None runs over a page's end."""
    starts = [start for start, _ in places]
    breaks = [0, *(start for start, name in places[1:] if name.startswith("page ")), len(text)]
    if len(text) <= UNCUT and len(breaks) == 2:
        return [(text, places[0][1] if places else "")]
    from semantic_text_splitter import TextSplitter

    splitter, passages = TextSplitter(PASSAGE), []
    line, counted = 1, 0
    for page, end in pairwise(breaks):
        for offset, passage in splitter.chunk_indices(text[page:end]):
            line, counted = line + text.count("\n", counted, page + offset), page + offset
            place = places[max(0, bisect_right(starts, counted) - 1)][1] if places else f"line {line}"
            passages.append((passage, place))
    return passages or [("", "")]
