"""Concepts: the phrases whose token states lie closest to the whole text's vector."""

import re

import numpy as np

from graftwork.classifiers.embedder import Embedder, Encoded
from graftwork.classifiers.names import concept_name
from graftwork.classifiers.stopwords import STOPWORDS
from graftwork.classifiers.vectors import unit

PIECE = re.compile(r"https?://\S+|@\w+|\w+(?:-\w+)*|\S")
LONGEST = 4


def phrases(embedder: Embedder, text: str, encoded: Encoded) -> dict[str, float]:
    """Each stopword-delimited phrase that the model saw, as it is written, with its score."""
    spans: list[tuple[str, int, int]] = []
    run: list[str] = []
    start = position = 1
    for piece in [*PIECE.findall(text[:3000]), "."]:
        if (
            position < len(encoded.states)
            and piece[0].isalpha()
            and "/" not in piece
            and piece.lower() not in STOPWORDS
        ):
            run.append(piece)
            position += embedder.count_tokens(piece)
            continue
        if 0 < len(run) <= LONGEST and start < position < len(encoded.states) and concept_name(" ".join(run)):
            spans.append((" ".join(run), start, position))
        run = []
        start = position = position + embedder.count_tokens(piece)
    if not spans:
        return {}
    closeness = unit(np.array([encoded.states[a:b].sum(axis=0) for _, a, b in spans])) @ encoded.vector
    return {
        phrase: float(score) + 0.05 * phrase.count(" ") for (phrase, _, _), score in zip(spans, closeness, strict=True)
    }
