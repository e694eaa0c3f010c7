"""The stretch of a line that says what a claim says. Words that merely share a line of code say nothing."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from graftwork.text.terms import WORD, parts, terms_of

JOINT = re.compile(r"[ /-]|,? (?:[\w'’/-]+,? ){1,3}")
"""What may stand between two of the claim's words in a phrase: a space, or a few more words of prose."""
LEAST_SHARE = 0.2
"""Of the claim's weight."""
LONGEST_LINE = 2000


class Phrase(NamedTuple):
    start: int
    end: int
    terms: frozenset[str]


def best_phrase(line: str, weights: Mapping[str, float], names: Collection[str]) -> str:
    """The weightiest stretch that has two of the claim's terms, or is one of these names, if it tells enough."""
    best = ""
    most = LEAST_SHARE * sum(weights.values())
    for phrase in _phrases(line[:LONGEST_LINE], weights):
        weight = sum(weights[term] for term in phrase.terms)
        written = line[phrase.start : phrase.end]
        if weight > most and (len(phrase.terms) > 1 or written in names):
            best = written
            most = weight
    return best


def _phrases(line: str, wanted: Collection[str]) -> Iterator[Phrase]:
    """Each phrase, again with every word that adds a term to it."""
    last = None
    for word in WORD.finditer(line):
        terms = frozenset([term for term in terms_of(word[0])[-1:] if term in wanted] or parts(word[0]))
        if not terms or not all(term in wanted for term in terms):
            continue
        if last and JOINT.fullmatch(line, last.end, word.start()):
            last = Phrase(last.start, word.end(), last.terms | terms)
        else:
            last = Phrase(word.start(), word.end(), terms)
        yield last
