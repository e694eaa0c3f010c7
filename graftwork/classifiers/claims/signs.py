"""The signs that a claim is on the project's subject and proposes something. No store is asked."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from graftwork.classifiers.background import GENRES
from graftwork.classifiers.claims import cues
from graftwork.classifiers.claims.splitting import Claim
from graftwork.classifiers.claims.worth import Signs
from graftwork.classifiers.profile import Profile, Score
from graftwork.classifiers.vectors import Vectors, unit
from graftwork.text.wording import wording

FIRST_SENTENCE = 200
OPENING = 4000
IDLE = 0.4
"""Below this importance a text is chatter or promotion."""
FAMILIAR = 0.3
"""Beyond this closeness to the code, a closer claim is likelier to be there already."""


def passage_margins(text: str, score: Score, claims: Sequence[Claim]) -> list[float]:
    """The margin of the passage in which each claim starts."""
    starts = [0]
    for passage in score.reading.text.passages[1:]:
        starts.append(max(starts[-1], text.find(passage, starts[-1])))
    return [score.matches[bisect_right(starts, claim.start) - 1].margin for claim in claims]


def of_claims(profile: Profile, claims: Sequence[Claim], vectors: Vectors) -> list[Signs]:
    """What each claim shows by itself. They may be of many texts. The profile has code."""
    assert profile.code
    wordings = [wording(claim.statement) for claim in claims]
    margins = profile.code.margins(vectors, wordings)
    if profile.interests:
        margins = np.logaddexp(margins, profile.interests.margins(vectors, wordings).max(axis=1))
    closeness = profile.code.closeness(vectors)
    genres = profile.background.genres_of(vectors)
    found = []
    for position, claim in enumerate(claims):
        own = {
            "claim_margin": math.asinh(margins[position]),
            "closeness": float(closeness[position]),
            "phrasing": min(claim.phrasing, 2.0),
            "has_cue": float(claim.phrasing > 0.3),
            "opening": float(claim.is_opening),
        }
        own |= {f"claim_{genre}": value for genre, value in zip(GENRES, genres[position].tolist(), strict=True)}
        found.append(own)
    return found


def in_text(profile: Profile, text: str, score: Score, claims: Sequence[Claim], vectors: Vectors) -> list[Signs]:
    """What one text shows of each of its claims."""
    shared = _of_text(profile, text, score)
    return [shared | {"centrality": centrality} for centrality in _centrality(profile, score, claims, vectors)]


def add_pooled(claims: Sequence[Claim], signs: Sequence[Signs]) -> None:
    """Add to each claim's signs what the text's claims show together.

    A page on something that the project has will hold some detail that the project lacks, and a tutorial some sentence
    that reads as a proposal. Only an entry in a list of changes is as new as it looks by itself.
    """
    prose = [own["lacking"] for claim, own in zip(claims, signs, strict=True) if not claim.is_change]
    pooled = {
        "all_phrasing": fmean(own["phrasing"] for own in signs),
        "all_instruction": fmean(own["claim_instruction"] for own in signs),
        "all_familiar": max(0.0, fmean(own["closeness"] for own in signs) - FAMILIAR),
    }
    for claim, own in zip(claims, signs, strict=True):
        own.update(pooled, all_lacking=own["lacking"] if claim.is_change else fmean(prose))


def _centrality(profile: Profile, score: Score, claims: Sequence[Claim], vectors: Vectors) -> list[float]:
    """How much less each claim is what its text is about than the most central one. A list of changes has no centre."""
    if len(claims) == 1:
        return [0.0]
    passages = score.reading.vectors
    centre = profile.background.whiten(unit(unit(passages.mean(axis=0)) + passages[0]))
    cosines = (profile.background.whiten(vectors) @ centre).tolist()
    return [0.0 if claim.is_change else cosine - max(cosines) for claim, cosine in zip(claims, cosines, strict=True)]


def _of_text(profile: Profile, text: str, score: Score) -> Signs:
    """What kind of text it is shows best in its opening."""
    assert profile.code
    vectors = score.reading.vectors
    genres = profile.background.genres_of(vectors)
    opening = text[:OPENING].lower()
    title = score.reading.text.title.replace("_", " ")  # it may be a file's name
    is_lesson = cues.has(title, cues.PROPOSES_NOTHING) or cues.has(opening, cues.TEACHES)
    signs = dict(zip(GENRES, ((genres[0] + genres.mean(axis=0)) / 2).tolist(), strict=True))
    return signs | {
        "item_margin": math.asinh(score.margin),
        "off_subject": max(0.0, -math.asinh(score.margin)),
        "item_closeness": float(profile.code.closeness(vectors[:1])[0]),
        "importance": score.importance,
        "idle": max(0.0, IDLE - score.importance),
        "genre_title": float(is_lesson),
        "speaks_of_training": float(cues.has(opening, cues.TRAINS)),
        "observes": float(cues.has(text[:FIRST_SENTENCE], cues.OBSERVES)),
        "instructs": math.log1p(len(cues.INSTRUCTS.pattern.findall(opening))),
        "pitches": math.log1p(len(cues.PITCHES.pattern.findall(opening))),
        "opines": math.log1p(len(cues.OPINES.pattern.findall(opening))),
    }
