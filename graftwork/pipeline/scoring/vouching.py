"""What a dependency's own announcements are worth. That the project uses it vouches for their subject, but most of a
changelog is the dependency's own business, and the project lacks all of that."""

from collections.abc import Sequence

from graftwork.classifiers.claims import cues
from graftwork.classifiers.claims.splitting import Claim
from graftwork.classifiers.claims.worth import Signs, Worth
from graftwork.classifiers.verdict import THRESHOLD
from graftwork.code.dependencies import Dependency
from graftwork.code.uses import outside_uses
from graftwork.core.engine import Engine

MOST_FEATURES = 2
"""Of one release's new features, so many may be ideas."""
NEAR_SUBJECT = -0.9
"""The sign `claim_margin` from which a feature concerns the project though it names nothing that the project has."""
NO_IDEA = 0.5
MODESTY = 0.6
"""The share of its lead over the threshold that a feature keeps, so that what breaks the project ranks above it."""


def is_used_in_code(engine: Engine, dependency: Dependency) -> bool:
    if dependency.runtime:
        return True
    if dependency.dev:
        return False
    uses = outside_uses(engine)
    return any(not use.test for name in dependency.import_names for use in uses.under(name))


def offered(claims: Sequence[Claim], is_used: bool) -> list[Claim]:
    """Without the listed changes that add nothing, and without any if the code does not call the dependency."""
    return [claim for claim in claims if not claim.is_change or (is_used and cues.has(claim.words, cues.ADDS))]


def tempered(claims: Sequence[Claim], signs: Sequence[Signs], worths: Sequence[Worth]) -> list[Worth]:
    """A listed feature is an idea only if it extends something that the project uses, or is near its subject."""
    found = list(worths)
    ideas = 0
    for position in sorted(range(len(worths)), key=lambda position: -worths[position].prior):
        prior = worths[position].prior
        if not claims[position].is_change:
            found[position] = worths[position]._replace(prior=_modest(prior))
            continue
        concerns_us = signs[position]["extends_ours"] or signs[position]["claim_margin"] >= NEAR_SUBJECT
        if concerns_us and prior > THRESHOLD and ideas < MOST_FEATURES:
            ideas += 1
            prior = _modest(prior)
        else:
            prior = min(prior, NO_IDEA * (1 + prior) / 2)
        found[position] = worths[position]._replace(prior=round(prior, 4), prior_if_new=0.0)
    return found


def _modest(prior: float) -> float:
    return round(min(prior, THRESHOLD + MODESTY * (prior - THRESHOLD)), 4)
