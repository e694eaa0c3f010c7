"""What the project is about, and how closely a text bears on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graftwork.classifiers.importance import importance
from graftwork.classifiers.reading import Reading
from graftwork.classifiers.vectors import Vectors, unit
from graftwork.classifiers.verdict import Verdict, action_of, tier_of

NO_PROFILE = "There is no project and no interest to compare with; run `graftwork init`."


@dataclass(frozen=True)
class Facet:
    """One side of the project, such as its code: the names of its parts, and their vectors."""

    kind: str
    names: Sequence[str]
    vectors: Vectors


@dataclass(frozen=True)
class Profile:
    version: str
    threshold: float
    facets: Sequence[Facet]

    def classify(self, readings: Sequence[Reading]) -> list[Verdict]:
        return [self._verdict(reading) for reading in readings]

    def _verdict(self, reading: Reading) -> Verdict:
        potential, topics, reasoning = self._potential(unit(reading.vectors.mean(axis=0)))
        weight, quality = (round(score, 4) for score in importance(reading))
        return Verdict(
            importance_score=weight,
            evolution_potential=potential,
            source_quality=quality,
            content_tier=tier_of(weight),
            is_permanent=weight >= 0.7,
            concepts=list(reading.concepts),
            matching_kg_topics=topics,
            evolution_reasoning=reasoning,
            action=action_of(weight, potential, self.threshold),
            profile_version=self.version,
        )

    def _potential(self, vector: Vectors) -> tuple[float, list[str], str]:
        if not self.facets:
            return 0.0, [], NO_PROFILE
        cosines = [facet.vectors @ vector for facet in self.facets]
        closeness = np.mean([np.sort(cosine)[-3:].mean() for cosine in cosines])
        topics = [facet.names[int(cosine.argmax())] for facet, cosine in zip(self.facets, cosines, strict=True)]
        reasoning = "; ".join(f"closest {facet.kind}: {name}" for facet, name in zip(self.facets, topics, strict=True))
        return round(float(1 / (1 + np.exp(15 * (0.37 - closeness)))), 4), topics, reasoning
