"""What is ordinary: a fixed body of text that every score is set against.

The files beside this one were written by a model for this purpose, one text a line. They are embedded with whichever
model is configured, so nothing here is tied to the default one.
"""

import math
import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self
from uuid import uuid4

import numpy as np
import orjson

from graftwork.classifiers.vectors import Exact, Vectors, from_text, to_text, unit
from graftwork.text.stopwords import STOPWORDS
from graftwork.text.terms import stem
from graftwork.text.wording import wording

if TYPE_CHECKING:
    from graftwork.classifiers.embedder import Embedder

KINDS = "software", "world", "chatter", "promotion", "boilerplate"
GENRES = "instruction", "commentary", "chore", "training"
"""What a text about software may be doing when it proposes nothing; the last is to report on a trained model."""
SHRINKAGE = 0.005
"""Added to each variance before whitening: there are fewer texts here than dimensions."""
RAREST = 1e-5
COMMON_WORDS = 22_000


@cache
def texts() -> dict[str, list[str]]:
    return {kind: Path(__file__).with_name(f"{kind}.txt").read_text("utf-8").splitlines() for kind in KINDS}


@cache
def examples() -> dict[str, list[str]]:
    """Sentences by what they do. They are no part of what is ordinary, and only teach the probes of `genres`."""
    folder = Path(__file__).with_name("examples")
    return {genre: (folder / f"{genre}.txt").read_text("utf-8").splitlines() for genre in ("proposal", *GENRES)}


@dataclass(frozen=True)
class Background:
    vectors: Vectors
    whitening: Vectors
    substance: Vectors
    """A linear probe, its bias last: near 1 for a text that says something, near -1 for chatter and promotion."""
    genres: Vectors
    """A like probe for each of GENRES: near 1 for that genre, near -1 for a proposal."""
    frequencies: dict[str, float]
    """Each stem's share of ordinary text."""

    @classmethod
    def fit(cls, embedder: "Embedder") -> Self:
        lines = [line for some in texts().values() for line in some]
        kinds = np.array([kind for kind, some in texts().items() for _ in some])
        vectors = embedder.embed(lines)
        variances, axes = np.linalg.eigh(np.cov(vectors.T))
        whitening = (axes / np.sqrt(variances + SHRINKAGE)) @ axes.T
        said = np.isin(kinds, ["software", "world"])
        probes = [_probe(vectors, said, np.isin(kinds, idle)) for idle in (["chatter"], ["chatter", "promotion"])]
        substance = np.mean(probes, axis=0).astype(np.float32)
        frequencies = _frequencies(embedder.vocabulary(), lines)
        return cls(vectors, whitening.astype(np.float32), substance, _genre_probes(embedder), frequencies)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        try:
            *arrays, frequencies = orjson.loads(path.read_bytes())
        except (OSError, ValueError):
            return None
        vectors, whitening, substance, genres = map(from_text, arrays)
        return cls(vectors, whitening, substance, genres, frequencies)

    def save(self, path: Path) -> None:
        """Where it cannot be saved, the next process fits it again."""
        fields = [*map(to_text, (self.vectors, self.whitening, self.substance, self.genres)), self.frequencies]
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            (draft := path.with_name(uuid4().hex)).write_bytes(orjson.dumps(fields))
            os.replace(draft, path)

    def whiten(self, vectors: Vectors) -> Exact:
        """Unit vectors in which what all texts share, such as their register, counts for little."""
        centre, whitening = self._exact
        return unit((vectors - centre) @ whitening)

    def genres_of(self, vectors: Vectors) -> Exact:
        """A column for each of GENRES."""
        probes = self.genres.astype(np.float64)
        return vectors @ probes[:, :-1].T + probes[:, -1]

    def frequency(self, term: str) -> float:
        return self.frequencies.get(term, 0.0) + RAREST

    def rarity(self, term: str) -> float:
        """From about 1 for the commonest words to 7 for unknown ones."""
        return max(0.5, -math.log(100 * self.frequency(term)))

    @cached_property
    def word_rarity(self) -> Callable[[str], float]:
        """Of a word in lower case, rather than a stem."""
        return lru_cache(1 << 16)(lambda word: 1.0 if word in STOPWORDS else self.rarity(stem(word)))

    @cached_property
    def _exact(self) -> tuple[Exact, Exact]:
        return self.vectors.mean(axis=0, dtype=np.float64) / 2, self.whitening.astype(np.float64)


def _genre_probes(embedder: "Embedder") -> Vectors:
    vectors = embedder.embed([line for some in examples().values() for line in some])
    genres = np.array([genre for genre, some in examples().items() for _ in some])
    return np.array([_probe(vectors, genres == genre, genres == "proposal") for genre in GENRES], np.float32)


def _probe(vectors: Vectors, yes: np.typing.NDArray[np.bool], no: np.typing.NDArray[np.bool]) -> Exact:
    """Ridge regression, with both classes weighing the same."""
    rows = np.c_[vectors, np.ones(len(vectors))]
    weights = (yes / yes.sum() + no / no.sum()) * (yes | no).sum() / 2
    return np.linalg.solve(rows.T * weights @ rows + np.eye(rows.shape[1]), rows.T @ (weights * np.where(yes, 1, -1)))


def _frequencies(vocabulary: list[str], lines: list[str]) -> dict[str, float]:
    """Half from these texts, and half by Zipf's law from the tokenizer, which lists its words commonest first."""
    counts = Counter(term for line in lines for term in dict.fromkeys(wording(line).terms))
    total = counts.total()
    shares = {term: count / total / 2 for term, count in counts.items()}
    words = [word for word in vocabulary if word.isalpha() and len(word) > 1][:COMMON_WORDS]
    for rank, word in enumerate(words, 6):
        shares[stem(word.lower())] = shares.get(stem(word.lower()), 0) + 0.05 / rank
    return {term: float(f"{share:.3g}") for term, share in shares.items()}
