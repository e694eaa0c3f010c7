"""What the user's decisions add to the potential that the code and the interests give.

It is ridge regression, on words, word pairs and meaning, of how far each decision was from that potential. So a
decision moves only the texts that are like it, and a few cannot move anything far.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any, Self

import numpy as np

from graftwork.classifiers.background import Background
from graftwork.classifiers.reading import Reading
from graftwork.classifiers.vectors import Exact, from_text, to_text, unit
from graftwork.text.stopwords import STOPWORDS

ACCEPTED = 3.0
"""What an accepted item counts as, a dismissed one being 0: the threshold of 0.6 is then one good idea in five."""
MEANING = 0.2
"""The vectors' share of the likeness of two texts. The rest is their words."""
CAUTION = 1.5
WORD = re.compile(r"\w\w+")
MOST_WORDS = 30_000

LEARNT_PASSAGES = 6

Features = dict[str, float]


def traits(background: Background, readings: Sequence[Reading]) -> tuple[Exact, list[Features]]:
    """What decisions are learnt from: each text's meaning, and the words of its opening."""
    vectors = np.array([reading.vectors.sum(axis=0) for reading in readings])
    words = [features(background, r.text.title, " ".join(r.text.passages[:LEARNT_PASSAGES])) for r in readings]
    return background.whiten(unit(vectors)), words


def features(background: Background, title: str, body: str) -> Features:
    """Words and pairs of words, weighted by count and rarity, at unit length.

    Stopwords and endings stay, since they tell what kind of text it is: a report, a review or a how-to.
    """
    heading, words = WORD.findall(title.lower()), WORD.findall(body.lower())
    counts = Counter([*heading, *heading, *words])
    rarity = {word: background.word_rarity(word) for word in counts}
    weights = {word: (1 + math.log(count)) * math.sqrt(rarity[word]) for word, count in counts.items()}
    for (a, b), count in Counter([*pairwise(heading), *pairwise(heading), *pairwise(words)]).items():
        weights[f"{a} {b}"] = (1 + math.log(count)) * math.sqrt((rarity[a] + rarity[b]) / 2)
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


@dataclass(frozen=True)
class Preferences:
    direction: Exact
    words: dict[str, float]
    """The strongest first."""

    @classmethod
    def fit(cls, vectors: Exact, texts: Sequence[Features], expected: Sequence[float], liked: Sequence[bool]) -> Self:
        likeness = MEANING * vectors @ vectors.T + (1 - MEANING) * _overlaps(texts)
        surprises = ACCEPTED * np.array(liked) - expected
        # Where accepted items are few, together they weigh as much as the dismissed ones.
        scarcity = max(1, liked.count(False) / (sum(liked) + 1))
        pulls = np.linalg.solve(likeness + np.diag(CAUTION / np.where(liked, scarcity, 1)), surprises)
        words: dict[str, float] = {}
        for text, pull in zip(texts, ((1 - MEANING) * pulls).tolist(), strict=True):
            for term, weight in text.items():
                words[term] = words.get(term, 0) + pull * weight
        strongest = sorted(words, key=lambda term: -abs(words[term]))[:MOST_WORDS]
        return cls(MEANING * pulls @ vectors, {term: round(words[term], 6) for term in strongest})

    def dump(self) -> list[Any]:
        return [to_text(self.direction), self.words]

    @classmethod
    def parse(cls, dumped: Sequence[Any]) -> Self:
        return cls(from_text(dumped[0]), dumped[1])

    def favourites(self, most: int) -> list[str]:
        """The single words that most raise a text."""
        liked = (word for word, weight in self.words.items() if weight > 0 and " " not in word)
        return list(islice((word for word in liked if word not in STOPWORDS), most))

    def shifts(self, vectors: Exact, texts: Sequence[Features]) -> list[float]:
        words = self.words
        by_words = [sum([words[term] * weight for term, weight in text.items() if term in words]) for text in texts]
        shifts: list[float] = (vectors @ self.direction + by_words).tolist()
        return shifts


def _overlaps(texts: Sequence[Features]) -> Exact:
    """The dot product of each pair of texts. Only a term that two of them have needs a column."""
    counts = Counter(term for text in texts for term in text)
    columns = {term: column for column, term in enumerate(term for term, count in counts.items() if count > 1)}
    rows = np.zeros((len(texts), len(columns)))
    for row, text in zip(rows, texts, strict=True):
        shared = [term for term in text if term in columns]
        row[[columns[term] for term in shared]] = [text[term] for term in shared]
    overlaps = rows @ rows.T
    np.fill_diagonal(overlaps, 1)
    return overlaps
