"""A candidate together with what it says, as merging compares it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from graftwork.classifiers.reading import model_input
from graftwork.classifiers.vectors import Vectors, unit
from graftwork.core.engine import Engine
from graftwork.evolution.merging.features import Telling, telling_of
from graftwork.graph.model import Edge, Node
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import Candidate
from graftwork.pipeline.excerpts import excerpt_in
from graftwork.pipeline.scoring.subjects import readings_of_claims, stored_subjects
from graftwork.text.terms import stems

OPENING = 3
"""A text states its idea in its first passages."""
COPIES = {"REPOSTS", "DUPLICATE_OF"}
POINTERS = {"QUOTES", "LINKS_TO", "PROMOTES_RESEARCH"}
PAGE = 500
TERSE = 160
"""In so few characters, one other word makes another claim."""
EXACT_NAME = re.compile(
    r"`([^`]+)`|(?<![\w-])(--\w[\w-]*|[A-Z]{2,}-\w+-[\w-]+|v?\d+\.\d[\d.]*(?![%x\d.])|\w+_\w+|[a-z]+[A-Z]\w+)"
)
"""Code, flags, advisories' ids and versions."""


@dataclass(frozen=True)
class Carrier:
    candidate: Candidate
    item: Node
    vector: Vectors
    opening: str
    """The claim, or the first passage of an item that makes one claim."""
    links: list[Edge]

    @property
    def is_fresh(self) -> bool:
        return not self.candidate.is_compared

    @property
    def is_whole(self) -> bool:
        return not self.candidate.address.key

    @property
    def is_document(self) -> bool:
        return self.is_whole and "title" in self.item.props

    @property
    def is_terse(self) -> bool:
        return not self.is_whole or len(self.opening) <= TERSE

    @property
    def thread(self) -> str:
        """The first post of its thread, else the item itself."""
        return str(self.item.props.get("thread", self.item.id))

    @cached_property
    def telling(self) -> Telling | None:
        """Set if it is a feature of an outside repository."""
        excerpt = excerpt_in(self.item.props)
        claim = self.candidate.claim
        return telling_of(excerpt, claim) if excerpt and claim and not claim["dependency"] else None

    @cached_property
    def words(self) -> set[str]:
        return set(stems(self.opening))

    @cached_property
    def phrases(self) -> set[tuple[str, str]]:
        return set(pairwise(stems(self.opening)))

    @cached_property
    def key_phrases(self) -> set[tuple[str, str]]:
        names = self.item.props.get("title", ""), *self.item.props.get("concepts", ())[:4]
        return {pair for name in names for pair in pairwise(stems(name))} if self.is_whole else set()

    @cached_property
    def exact_names(self) -> set[str]:
        claim = self.candidate.claim
        title = self.item.props.get("title", "") if self.is_whole else ""
        stated = f"{title} {claim['statement'] if claim else self.opening}"
        return {(as_code or bare).strip(".()").lower() for as_code, bare in EXACT_NAME.findall(stated)}


def load(engine: Engine, ids: Sequence[str]) -> list[Carrier]:
    """A candidate whose item has no vectors is left out."""
    found = []
    for start in range(0, len(ids), PAGE):
        found += _load_page(engine, list(states.load(engine.store, ids[start : start + PAGE]).values()))
    return found


def _load_page(engine: Engine, candidates: Sequence[Candidate]) -> list[Carrier]:
    items = engine.store.nodes({candidate.item for candidate in candidates})
    subjects = {
        subject.id: subject for subject in stored_subjects(engine, [i for i in items.values() if "action" in i.props])
    }
    manifests = engine.store.manifests(list(subjects))
    candidates = [candidate for candidate in candidates if candidate.item in manifests]
    readings = readings_of_claims(engine, [(subjects[candidate.item], candidate.claim) for candidate in candidates])
    found = []
    for candidate, reading in zip(candidates, readings, strict=True):
        item = items[candidate.item].with_props({"text": None, "claims": None})
        # The manifest also has the links to pages that are not stored.
        kinds = COPIES | POINTERS if item.label == "SocialPost" else COPIES
        links = [edge for edge in manifests[item.id].edges if edge.source == item.id and edge.type in kinds]
        vector = unit(reading.vectors[:OPENING].mean(axis=0))
        opening = model_input(reading.text.title, reading.text.passages[0])
        found.append(Carrier(candidate, item, vector, opening, links))
    return found
