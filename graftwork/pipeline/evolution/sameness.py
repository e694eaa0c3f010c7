"""Which items carry one idea."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graftwork.classifiers.vectors import Vectors, unit, unpack
from graftwork.pipeline.evolution.candidates import DECIDED
from graftwork.pipeline.evolution.origins import is_relayed
from graftwork.pipeline.evolution.terms import stems
from graftwork.pipeline.graph.model import Edge, Node, Passage
from graftwork.pipeline.graph.store import Store

COPY = 0.93
"""From this cosine on, two texts are one text."""
RELATED = 0.45
"""A link joins two items only if they are at least this alike: a post may cite a page for an aside."""
SAME = 0.9
"""Two texts retell each other when their cosine and their share of common words, at `WORDS`, add up to this."""
WORDS = 0.5
OPENING = 3
"""A text states its idea in its first passages."""
COPIES = {"REPOSTS", "DUPLICATE_OF"}
POINTERS = {"QUOTES", "LINKS_TO", "PROMOTES_RESEARCH"}
PAGE = 500


class Carrier(NamedTuple):
    """A candidate, with what its item says."""

    candidate: Node
    vector: Vectors
    opening: str
    edges: list[Edge]
    is_post: bool
    thread: str
    """The id of the first post of its thread, else its own."""
    preference: tuple[bool, ...]
    """The lower makes the better lead: quotable, no copy, a page or paper before a post, the start of a thread."""


def group(store: Store, candidates: Sequence[Node]) -> dict[str, str]:
    """The lead that each of these should be merged into, for those that should.

    Only pairs with a candidate not yet `compared` are looked at. A decided candidate is never merged, and an older
    lead keeps its place, so that ids stay valid. Only copies join a lead through one of its supporters; anything
    looser would let a chain of retellings drift from one idea to another.
    """
    carriers = [c for start in range(0, len(candidates), PAGE) for c in _load(store, candidates[start : start + PAGE])]
    carriers.sort(key=_precedence)
    ids = {carrier.candidate.id for carrier in carriers}
    members = (carrier.candidate for carrier in carriers if carrier.candidate.props.get("merged_into") in ids)
    leads: dict[str, str] = {member.id: member.props["merged_into"] for member in members}
    neighbours = defaultdict[int, list[tuple[float, int]]](list)
    for a, b, likeness in _pairs(carriers):
        neighbours[max(a, b)].append((likeness, -min(a, b)))
    moves: dict[str, str] = {}
    for index, carrier in enumerate(carriers):
        id = carrier.candidate.id
        if carrier.candidate.props["status"] in DECIDED:
            continue
        if id in leads:
            if leads[id] in moves:
                moves[id] = leads[id] = moves[leads[id]]
            continue
        for likeness, position in sorted(neighbours[index], reverse=True):
            other = carriers[-position].candidate.id
            if other not in leads or likeness >= COPY:
                lead = leads.get(other, other)
                if lead != id:
                    moves[id] = leads[id] = moves.get(lead, lead)
                    break
    return moves | {id: moves[lead] for id, lead in leads.items() if lead in moves}


def _precedence(carrier: Carrier) -> tuple[object, ...]:
    props = carrier.candidate.props
    relayed, *others = carrier.preference
    undecided, fresh = props["status"] not in DECIDED, "compared" not in props
    # A lead that was set aside or cannot be quoted gives way to a telling that may do better.
    weak = undecided and (relayed or props["status"] == "set_aside")
    return undecided, weak, fresh, "merged_into" in props, *others, -props["evolution_score"], carrier.candidate.id


def _load(store: Store, candidates: Sequence[Node]) -> Iterator[Carrier]:
    ids = [candidate.props["item"] for candidate in candidates]
    items, manifests = store.nodes(ids), store.manifests(ids)
    passages = defaultdict[str, list[Passage]](list)
    for passage in store.passages(ids):
        if passage.vector and passage.seq < OPENING:
            passages[passage.node].append(passage)
    for candidate, id in zip(candidates, ids, strict=True):
        if (opening := passages[id]) and id in items and id in manifests:
            edges = [edge for edge in manifests[id].edges if edge.source == id and edge.type in COPIES | POINTERS]
            is_post, is_copy = items[id].label == "SocialPost", any(edge.type in COPIES for edge in edges)
            vector = unit(unpack([passage.vector or b"" for passage in opening]).mean(axis=0))
            text = f"{opening[0].title}\n{opening[0].text}"
            thread = items[id].props.get("thread", id)
            preference = is_relayed(items[id]), is_copy, is_post, thread != id
            yield Carrier(candidate, vector, text, edges, is_post, thread, preference)


def _pairs(carriers: Sequence[Carrier]) -> Iterator[tuple[int, int, float]]:
    """Positions of two carriers of one idea, with their likeness; a declared copy has 1."""
    fresh = [index for index, carrier in enumerate(carriers) if "compared" not in carrier.candidate.props]
    if not fresh:
        return
    vectors = np.array([carrier.vector for carrier in carriers])
    is_fresh = np.isin(np.arange(len(carriers)), fresh)
    for a, b, is_copy in _linked(carriers):
        cosine = float(vectors[a] @ vectors[b])
        if a != b and (is_fresh[a] or is_fresh[b]) and (is_copy or cosine >= RELATED):
            yield a, b, 1.0 if is_copy else cosine
    yield from _retold(carriers, vectors, fresh)


def _linked(carriers: Sequence[Carrier]) -> Iterator[tuple[int, int, bool]]:
    """Copies; a post and what it points at; two posts that point at one thing; and an author's thread."""
    positions = {carrier.candidate.props["item"]: index for index, carrier in enumerate(carriers)}
    first: dict[tuple[str, bool], int] = {}
    for index, carrier in enumerate(carriers):
        links = [(e.target, e.type in COPIES) for e in carrier.edges if e.type in COPIES or carrier.is_post]
        for target, is_copy in (*links, (carrier.thread, True)):
            yield index, positions.get(target, first.setdefault((target, is_copy), index)), is_copy


def _retold(carriers: Sequence[Carrier], vectors: Vectors, fresh: Sequence[int]) -> Iterator[tuple[int, int, float]]:
    """For each fresh carrier, its closest few that say the same. The words tell a retelling from a shared topic."""
    words: dict[int, set[str]] = {}
    for start in range(0, len(fresh), PAGE):
        rows = fresh[start : start + PAGE]
        for a, cosines in zip(rows, vectors[rows] @ vectors.T, strict=True):
            near = np.flatnonzero(cosines >= SAME - WORDS * 0.6)
            # The first few as well: among a crowd of copies, the one that leads comes first.
            for b in {*near[:5].tolist(), *near[np.argsort(-cosines[near])[:10]].tolist()} - {a}:
                for index in {a, b} - words.keys():
                    words[index] = set(stems(carriers[index].opening))
                if cosines[b] + WORDS * _overlap(words[a], words[b]) >= SAME:
                    yield a, b, float(cosines[b])


def _overlap(a: Collection[str], b: Collection[str]) -> float:
    return float(len({*a} & {*b}) / max(1, len(a) * len(b)) ** 0.5)
