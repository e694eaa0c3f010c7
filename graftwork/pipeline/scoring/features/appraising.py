"""The claims of an excerpt of an outside repository: one for each feature, with its worth to the project."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from graftwork.classifiers.claims.splitting import Claim, fingerprint_of
from graftwork.classifiers.claims.worth import Worth, log_odds
from graftwork.classifiers.profile import Profile, Score
from graftwork.classifiers.relevance import Code
from graftwork.classifiers.verdict import THRESHOLD, ClaimVerdict
from graftwork.code import index as code_index
from graftwork.code import presence
from graftwork.core.engine import Engine
from graftwork.pipeline.excerpts import Excerpt
from graftwork.pipeline.scoring import claim_verdicts
from graftwork.pipeline.scoring.features.lookup import Lookup, Told, look_up, prose_terms
from graftwork.pipeline.scoring.features.splitting import PAGE, Feature, features_of
from graftwork.pipeline.scoring.features.wording import product_terms, spoken
from graftwork.pipeline.scoring.subjects import Subject, embed_claims
from graftwork.text.terms import stems
from graftwork.text.wording import wording

RELEVANCE_BIAS, RELEVANCE_SLOPE = 2.4, 0.95
"""What the project lacks is bound to be less like it than what it has, so the bar is lower than for a whole text."""
FROM_PAGE = 0.75
"""A feature on a page that is on the project's subject makes up this share of its distance from that page."""
FARTHEST = -12.0
DETAIL = -1.6
"""For a section of a page whose whole subject the project lacks."""
WHOLLY_NEW = 0.55
BAR = 0.33
"""The chance of being useful from which a feature is an idea."""
SLOPE = 0.5


def claims_of_excerpt(
    engine: Engine, profile: Profile, subject: Subject, score: Score, excerpt: Excerpt
) -> list[ClaimVerdict]:
    """Best first. The profile has code."""
    assert profile.code
    code = profile.code
    features = features_of(excerpt, subject.text, partial(_is_about, code))
    if not features:
        return []
    product = product_terms(excerpt.product)
    statements = [_statement(feature, product) for feature in features]
    vectors = embed_claims(engine, [(subject, statement) for statement in statements])
    margins = code.margins(np.array(vectors), [wording(statement) for statement in statements]).tolist()
    index = code_index.current(engine)
    prose = prose_terms(subject.text)
    presences = presence.check(engine, statements, close=False)
    lookups = []
    for feature, vector, seen in zip(features, vectors, presences, strict=True):
        told = Told(feature, vector, seen.novelty, product, prose, profile.background.rarity)
        lookups.append(look_up(index, told))
    claims: dict[str, ClaimVerdict] = {}
    for position, weight in enumerate(_weights(excerpt, features, lookups)):
        margin = margins[position] + FROM_PAGE * max(0.0, score.margin - margins[position])
        worth = _worth(margin, lookups[position], weight)
        claim = _unscored(subject, features[position], statements[position], lookups[position])
        why_relevant = f"Nearest to {', '.join(code.nearest(vectors[position], 2))}."
        claims.setdefault(claim["key"], claim_verdicts.scored(claim, worth, why_relevant, profile.threshold))
    return sorted(claims.values(), key=lambda claim: -claim["prior"])


def _is_about(code: Code, words: str) -> bool:
    terms = set(stems(words.lower()))
    return len(code.telling(list(terms), len(terms))) == len(terms)


def _statement(feature: Feature, product: frozenset[str]) -> str:
    is_named = feature.words.replace("`", "").startswith(feature.label.replace("`", ""))
    return spoken(feature.words if is_named else f"{feature.label}: {feature.words}", product)


def _weights(excerpt: Excerpt, features: Sequence[Feature], lookups: Sequence[Lookup]) -> list[float]:
    weights = [feature.weight for feature in features]
    if excerpt.role == "docs" and weights[0] == PAGE and lookups[0].missing and lookups[0].novelty >= WHOLLY_NEW:
        return [PAGE, *(weight + DETAIL for weight in weights[1:])]
    return weights


def _worth(margin: float, lookup: Lookup, weight: float) -> Worth:
    relevance = _chance(RELEVANCE_BIAS + RELEVANCE_SLOPE * max(margin, FARTHEST))
    substance = _chance(weight + 0.4)
    if_new = relevance * substance
    return Worth(relevance, lookup.novelty, substance, _on_scale(if_new * lookup.novelty), _on_scale(if_new))


def _unscored(subject: Subject, feature: Feature, statement: str, lookup: Lookup) -> ClaimVerdict:
    key = fingerprint_of(f"{feature.label} {feature.words}")
    headings = (subject.title, feature.label) if feature.label else (subject.title,)
    claim = Claim(key, feature.start, feature.end, feature.start, feature.context_end, feature.words, headings, True, 0)
    found = [presence.Mention(**lookup.evidence, text="")] if lookup.evidence else []
    seen = presence.Presence(lookup.novelty, bool(found), found, lookup.missing)
    verdict = claim_verdicts.unscored(claim, subject.text, "github_repo", seen)
    return verdict | {"identity": key, "name": feature.name, "kind": "capability", "statement": statement}


def _chance(odds: float) -> float:
    return round(1 / (1 + math.exp(-odds)), 4)


def _on_scale(chance: float) -> float:
    return _chance(SLOPE * (log_odds(chance) - log_odds(BAR)) + log_odds(THRESHOLD))
