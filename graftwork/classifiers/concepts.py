"""Concepts: the key phrases of a text, read from the token states of the pass that made its vector.

Every stretch of up to five words between stopwords and punctuation is scored by a logistic model. Its weights, in
concept_weights.json, are fitted by benchmarks/fit_concepts.py on the training part of Inspec (Hulth 2003).
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import orjson

from graftwork.classifiers.names import concept_name, singular, spelt_out
from graftwork.text.stopwords import FILLERS, FOREIGN_STOPWORDS, GENERIC, STOPWORDS

if TYPE_CHECKING:
    from graftwork.classifiers.embedder import Embedder, Encoded

WEIGHTS = Path(__file__).with_name("concept_weights.json")
CHUNK = re.compile(r"\S+|\n(?![a-z])")
WORD = re.compile(r"(\W*)(\w+(?:[-\u2010\u2011./]\w+)*(?:\+\+|#)?)((?:['’]s)?\W*)")
NO_WORD = re.compile(r"[\d.,/-]+[a-zA-Z]{0,3}$|.$|.{40}|(?:e\.g|i\.e|www\..*)$|.*[\u0e00-\u0e7f\u3040-\u9fff]")
DEFINITION = re.compile(r"\(([A-Z][A-Za-z]{0,6}[A-Z]s?)\)")
ADVERB = re.compile(r"[a-z]{2,}(?:al|ant|ate|ct|e|ed|ent|ful|ing|ous|ss|[dkrtw]|i)ly$")
VERB_BEFORE = frozenset({"a", "an", "the", "its", "their", "your", "our", "them", "itself", "nothing", "everything"})
VERB_AFTER = frozenset({"can", "cannot", "could", "may", "might", "must", "should", "will", "would", "we", "We", "you"})
"""The word just before one of the first set, or just after one of the second, is a verb."""
LONGEST = 5
MOST_CONCEPTS = 10
FLOOR = -2.2
"""In log odds: one chance in ten."""
PROBES = "before", "first", "last", "after", "inside"
"""The tokens, in and around a phrase, whose states are read."""


class Chunk(NamedTuple):
    """What stands between two spaces. `start` and `end` count its tokens up to either end of the word in it."""

    tokens: int
    word: str = ""
    start: int = 0
    end: int = 0
    generic: bool = False
    capitals: bool = False
    stopword: str = ""


class Word(NamedTuple):
    text: str
    start: int
    end: int
    generic: bool
    capitals: bool


class Weights(NamedTuple):
    probes: list[list[float]]
    """A row for each of PROBES. They hold for one model only, and are empty for any other."""
    closeness: float
    lengths: list[float]
    opens_run: float
    closes_run: float
    generic_first: float
    generic_last: float
    capitals: float
    lateness: float


class Phrase(NamedTuple):
    score: float
    """Log odds that an indexer would choose it."""
    written: str


class PhraseFinder:
    def __init__(self, embedder: "Embedder") -> None:
        fitted = orjson.loads(WEIGHTS.read_bytes())
        self.weights = Weights(**fitted.get(embedder.checksum, fitted["any"]))
        self._probes = np.array(self.weights.probes or np.zeros((len(PROBES), embedder.dimensions)), np.float32).T
        self._count = embedder.count_tokens
        self._chunk = lru_cache(1 << 16)(self._parse)

    def runs(self, text: str, tokens: int) -> Iterator[list[Word]]:
        """The stretches of content words that lie within the first `tokens` tokens."""
        run: list[Word] = []
        position, before = 1, ""
        for size, word, start, end, generic, capitals, stopword in map(self._chunk, CHUNK.findall(text)):
            if position + end >= tokens:
                break
            if run and (start or not word):
                yield run[:-1] if stopword in VERB_BEFORE else run
                run = []
            if word and before not in VERB_AFTER:
                run.append(Word(word, position + start, position + end, generic, capitals))
                if end < size:
                    yield run
                    run = []
            position, before = position + size, stopword
        if run:
            yield run

    def phrases(self, text: str, encoded: "Encoded") -> list[Phrase]:
        """The likely key phrases, best first. None overlaps a better one."""
        _, closeness, lengths, opens, closes, generic_first, generic_last, capitals, lateness = self.weights
        before, first, last, after, inside = (encoded.states @ self._probes).T.tolist()
        near = (encoded.states @ encoded.vector).tolist()
        scale = closeness * len(near) / sum(near)
        sums = [0.0, *accumulate([a + scale * b for a, b in zip(inside, near, strict=True)])]
        found = []
        for run in self.runs(text, len(near)):
            spans = []
            for i, (_, start, _, generic, capital) in enumerate(run):
                opening = before[start - 1] + first[start] + lateness * start + (0 if i else opens)
                opening += generic_first * generic + capitals * capital
                for j in range(i, min(i + LONGEST, len(run))):
                    _, _, end, plain, _ = run[j]
                    generic = generic and plain
                    score = opening + last[end - 1] + after[end] + (sums[end] - sums[start]) / (end - start)
                    score += lengths[j - i] + generic_last * plain + (closes if j == len(run) - 1 else 0)
                    if score > FLOOR and not generic:
                        spans.append((score, i, j + 1))
            taken: set[int] = set()
            for score, i, j in sorted(spans, reverse=True):
                if taken.isdisjoint(range(i, j)):
                    taken.update(range(i, j))
                    found.append(Phrase(score, " ".join([word.text for word in run[i:j]])))
        return sorted(found, reverse=True)

    def _parse(self, chunk: str) -> Chunk:
        tokens = self._count(chunk) if chunk != "\n" else 0
        parts = WORD.fullmatch(chunk)
        if not parts or "@" in parts[1] or NO_WORD.match(word := parts[2]):
            return Chunk(tokens)
        lower = word.lower()
        if (
            lower in STOPWORDS
            or lower in FILLERS
            or (lower in FOREIGN_STOPWORDS and not word.isupper())
            or ADVERB.match(lower)
        ):
            return Chunk(tokens, stopword=word if word in VERB_BEFORE and not parts[1] else chunk)
        start = self._count(parts[1]) if parts[1] else 0
        end = self._count(parts[1] + word) if parts[3] else tokens
        if not start < end <= tokens:
            return Chunk(tokens)
        return Chunk(tokens, word, start, end, singular(lower) in GENERIC, word[1:] != lower[1:])


finder_for = lru_cache(1)(PhraseFinder)


def best_concepts(phrases: Sequence[Sequence[Phrase]], texts: Sequence[str]) -> dict[str, str]:
    """From each passage's phrases, the text's concepts by name, with the spelling or acronym that it gives them."""
    defined = {acronym: name for text in texts for acronym, name in acronyms(text).items()}
    chances: dict[str, float] = {}
    written = {name: acronym for acronym, name in defined.items()}
    for passage in phrases:
        seen = set()
        for score, phrase in passage:
            name = concept_name(phrase)
            if defined:
                name = " ".join([defined.get(word, word) for word in name.split()])
            if name not in seen:
                seen.add(name)
                chances[name] = chances.get(name, 0) + 1 / (1 + math.exp(-score))
                written.setdefault(name, phrase)
    return {name: written[name] for name in sorted(chances, key=chances.__getitem__, reverse=True)[:MOST_CONCEPTS]}


def acronyms(text: str) -> dict[str, str]:
    """The concept name of each acronym that the text defines, as in "abstract syntax tree (AST)", and of its words."""
    defined = {}
    for found in DEFINITION.finditer(text):
        before = text[max(0, found.start() - 150) : found.start()].split()
        if words := spelt_out(found[1], [word.strip("\"'“”*") for word in before]):
            defined[concept_name(found[1].removesuffix("s"))] = concept_name(" ".join(words))
    return defined
