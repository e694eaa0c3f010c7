"""The project as the classifier knows it, and how closely a text bears on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np

from graftwork.classifiers import judge
from graftwork.classifiers.background import Background
from graftwork.classifiers.importance import SLIGHT, importance
from graftwork.classifiers.reading import Reading, Text
from graftwork.classifiers.relevance import Code, Interests
from graftwork.classifiers.vectors import Vectors
from graftwork.classifiers.verdict import NO_PROFILE, THRESHOLD, ClaimVerdict
from graftwork.text.wording import spellings, wording

UNRELATED = -12.0
"""The margin against what the project does not have: code, or interests."""
NOTABLE = -1.5
"""From this margin up, the reasoning names what matched."""
BEST_PART, CHANCE = 0.85, 0.3
FOR_NO_PART = 1.5
"""A text whose margin with the whole project exceeds that with every part by this much is for none of them."""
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
    """How a text bears on the project's subject."""

    reading: Reading
    margin: float
    importance: float
    quality: float
    best: int
    matches: list[Match]
    """One for each passage."""

    @property
    def relevance(self) -> float:
        return relevance_at(self.margin) if self.margin > -math.inf else 0.0


@dataclass(frozen=True)
class Profile:
    threshold: float
    background: Background
    description: str = ""
    code: Code | None = None
    interests: Interests | None = None
    parts: Sequence["Profile"] = ()
    """In a monorepo, a profile for each part."""
    part: str | None = None
    """The folder of the part that this one stands for."""

    def by_part(self, readings: Sequence[Reading]) -> list[tuple["Profile", list[int]]]:
        """Each profile by which some of these texts are to be judged, with their positions. None of them has parts."""
        if not self.parts:
            return [(self, list(range(len(readings))))]
        groups: dict[tuple[str | None, int], tuple[Profile, list[int]]] = {}
        for position, reading in enumerate(readings):
            profile = self._nearest_part(reading)
            groups.setdefault((profile.part, id(profile.code)), (profile, []))[1].append(position)
        return list(groups.values())

    def _nearest_part(self, reading: Reading) -> "Profile":
        """A text that is nearer to the whole project than to any part is judged by the whole."""
        wordings = [wording(f"{reading.text.title}\n{passage}") for passage in reading.text.passages]

        def margin(profile: Profile) -> float:
            return _pooled(profile.code.margins(reading.vectors, wordings).tolist()) if profile.code else UNRELATED

        nearest = max(self.parts, key=margin)
        lead_of_whole = margin(self) - margin(nearest)
        if lead_of_whole > FOR_NO_PART:
            return replace(self, parts=())
        code = self.code if lead_of_whole > 0 else nearest.code
        return replace(nearest, code=code, interests=self.interests)

    def score(self, readings: Sequence[Reading]) -> list[Score]:
        scores: dict[int, Score] = {}
        for profile, positions in self.by_part(readings):
            scores.update(zip(positions, profile._scores([readings[at] for at in positions]), strict=True))
        return [scores[position] for position in range(len(readings))]

    def _scores(self, readings: Sequence[Reading]) -> list[Score]:
        passages: list[tuple[Text, str, Vectors]] = []
        for reading in readings:
            passages += zip(repeat(reading.text), reading.text.passages, reading.vectors)
        pages = (passages[start : start + AT_ONCE] for start in range(0, len(passages), AT_ONCE))
        matches = chain.from_iterable(map(self._matches, pages))
        return [self._score(reading, list(islice(matches, len(reading.vectors)))) for reading in readings]

    def _score(self, reading: Reading, matches: list[Match]) -> Score:
        margins = [match.margin for match in matches]
        margin = _pooled(margins) if self.code or self.interests else -math.inf
        weight = sum(match.importance for match in matches) / len(matches)
        quality = sum(match.quality for match in matches) / len(matches)
        return Score(reading, margin, weight, quality, margins.index(max(margins)), matches)

    def explain(self, score: Score) -> tuple[list[str], list[str]]:
        """The interest and the code that match, and the reasoning in sentences."""
        if not (self.code or self.interests):
            return [], [NO_PROFILE]
        match = score.matches[score.best]
        text = score.reading.text
        topics: list[str] = []
        reasons: list[str] = []
        terms: list[str] = []
        if self.interests and match.interest > NOTABLE:
            topics.append(self.interests.names[match.which_interest])
            terms += self.interests.telling(match.which_interest, match.terms)
            reasons.append(f'{"Matches" if match.interest >= 0 else "Touches on"} the interest "{topics[0]}".')
        if self.code and match.code > NOTABLE:
            names = self.code.nearest(score.reading.vectors[score.best], 3)
            topics += names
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
        return topics, reasons

    def question(self, reading: Reading, claims: Sequence[ClaimVerdict]) -> str:
        """For the LLM judge."""
        if self.parts:
            return self._nearest_part(reading).question(reading, claims)
        best = self.score([reading])[0].best
        code = self.code.nearest(reading.vectors[best], 5) if self.code else []
        interests = self.interests.names if self.interests else []
        excerpt = judge.excerpt(reading.text.passages, best)
        return judge.question(self.description, interests, code, reading.text.title, excerpt, claims)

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


def relevance_at(margin: float) -> float:
    """The threshold at a margin of 0. It nears 0 and 1 slowly, so that close matches keep their order."""
    return 1 / (1 + (1 / THRESHOLD - 1) * math.exp(-1.3 * math.asinh(margin)))
