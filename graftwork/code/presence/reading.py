"""The close reading: the model compares a claim with the few places that are most like it."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graftwork.code.index import Index
from graftwork.code.index.windows import Scores
from graftwork.code.presence.places import Places, best_lines
from graftwork.code.presence.wanted import Wanted
from graftwork.core.engine import Engine
from graftwork.graph.model import ANY, CODE, PROJECT_DOCS
from graftwork.text.terms import terms_of
from graftwork.text.words import spoken

if TYPE_CHECKING:
    from graftwork.classifiers.embedder import Embedder, Encoded

PASSAGE_CHARACTERS = 200
CLAIM_CHARACTERS = 400
NEIGHBOURS = 20
USUAL_STANDOUT = 0.1
"""Assumed of a project that has too few descriptions to tell."""
WORD_OR_MARK = re.compile(r"[^\W_]+|\S")


class Reading(NamedTuple):
    salience: Scores
    """How much each of the claim's terms adds to its meaning, as a share of the most."""
    likeness: dict[int, float]
    """The claim's cosine with the passage around each line that was read."""
    standout: float
    """How much closer the closest description of code is than the next few: one thing answers, not a whole subject."""


def read(engine: Engine, index: Index, wanted: Wanted, places: Places, is_step: bool) -> Reading:
    """The places of a step are not read: to the model, a thing and a small change to it are the same."""
    embedder = engine.embedder
    text = wanted.text.replace("`", "")[:CLAIM_CHARACTERS]
    claim = embedder.encode(text)
    salience = _salience(embedder, text, claim, list(places.rows))
    lines = [] if is_step else best_lines(index, places, salience)
    likeness = {line: float(embedder.encode(passage(index, line)).vector @ claim.vector) for line in lines}
    cosines = [match.score for match in engine.store.search_vector(claim.vector, [CODE, PROJECT_DOCS], ANY, NEIGHBOURS)]
    standout = cosines[0] - sum(cosines) / NEIGHBOURS if len(cosines) == NEIGHBOURS else USUAL_STANDOUT
    return Reading(salience, likeness, standout)


def passage(index: Index, line: int) -> str:
    """The line and its neighbours, as plain words."""
    file, position = index.place(line)
    lines = index.texts([file])[file]
    before = spoken(" ".join(lines[max(0, position - 1) : position]))[-PASSAGE_CHARACTERS // 3 :]
    return f"{before} {spoken(' '.join(lines[position : position + 2]))}"[:PASSAGE_CHARACTERS]


def _salience(embedder: "Embedder", text: str, claim: "Encoded", terms: list[str]) -> Scores:
    """A text's vector is the sum of its tokens' states, so each word's part in it can be read off."""
    shares = (claim.states @ claim.vector).tolist()
    by_term: dict[str, float] = {}
    position = 1
    for word in WORD_OR_MARK.findall(text):
        size = max(1, embedder.count_tokens(word))
        share = sum(shares[position : position + size]) / size**0.5
        position += size
        for term in terms_of(word):
            by_term[term] = max(by_term.get(term, 0.0), share)
    usual = sum(by_term.values()) / len(by_term) if by_term else 1.0
    salience: Scores = np.array([by_term.get(term, usual) for term in terms]).clip(0.05)
    salience /= salience.max()
    return salience**2
