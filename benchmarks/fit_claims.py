"""Fit graftwork/classifiers/claims/weights.json: how a claim's signs give its relevance, novelty and substance.

    python benchmarks/fit_claims.py STORE=LABELS ...

Each STORE holds one project and some reading. LABELS is JSON Lines, a row an item: its `source` file's name or its
`record_id`, `useful`, and perhaps `quote`, a few words of the sentence that states its idea.
It prints each project's figures under weights fitted on the others, then fits on all.
"""

import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from graftwork import Graftwork
from graftwork.classifiers.claims.worth import WEIGHTS
from graftwork.core.engine import engine_of
from graftwork.pipeline.news import IDEA_WORTH
from graftwork.pipeline.scoring import appraisal, profile
from graftwork.pipeline.scoring.scored import SCORED
from graftwork.pipeline.scoring.subjects import stored_subjects

BELIEFS = {
    "relevance": {
        "off_subject": -0.6,
        "item_margin": 0.5,
        "claim_margin": 0.2,
        "item_closeness": 2,
        "closeness": 1,
        "known_phrases": 0.3,
        "extends_ours": 0.5,
        "of_our_stack": 0.5,
        "vouched": 0.7,
        "needs_training": -1.2,
    },
    "novelty": {
        "lacking": 0.25,
        "all_lacking": 0.4,
        "title_lacking": 0.1,
        "all_familiar": -6,
        "names_project": -1,
        "copied": -3,
    },
    "substance": {
        "phrasing": 0.45,
        "has_cue": 1.0,
        "all_phrasing": 0.3,
        "opening": 0.4,
        "centrality": 2,
        "importance": 1,
        "idle": -12,
        "instruction": -0.5,
        "commentary": -0.7,
        "claim_chore": -0.5,
        "claim_instruction": -0.3,
        "all_instruction": -0.7,
        "genre_title": -1.5,
        "observes": -1.2,
        "instructs": -0.4,
        "pitches": -0.8,
        "opines": -0.3,
    },
}
"""The weights that the fit starts from and is drawn back to. None may change its sign."""
CAUTION = 30.0
SHARPNESS = 2
STEPS = 300
WANTED_RECALL = 0.8
"""The bar is set so that this share of the useful items that have a claim become ideas."""


class Example(NamedTuple):
    name: str
    useful: bool
    claims: list[dict[str, float]]
    """The signs of each. `states_it` is 1 for a claim that has the labelled quote."""


def examples_in(store: str, labels: str) -> list[Example]:
    rows = [json.loads(line) for line in Path(labels).read_text().splitlines()]
    labelled = {row.get("record_id") or row["source"]: row for row in rows}
    with Graftwork(store) as opened:
        engine = engine_of(opened)
        subjects = stored_subjects(engine, engine.store.select(SCORED))
        cases = appraisal.cases_of(engine, profile.current(engine), subjects)
    examples = []
    for case in cases:
        name = case.subject.props.get("record_id") or Path(case.subject.props["source"]).name
        if label := labelled.get(name):
            examples.append(Example(name, label["useful"], _claims(case, label.get("quote", ""))))
    return examples


def _claims(case: appraisal.Case, quote: str) -> list[dict[str, float]]:
    """Without what is looked up rather than weighed: a dependency's news, and what the project has."""
    found = []
    for claim, signs, seen in zip(case.shortlist, case.signs, case.presences, strict=True):
        said = _words(case.subject.text[claim.context_start : claim.context_end])
        if not seen.already_there and not any(finding.worth >= IDEA_WORTH for finding in case.news.findings):
            found.append(signs | {"states_it": float(bool(quote) and _words(quote) in said)})
    return found


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


class Model:
    """Three logistic factors multiply. An item is as useful as its best claim."""

    def __init__(self, projects: list[list[Example]]) -> None:
        self.names = sorted({name for beliefs in BELIEFS.values() for name in beliefs})
        self.beliefs = np.array([[beliefs.get(name, 0.0) for name in self.names] for beliefs in BELIEFS.values()])
        examples = [example for project in projects for example in project if example.claims]
        signs = np.concatenate([self._signs(example) for example in examples])
        self.centre = signs.mean(axis=0)
        self.spread = signs.std(axis=0) + 1e-6
        self.weights = self.beliefs * self.spread
        self.biases = np.zeros(len(BELIEFS))
        self._fit(examples, (signs - self.centre) / self.spread)

    def chance(self, example: Example) -> float:
        if not example.claims:
            return 0.0
        return float(self._factors((self._signs(example) - self.centre) / self.spread).prod(axis=1).max())

    def dump(self) -> dict[str, dict[str, float]]:
        found = {}
        for question, weights, bias in zip(BELIEFS, self.weights / self.spread, self.biases, strict=True):
            named = {name: round(weights[self.names.index(name)], 3) for name in BELIEFS[question]}
            found[question] = {"bias": round(bias - weights @ self.centre, 3), **named}
        return found

    def _signs(self, example: Example) -> np.ndarray:
        return np.array([[claim[name] for name in self.names] for claim in example.claims])

    def _factors(self, signs: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-(signs @ self.weights.T + self.biases)))

    def _fit(self, examples: list[Example], signs: np.ndarray) -> None:
        """Gradient ascent on two things: which items are useful, and which of an item's claims states its idea."""
        owners = np.repeat(np.arange(len(examples)), [len(example.claims) for example in examples])
        useful = np.array([example.useful for example in examples])
        states_it = np.array([claim["states_it"] for example in examples for claim in example.claims])
        believed = self.weights.copy()
        step = 1 / len(examples)
        for _ in range(STEPS):
            factors = self._factors(signs)
            chances = factors.prod(axis=1)
            best = np.lexsort((chances, owners))[np.flatnonzero(np.diff(owners, append=len(examples)))]
            pull = _pull_of_quotes(chances, owners, states_it)
            pull[best] += np.where(useful, 1, -chances[best] / (1 - chances[best]))
            by_factor = pull[:, None] * (1 - factors)
            self.weights += step * (by_factor.T @ signs - CAUTION * (self.weights - believed))
            self.weights[self.weights * self.beliefs <= 0] = 0
            self.biases += step * (by_factor.sum(axis=0) - self.biases)


def _pull_of_quotes(chances: np.ndarray, owners: np.ndarray, states_it: np.ndarray) -> np.ndarray:
    """Towards the claims with an item's quote, and away from its others, each by its share of the item's odds."""
    odds = chances**SHARPNESS
    of_all = np.bincount(owners, odds)[owners]
    of_right = np.bincount(owners, odds * states_it)[owners]
    return SHARPNESS * (of_right > 0) * (odds * states_it / np.maximum(of_right, 1e-300) - odds / of_all)


def report(name: str, model: Model, examples: list[Example]) -> None:
    ranked = [example.useful for example in sorted(examples, key=lambda example: -model.chance(example))]
    print(f"{name}: {sum(ranked[:10])} useful among the first ten, of {sum(ranked)} among {len(ranked)}")


def main(arguments: list[str]) -> None:
    projects = {argument: examples_in(*argument.split("=")) for argument in arguments}
    for name, examples in projects.items():
        report(name, Model([others for others in projects.values() if others is not examples]), examples)
    model = Model(list(projects.values()))
    chances = [
        model.chance(example) for some in projects.values() for example in some if example.useful and example.claims
    ]
    bar = round(float(np.quantile(chances, 1 - WANTED_RECALL)), 3)
    print(f"the bar is {bar}")
    WEIGHTS.write_text(json.dumps(model.dump() | {"bar": bar}, indent=2) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
