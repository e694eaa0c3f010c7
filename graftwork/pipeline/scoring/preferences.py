"""Learns from the decisions in the store, and works out what they add to each claim."""

from collections.abc import Mapping, Sequence
from typing import Any

from graftwork.classifiers.learning import Preferences, traits
from graftwork.classifiers.verdict import WHOLE, ClaimVerdict, Verdict
from graftwork.classifiers.weighing import is_open_to_opinion
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph.model import Node
from graftwork.pipeline.candidates import decisions, states
from graftwork.pipeline.candidates.shapes import Address, Decision
from graftwork.pipeline.scoring import embedding, profile
from graftwork.pipeline.scoring.subjects import Subject, readings_of_claims, stored_subjects
from graftwork.pipeline.scoring.versions import versions

MOST_DECISIONS = 400
"""The latest this many of each kind are learnt from."""
USUAL_WORTH = 0.6
"""Where there is code, the share of its relevance that a claim is expected to be worth."""


def current(engine: Engine) -> Preferences | None:
    version = versions(engine, project.load(engine))

    def load() -> Preferences | None:
        dumped = profile.kept(engine, "preferences", version.whole, lambda: _learn(engine))
        return Preferences.parse(dumped) if dumped else None

    return engine.cached("preferences", version.whole, load) if version.decisions else None


def shifts(engine: Engine, subjects: Sequence[Subject], appraised: Sequence[Verdict]) -> list[dict[str, float]]:
    """For each text, by its claims' keys. A decision on one claim of a text does not move the text's other claims."""
    found: list[dict[str, float]] = [{} for _ in subjects]
    if not (preferences := current(engine)):
        return found
    version = versions(engine, project.load(engine)).decisions
    reviewed = engine.cached("reviewed items", version, lambda: decisions.reviewed_items(engine.store))
    wanted: list[tuple[Subject, ClaimVerdict | None]] = []
    slots = []
    for subject, verdict, slot in zip(subjects, appraised, found, strict=True):
        claims: Sequence[ClaimVerdict | None] = verdict["claims"] or [None]
        for claim in claims:
            key = claim["key"] if claim else WHOLE
            if (key == WHOLE or subject.id not in reviewed) and (claim is None or is_open_to_opinion(claim)):
                wanted.append((subject, claim))
                slots.append((slot, key))
    if wanted:
        amounts = preferences.shifts(*traits(profile.background(engine), readings_of_claims(engine, wanted)))
        for (slot, key), amount in zip(slots, amounts, strict=True):
            slot[key] = amount
    return found


def _learn(engine: Engine) -> list[Any] | None:
    """Nothing is learnt from news of dependencies: it is looked up, and says nothing of what the user likes."""
    store = engine.store
    latest = decisions.latest(store)
    addresses = _most_recent(latest)
    subjects = _subjects(engine, list(store.nodes({address.item for address in addresses}).values()))
    candidates = states.load(store, [address.idea_id for address in addresses if address.key])
    examples: dict[Address, tuple[Subject, ClaimVerdict | None]] = {}
    for address in addresses:
        candidate = candidates.get(address.idea_id)
        claim = candidate.claim if candidate else None
        if address.item in subjects and (address.key == WHOLE or (claim and not claim["dependency"])):
            examples[address] = subjects[address.item], claim
    if not examples:
        return None
    known = profile.current(engine)
    readings = readings_of_claims(engine, list(examples.values()))
    expected = [score.relevance * (USUAL_WORTH if known.code else 1) for score in known.score(readings)]
    is_liked = [latest[address]["decision"] != "dismiss" for address in examples]
    return Preferences.fit(*traits(known.background, readings), expected, is_liked).dump()


def _most_recent(latest: Mapping[Address, Decision]) -> list[Address]:
    in_order = sorted(latest, key=lambda address: (latest[address]["at"], address))
    dismissed = [address for address in in_order if latest[address]["decision"] == "dismiss"]
    liked = [address for address in in_order if latest[address]["decision"] != "dismiss"]
    return sorted([*dismissed[-MOST_DECISIONS:], *liked[-MOST_DECISIONS:]])


def _subjects(engine: Engine, items: Sequence[Node]) -> dict[str, Subject]:
    subjects = stored_subjects(engine, items)
    if len(subjects) < len(items):  # they were imported, or ingested without vectors
        passages = engine.store.passages([item.id for item in items])
        embedding.embed(engine, [passage for passage in passages if passage.embed and not passage.vector])
        subjects = stored_subjects(engine, items)
    return {subject.id: subject for subject in subjects}
