"""The project as the classifier knows it, and the way from a reading to a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from graftwork.classifiers import judge
from graftwork.classifiers.background import Background
from graftwork.classifiers.importance import importance
from graftwork.classifiers.learning import Features, Taste, features
from graftwork.classifiers.reading import Reading, Text
from graftwork.classifiers.relevance import Code, Interests
from graftwork.classifiers.vectors import Exact, Vectors, unit
from graftwork.classifiers.verdict import NO_PROFILE, THRESHOLD, Judged, Verdict, action_of, tier_of
from graftwork.text.wording import spellings, wording

UNRELATED = -12.0
"""The margin against what the project does not have: code, or interests."""
NOTABLE = -1.5
"""From this margin up, the reasoning names what matched."""
SLIGHT = 0.5
"""Below this importance a text loses potential, however close its subject."""
BEST_PART, CHANCE = 0.85, 0.3
LEARNT_PASSAGES = 6
AT_ONCE = 256


class Match(NamedTuple):
    """How one passage bears on the project."""

    margin: float
    code: float
    interest: float
    which_interest: int
    importance: float
    quality: float
    terms: list[str]


class Score(NamedTuple):
    """What the local stage makes of a text."""

    reading: Reading
    prior: float
    """The potential that the code and the interests give."""
    shift: float
    """What decisions add to that."""
    importance: float
    quality: float
    best: int
    match: Match
    """Of the best passage."""

    @property
    def potential(self) -> float:
        return _bounded(self.prior + self.shift)


@dataclass(frozen=True)
class Profile:
    version: str
    threshold: float
    background: Background
    description: str = ""
    code: Code | None = None
    interests: Interests | None = None
    taste: Taste | None = None

    def score(self, readings: Sequence[Reading]) -> list[Score]:
        passages = [(r.text, passage, r.vectors[i]) for r in readings for i, passage in enumerate(r.text.passages)]
        pages = (passages[start : start + AT_ONCE] for start in range(0, len(passages), AT_ONCE))
        matches = chain.from_iterable(map(self._matches, pages))
        shifts = self.taste.shifts(*self.traits(readings)) if self.taste and readings else [0.0] * len(readings)
        scores = []
        for reading, shift in zip(readings, shifts, strict=True):
            own = [next(matches) for _ in reading.text.passages]
            margins, _, _, _, weights, qualities, _ = zip(*own, strict=True)
            prior = _potential(_pooled(margins)) if self.code or self.interests else 0.0
            weight, best = sum(weights) / len(own), margins.index(max(margins))
            # Chatter does not become an idea by resembling what was accepted.
            shift *= min(1, weight / SLIGHT) if shift > 0 else 1
            scores.append(Score(reading, prior, shift, weight, sum(qualities) / len(own), best, own[best]))
        return scores

    def traits(self, readings: Sequence[Reading]) -> tuple[Exact, list[Features]]:
        """What decisions are learnt from: each text's meaning, and the words of its opening."""
        vectors = np.array([reading.vectors.sum(axis=0) for reading in readings])
        words = [features(self.background, r.text.title, " ".join(r.text.passages[:LEARNT_PASSAGES])) for r in readings]
        return self.background.whiten(unit(vectors)), words

    def verdict(self, score: Score, judgement: judge.Judgement | None = None, waiting: bool = False) -> Verdict:
        topics, reasons = self.explain(score)
        judged: Judged = "answered" if judgement else "waiting" if waiting else "unasked"
        if judgement:
            prior = judge.WEIGHT * judgement["evolution_potential"] + (1 - judge.WEIGHT) * score.prior
            score, reasons = score._replace(prior=prior), [f"The LLM judge says: {judgement['reason']}", *reasons]
        elif waiting:
            reasons.append("This is the local verdict; the LLM judge has yet to see it.")
        weight = round(score.importance, 4)
        potential = round(score.potential, 4) if self.code or self.interests else 0.0
        return Verdict(
            importance_score=weight,
            evolution_potential=potential,
            source_quality=round(score.quality, 4),
            content_tier=tier_of(weight),
            is_permanent=weight >= 0.7 or potential >= self.threshold,
            concepts=list(score.reading.concepts),
            matching_kg_topics=topics,
            evolution_reasoning=" ".join(reasons),
            action=action_of(weight, potential, self.threshold),
            profile_version=self.version,
            judge=judged,
        )

    def explain(self, score: Score) -> tuple[list[str], list[str]]:
        """The interest and the code that match, and the reasoning in sentences."""
        if not (self.code or self.interests):
            return [], [NO_PROFILE]
        match, text = score.match, score.reading.text
        topics, reasons, terms = [], [], []
        if self.interests and match.interest > NOTABLE:
            topics.append(self.interests.names[match.which_interest])
            terms += self.interests.telling(match.which_interest, match.terms)
            reasons.append(f'{"Matches" if match.interest >= 0 else "Touches on"} the interest "{topics[0]}".')
        if self.code and match.code > NOTABLE:
            topics += (names := self.code.nearest(score.reading.vectors[score.best], 3))
            terms += self.code.telling(match.terms, 5)
            reasons.append(f"{'Close' if match.code >= 0 else 'Loosely related'} to {', '.join(names)}.")
        if terms and (words := spellings(f"{text.title} {text.passages[score.best]}", dict.fromkeys(terms))):
            reasons.append(f"Matching words: {', '.join(words[:6])}.")
        if not topics:
            reasons.append("Nothing in the project or its interests is close to this.")
        elif len(text.places) > 1 and text.places[score.best]:
            reasons.append(f"Best part: {text.places[score.best]}.")
        if score.importance < 0.4:
            reasons.append("It says little: it reads as chatter or promotion.")
        if abs(score.shift) >= 0.05:
            reasons.append("Like items that you accepted." if score.shift > 0 else "Like items that you dismissed.")
        return topics, reasons

    def question(self, score: Score) -> str:
        """For the LLM judge."""
        text = score.reading.text
        code = self.code.nearest(score.reading.vectors[score.best], 5) if self.code else []
        interests = self.interests.names if self.interests else []
        return judge.question(self.description, interests, code, text.title, judge.excerpt(text.passages, score.best))

    def leanings(self, learnt_only: bool) -> list[Vectors]:
        """Directions in which a search by vector finds the texts that this profile is likely to score high."""
        whitened = [self.taste.direction] if self.taste else []
        if not learnt_only:
            whitened += [self.code.centre] if self.code else []
            whitened += list(self.interests.directions) if self.interests else []
        return [unit(self.background.whitening @ direction.astype(np.float32)) for direction in whitened]

    def _matches(self, passages: Sequence[tuple[Text, str, Vectors]]) -> list[Match]:
        vectors = np.array([vector for _, _, vector in passages])
        texts = [text if text.startswith(whole.title) else f"{whole.title}\n{text}" for whole, text, _ in passages]
        wordings = [wording(text) for text in texts]
        terms = [words.terms for words in wordings]
        probe = self.background.substance.astype(np.float64)
        substances = (vectors @ probe[:-1] + probe[-1]).tolist()
        kinds = [whole.source_type for whole, _, _ in passages]
        weights, qualities = zip(*map(importance, texts, wordings, substances, kinds), strict=True)
        unrelated = np.full(len(passages), UNRELATED)
        code = self.code.margins(vectors, wordings) if self.code else unrelated
        interests = self.interests.margins(vectors, wordings) if self.interests else unrelated[:, None]
        interest = interests.max(axis=1)
        either = np.logaddexp(code, interest)
        # The slighter the text, the less of a good margin it keeps, and the more it loses besides.
        lack = (1 - np.array(weights) / SLIGHT).clip(0)
        margins = either - lack * (either.clip(0) + 3)
        columns = margins, code, interest, interests.argmax(axis=1)
        return list(map(Match, *(column.tolist() for column in columns), weights, qualities, terms))


def _pooled(margins: Sequence[float]) -> float:
    """A long text by its best passage and by its whole. The more passages, the likelier one matches by chance."""
    whole = sum(margins) / len(margins)
    return max(whole, BEST_PART * max(margins) + (1 - BEST_PART) * whole - CHANCE * math.log(len(margins)))


def _potential(margin: float) -> float:
    """The threshold at a margin of 0. It nears 0 and 1 slowly, so that close matches keep their order."""
    return 1 / (1 + (1 / THRESHOLD - 1) * math.exp(-1.3 * math.asinh(margin)))


def _bounded(potential: float) -> float:
    """Unchanged between 0.05 and 0.85. Beyond them it keeps its order, and stays between 0 and 1."""
    if potential > 0.85:
        return 1 - 0.15**2 / (potential - 0.7)
    return potential if potential >= 0.05 else 0.05**2 / (0.1 - potential)
