"""One pass of the model over a text: its vectors and its concepts. Scoring needs nothing more."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graftwork.classifiers.concepts import Phrase, best_concepts, finder_for
from graftwork.classifiers.vectors import Vectors

if TYPE_CHECKING:
    from graftwork.classifiers.embedder import Embedder

ADDRESSING = re.compile(r"https?://[^\s<>)\]]+|^(?:RT )?(?:@\w+:? )+")


class Text(NamedTuple):
    title: str
    passages: Sequence[str]
    source_type: str = "document"
    places: Sequence[str] = ()
    """Where each passage starts, if that is known."""


class Reading(NamedTuple):
    text: Text
    vectors: Vectors
    """One per passage."""
    concepts: Mapping[str, str]
    """Best first: each name, with the way that the text writes it."""


def model_input(title: str, passage: str) -> str:
    """Without links and opening handles, which are not content and can take more tokens than the rest of a post."""
    return ADDRESSING.sub("", f"{title}\n{passage}" if title and not passage.startswith(title) else passage)


def read(embedder: "Embedder", texts: Sequence[Text]) -> list[Reading]:
    finder = finder_for(embedder)

    def one(passage: str) -> tuple[Vectors, list[Phrase]]:
        encoded = embedder.encode(passage)
        return encoded.vector, finder.phrases(passage, encoded)

    results = iter(embedder.map(one, [model_input(text.title, p) for text in texts for p in text.passages]))
    readings = []
    for text in texts:
        vectors, phrases = zip(*[next(results) for _ in text.passages], strict=True)
        readings.append(Reading(text, np.array(vectors), best_concepts(phrases, [text.title, *text.passages])))
    return readings
