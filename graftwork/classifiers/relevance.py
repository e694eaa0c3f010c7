"""How closely a passage bears on the project's code, or on an interest.

Both give a margin: 0 where a passage just bears on it, about 3 for a close match, about -4 for no connection.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from graftwork.classifiers.background import Background
from graftwork.classifiers.vectors import Exact, Vectors, from_text, to_text, unit
from graftwork.text.fences import without_fences
from graftwork.text.wording import Wording, wording

MOST_PARTS = 6000
GRID = 512
"""Whitened vectors are rounded to whole multiples of 1/GRID, whose products float32 sums exactly in any order."""
SHARPNESS = 6
"""How much more the nearest parts count than the rest."""
OWN_SHARE, README_SHARE = 0.2, 0.2
"""The share of a relevant text's words that come from the project, and the README's share of those."""
CODE_BAR, CODE_SLOPE = 0.42, 14
CHANCE_MATCH = 0.4
FOCUSED = 2.5
"""The wordiness of a typical part of a project with one subject. A broader project's words tell less, in its own parts
and in texts about it alike, so its bar is lower."""
INTEREST_BAR, INTEREST_SLOPE, INTEREST_WORDS = 0.25, 14, 0.15
MARKUP = re.compile(r"(?ms)<[^>\n]*>|\[?!\[.*?\)(?:\]\(.*?\))?|\(?https?://\S+|^\s*(?:\.\. |:\w+:)[^\n]*")
RULE = re.compile(r"[=~#*`_-]{2,}|[#`|]")


class Part(NamedTuple):
    """A file, class or function or, where there is no code, a passage of the docs."""

    name: str
    text: str


def prose(readme: str) -> str:
    """Without badges, links, code and rules."""
    return " ".join(RULE.sub(" ", MARKUP.sub(" ", without_fences(readme))).split())


@dataclass(frozen=True)
class Code:
    background: Background
    names: Sequence[str]
    parts: NDArray[np.int8]
    weights: Vectors
    """Higher for the parts that are unlike anything ordinary. They sum to 1."""
    summary: Exact
    """The opening of the README, whitened."""
    words: dict[str, float]
    """How much likelier each stem is in a text about this project than in any text, as a logarithm."""
    bar: float

    @classmethod
    def fit(
        cls, background: Background, parts: Sequence[Part], vectors: Vectors, readme: str, summary: Vectors | None
    ) -> Self:
        ordinariness = (vectors.astype(np.float64) @ background.vectors.T).max(axis=1)
        kept = np.sort(np.argsort(ordinariness, kind="stable")[:MOST_PARTS])
        weights = np.exp(-4 * ordinariness[kept])
        weights /= weights.sum()
        whitened = background.whiten(vectors[kept])
        terms = [wording(parts[i].text).terms for i in kept]
        words = _vocabulary(background, terms, weights.tolist(), wording(readme).terms)
        breadth = min(0.7, max(0, FOCUSED - median(_wordiness(words, some) for some in terms)))
        return cls(
            background,
            [parts[i].name for i in kept],
            _on_grid(whitened).astype(np.int8),
            weights.astype(np.float32),
            unit(weights @ whitened) if summary is None else background.whiten(summary),
            words,
            round(CODE_BAR - 0.15 * breadth, 4),
        )

    def among(self, rivals: int) -> Self:
        """As one of several parts of a project. The more there are, the likelier one matches a text by chance."""
        return replace(self, bar=round(self.bar + CHANCE_MATCH * math.log(rivals) / CODE_SLOPE, 4))

    def dump(self) -> list[Any]:
        return [self.names, to_text(self.parts), to_text(self.weights), to_text(self.summary), self.words, self.bar]

    @classmethod
    def parse(cls, background: Background, dumped: Sequence[Any]) -> Self:
        names, parts, weights, summary, words, bar = dumped
        return cls(background, names, from_text(parts), from_text(weights), from_text(summary), words, bar)

    def margins(self, vectors: Vectors, texts: Sequence[Wording]) -> Exact:
        """Four signs: likeness to the code as a whole, to its nearest parts, to the README, and the project's words."""
        whitened = self.background.whiten(vectors)
        grid = _on_grid(whitened)
        cosines = grid @ self._parts
        whole = np.log((np.exp(SHARPNESS * cosines) * self.weights).sum(axis=1, dtype=np.float64)) / SHARPNESS
        nearest = _top_mean(cosines, 5) - _top_mean(grid @ self._ordinary, 3) / 2
        words = 0.3 * np.tanh(np.array([_wordiness(self.words, text.terms) for text in texts]) / 2.5)
        # A text in another language cannot have the project's words, so its meaning counts twice instead.
        words = np.where([text.foreign for text in texts], np.maximum(words, whole), words)
        score = whole + 0.2 * nearest + 0.05 * whitened @ self.summary + words
        margins: Exact = CODE_SLOPE * (score - self.bar)
        return margins

    def nearest(self, vector: Vectors, most: int) -> list[str]:
        """The parts that the passage is most like, leaving out those well behind the first."""
        cosines = _on_grid(self.background.whiten(vector)) @ self._parts
        close = np.flatnonzero(cosines >= cosines.max() - 0.08)
        return [self.names[i] for i in close[np.argsort(-cosines[close], kind="stable")[:most]]]

    def closeness(self, vectors: Vectors) -> Exact:
        """How like each passage is to its three nearest parts, whatever the rest of the project is about."""
        return _top_mean(_on_grid(self.background.whiten(vectors)) @ self._parts, 3)

    def telling(self, terms: Sequence[str], most: int) -> list[str]:
        """The stems that most mark the passage as being about this project."""
        return sorted({t for t in terms if self.words.get(t, 0) > 0.7}, key=lambda t: (-self.words[t], t))[:most]

    @cached_property
    def _parts(self) -> Vectors:
        return self.parts.T * np.float32(GRID**-2)

    @cached_property
    def _ordinary(self) -> Vectors:
        return _on_grid(self.background.whiten(self.background.vectors)).T * np.float32(GRID**-2)


@dataclass(frozen=True)
class Interests:
    background: Background
    names: Sequence[str]
    vectors: Vectors

    def margins(self, vectors: Vectors, texts: Sequence[Wording]) -> Exact:
        """A column for each interest: likeness in meaning, and the share of its words that the passage has."""
        shares = [
            [sum([share.get(t, 0.0) for t in dict.fromkeys(text.terms)]) for share in self._shares] for text in texts
        ]
        score = self.background.whiten(vectors) @ self.directions.T + INTEREST_WORDS * np.array(shares)
        margins: Exact = INTEREST_SLOPE * (score - INTEREST_BAR)
        return margins

    def telling(self, interest: int, terms: Sequence[str]) -> list[str]:
        return [term for term in self._shares[interest] if term in terms]

    @cached_property
    def directions(self) -> Exact:
        return self.background.whiten(self.vectors)

    @cached_property
    def _shares(self) -> list[dict[str, float]]:
        rarities = [{term: self.background.rarity(term) for term in wording(name).terms} for name in self.names]
        return [{term: rarity / sum(some.values()) for term, rarity in some.items()} for some in rarities]


def _vocabulary(
    background: Background, parts: Sequence[Sequence[str]], weights: Sequence[float], readme: Sequence[str]
) -> dict[str, float]:
    code: dict[str, float] = {}
    for terms, weight in zip(parts, weights, strict=True):
        for term in dict.fromkeys(terms):
            code[term] = code.get(term, 0) + weight
    total = sum(code.values())
    shares = {term: (1 - README_SHARE * bool(readme)) * mass / total for term, mass in code.items()}
    for term, count in Counter(readme).items():
        shares[term] = shares.get(term, 0) + README_SHARE * count / len(readme)
    odds = {term: 1 - OWN_SHARE + OWN_SHARE * share / background.frequency(term) for term, share in shares.items()}
    return {term: round(math.log(ratio), 3) for term, ratio in odds.items()}


def _wordiness(words: dict[str, float], terms: Sequence[str]) -> float:
    distinct, foreign = dict.fromkeys(terms), math.log(1 - OWN_SHARE)
    return sum([words.get(term, foreign) for term in distinct]) / math.sqrt(len(distinct) + 5)


def _on_grid(whitened: Exact) -> Vectors:
    return np.rint(GRID * whitened).clip(-127, 127).astype(np.float32)


def _top_mean(cosines: Vectors, count: int) -> Exact:
    count = min(count, cosines.shape[1])
    top: Exact = np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1, dtype=np.float64)
    return top
