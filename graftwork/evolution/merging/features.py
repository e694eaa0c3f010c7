"""Which claims of one outside repository tell of the same feature: its README, docs, changelog and API each may."""

import re
from typing import NamedTuple

from graftwork.classifiers.verdict import ClaimVerdict
from graftwork.pipeline.excerpts import Excerpt
from graftwork.pipeline.scoring.features.wording import key_terms, product_terms

SAME_SUBJECT, SAME_GAP, SAME_WORDS = 0.4, 0.5, 0.82
"""The least cosine for two claims with one subject, for two that lack the same word, and for any other two."""
ONE_WORD = 0.6
"""A subject of one word says less."""
STEM_LENGTH = 9
"""Stems are cut to this, so that an instrumentor has to do with instrumentation."""
ANNOUNCED = re.compile(r"(?:(?i:add(?:s|ed)?|new|implement(?:s|ed)?|introduces?) )?`?([A-Z][a-z]+[A-Z]\w+)\b")


class Telling(NamedTuple):
    repository: str
    subject: frozenset[str]
    """The terms of its heading, of the class that it announces, or else of all its words."""
    is_named: bool
    """The subject is a name, and not just all its words."""
    words: frozenset[str]
    missing: frozenset[str]


def telling_of(excerpt: Excerpt, claim: ClaimVerdict) -> Telling:
    product = product_terms(excerpt.product)

    def terms(text: str) -> frozenset[str]:
        return frozenset(term[:STEM_LENGTH] for term in key_terms(text, product))

    announced = ANNOUNCED.match(claim["name"])
    name = "".join(claim["headings"][1:]) or (announced[1] if announced else "")
    words = terms(claim["statement"])
    return Telling(excerpt.repository, terms(name) or words, bool(name), words, terms(" ".join(claim["missing"])))


def is_same_feature(a: Telling, b: Telling, cosine: float) -> bool:
    if a.repository != b.repository:
        return False
    if a.subject == b.subject:
        return cosine >= (SAME_SUBJECT if len(a.subject) > 1 else ONE_WORD)
    if a.is_named and b.is_named and (a.subject < b.subject or b.subject < a.subject):
        return False  # an adaptive browser crawler is not the browser crawler
    if a.missing - b.missing and b.missing - a.missing:
        return False
    if not (a.subject <= b.words or b.subject <= a.words):
        return False
    return cosine >= (SAME_GAP if a.missing & b.missing else SAME_WORDS)
