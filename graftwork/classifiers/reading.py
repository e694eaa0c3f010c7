"""One pass of the model over a text: its vectors and its concepts. Scoring needs nothing more."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graftwork.classifiers.concepts import phrases
from graftwork.classifiers.embedder import Embedder
from graftwork.classifiers.names import concept_name
from graftwork.classifiers.vectors import Vectors

MOST_CONCEPTS = 10


class Text(NamedTuple):
    title: str
    passages: Sequence[str]
    source_type: str = "document"


class Reading(NamedTuple):
    text: Text
    vectors: Vectors
    """One per passage."""
    concepts: dict[str, str]
    """Best first: each name, with the way that the text writes it."""


def model_input(title: str, passage: str) -> str:
    return f"{title}\n{passage}" if title and not passage.startswith(title) else passage


def read(embedder: Embedder, texts: Sequence[Text]) -> list[Reading]:
    def one(passage: str) -> tuple[Vectors, dict[str, float]]:
        encoded = embedder.encode(passage)
        return encoded.vector, phrases(embedder, passage, encoded)

    results = iter(embedder.map(one, [model_input(text.title, p) for text in texts for p in text.passages]))
    return [_combine(text, [next(results) for _ in text.passages]) for text in texts]


def _combine(text: Text, parts: list[tuple[Vectors, dict[str, float]]]) -> Reading:
    scores = defaultdict[str, float](float)
    written: dict[str, str] = {}
    for _, found in parts:
        for name, (phrase, score) in {concept_name(p): (p, score) for p, score in found.items()}.items():
            scores[name] += score
            written.setdefault(name, phrase)
    best = sorted(scores, key=lambda name: -scores[name])[:MOST_CONCEPTS]
    return Reading(text, np.array([vector for vector, _ in parts]), {name: written[name] for name in best})
