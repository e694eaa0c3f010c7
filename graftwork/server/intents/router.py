"""Ranks the routes for a request, by kernel ridge regression on their examples.

A sentence's vector mostly tells its subject, while the tool depends on what is asked. So two texts are compared four
ways: whole; by the tokens that look like asking; by their openings; and by the words that they share.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graftwork.classifiers.embedder import Embedder
from graftwork.classifiers.vectors import Vectors, unit
from graftwork.server.intents.forms import masked
from graftwork.server.intents.routes import Route

RIDGE = 0.3
MINOR = 0.4
"""The weight of openings and of shared words, beside 1 for the other two."""
FADE = 0.75
"""How much each token counts in the opening, beside the one before it."""
ROUTED_CHARACTERS = 400
"""What is wanted is said at the start; the rest is the text that it is wanted for."""


class Choice(NamedTuple):
    route: Route
    like: str
    """The route's example that is nearest to the request."""


class Router:
    def __init__(self, embedder: Embedder, routes: Sequence[Route], subjects: Sequence[str]) -> None:
        self.embedder = embedder
        self.routes = routes
        self.examples = [masked(example) for route in routes for example in route.examples]
        self.owners = np.repeat(np.arange(len(routes)), [len(route.examples) for route in routes])
        spread = Counter(term for example in self.examples for term in _terms(example))
        self.columns = {term: column for column, term in enumerate(spread)}
        self.rarity = np.array([math.log(len(self.examples) / times) for times in spread.values()], np.float32)
        states = self._states(self.examples)
        bare = {masked(template) for route in routes for template in route.templates}
        self.asking = _separator(
            np.concatenate([one[1:-1] for one, text in zip(states, self.examples, strict=True) if text in bare]),
            np.concatenate([one[2:-1] for one in self._states([f"about {subject}" for subject in subjects])]),
        )
        self.known = self._features(self.examples, states)
        kernel = self._likeness(self.known) + RIDGE * np.eye(len(self.examples))
        self.weights = np.linalg.solve(kernel, np.eye(len(routes))[self.owners])

    def rank(self, request: str, lean: float) -> list[Choice]:
        """Best first. `lean` is added to the score, about 0 to 1, of each route that only reads."""
        texts = [masked(request[:ROUTED_CHARACTERS])]
        likeness = self._likeness(self._features(texts, self._states(texts)))[0]
        scores = likeness @ self.weights + lean * np.array([route.only_reads for route in self.routes])
        nearest = {self.owners[example]: self.examples[example] for example in np.argsort(likeness)}
        return [Choice(self.routes[n], nearest[n]) for n in np.argsort(-scores)]

    def _states(self, texts: Sequence[str]) -> list[Vectors]:
        return self.embedder.map(lambda text: self.embedder.encode(text).states, texts)

    def _features(self, texts: Sequence[str], states: Sequence[Vectors]) -> list[Vectors]:
        wordings = np.zeros((len(texts), len(self.columns)), np.float32)
        for row, text in zip(wordings, texts, strict=True):
            known = [self.columns[term] for term in _terms(text) if term in self.columns]
            row[known] = self.rarity[known] / (np.linalg.norm(self.rarity[known]) or 1)
        wholes = [one.sum(axis=0) for one in states]
        askings = [np.clip(_with_bias(one) @ self.asking, 0.05, 1) ** 2 @ one for one in states]
        openings = [FADE ** np.arange(len(one) - 1) @ one[1:] for one in states]
        return [*(unit(np.array(pooled, np.float32)) for pooled in (wholes, askings, openings)), wordings]

    def _likeness(self, features: Sequence[Vectors]) -> Vectors:
        whole, asking, opening, wording = (given @ known.T for given, known in zip(features, self.known, strict=True))
        likeness: Vectors = np.exp(whole - 1) + np.exp(asking - 1) + MINOR * (opening + wording)
        return likeness


def _separator(ones: Vectors, zeros: Vectors) -> Vectors:
    """Linear weights that give about 1 for tokens like the first, and 0 for tokens like the second."""
    high = _with_bias(ones)
    low = _with_bias(zeros)
    spread = high.T @ high / len(high) + low.T @ low / len(low) + 0.001 * np.eye(high.shape[1])
    return np.linalg.solve(spread, high.mean(axis=0)).astype(np.float32)


def _with_bias(states: Vectors) -> Vectors:
    return np.hstack([unit(states), np.ones((len(states), 1), np.float32)])


def _terms(text: str) -> list[str]:
    """The start of each word, which serves as its stem, and each pair of those."""
    stems = [word[:5] for word in re.findall(r"\w+", text.lower())]
    return list(dict.fromkeys([*stems, *map(" ".join, pairwise(stems))]))
