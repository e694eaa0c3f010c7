"""Pillars are named groups of interests. A concept that is close to one of their interests has that `pillar`."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph.model import Node, Where, where
from graftwork.pipeline.patches import concept_node

NEAR = 0.3
"""Concepts are compared with the pillars if their item has this relevance, or they share a word with an interest.

Comparing one takes a pass of the model, and most concepts of a stream are far from every interest.
"""


def is_near(item: Mapping[str, Any]) -> bool:
    return bool(item.get("relevance", 0) >= NEAR)


def label(engine: Engine, items: Sequence[Node]) -> None:
    """Give these items' concepts their pillars."""
    names = {name for item in items for name in item.props.get("concepts", ())}
    if names and (pillars := project.load(engine).pillars):
        near = {name for item in items if is_near(item.props) for name in item.props.get("concepts", ())}
        _assign(engine, pillars, names, near)


def label_all(engine: Engine) -> None:
    """After the pillars have changed."""
    store, pillars = engine.store, project.load(engine).pillars
    labelled = store.select(where("Concept"), "pillar", fields=["name"])
    store.update({concept.id: {"pillar": None} for concept in labelled})
    if pillars:
        items = store.select(Where().having("relevance", ">=", NEAR), fields=["concepts"])
        near = {name for item in items for name in item.props.get("concepts", ())}
        for page in store.scan(where("Concept"), ["name"]):
            _assign(engine, pillars, [concept.name for concept in page], near)


def _assign(engine: Engine, pillars: dict[str, list[str]], names: Collection[str], near: Collection[str]) -> None:
    from graftwork.pipeline.scoring.profile import current
    from graftwork.text.wording import wording

    pillar_of: dict[str, str] = {}
    for name, members in pillars.items():
        pillar_of |= dict.fromkeys(members, name)
    words = set(wording(" ".join(pillar_of)).terms)
    ids = [concept_node(name).id for name in names if name in near or not words.isdisjoint(wording(name).terms)]
    concepts = [concept for concept in engine.store.nodes(ids).values() if "pillar" not in concept.props]
    if concepts and (interests := current(engine).interests):
        names = [concept.name for concept in concepts]
        margins = interests.margins(engine.embedder.embed(names), [wording(name) for name in names])
        labels = {}
        for concept, row in zip(concepts, margins.tolist(), strict=True):
            if pillar := _closest_pillar(dict(zip(interests.names, row, strict=True)), pillar_of):
                labels[concept.id] = {"pillar": pillar}
        engine.store.update(labels)


def _closest_pillar(margins: Mapping[str, float], pillar_of: Mapping[str, str]) -> str | None:
    close = [(margin, pillar_of[name]) for name, margin in margins.items() if margin >= 0 and name in pillar_of]
    return max(close)[1] if close else None
