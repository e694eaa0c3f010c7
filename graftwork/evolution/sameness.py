"""Which items carry one idea."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from graftwork.classifiers.reading import model_input
from graftwork.classifiers.vectors import Vectors, unit, unpack
from graftwork.evolution.origins import is_relayed
from graftwork.graph.model import ANY, KNOWLEDGE, Edge, Node, Passage
from graftwork.graph.store import Store
from graftwork.pipeline.candidates.states import DECIDED
from graftwork.text.terms import stems

COPY = 0.95
"""From this cosine on, two texts are one text."""
RELATED = 0.45
"""Below this cosine only a declared copy joins two items: a post may cite a page for an aside."""
FOLLOWS = 0.62
"""The least cosine between a lead and a post that joins it through a supporter."""
SAME = 0.88
"""Two texts retell each other when their cosine, common words and a common key phrase add up to this."""
WORDS, KEY_PHRASE = 0.5, 0.15
CROWD, UNCROWDED, MOST_MARGIN = 10, 0.3, 0.27
"""All the papers of one field are alike. Two documents must be more so, by as much as the cosine with the tenth
nearest document in the store exceeds the usual."""
POST_CROWD, POST_SLOPE, MOST_POST_MARGIN = 25, 1.5, 0.5
"""So are all the posts on one subject. Their crowd is counted among the candidates, and must be larger, since many
posts may truly retell one idea."""
AKIN = 0.72
"""Two ideas this close are not merged, but a short list is better off with only one of them."""
OPENING = 3
"""A text states its idea in its first passages."""
COPIES = {"REPOSTS", "DUPLICATE_OF"}
POINTERS = {"QUOTES", "LINKS_TO", "PROMOTES_RESEARCH"}
PAGE = 500
Pair = tuple[int, int, float]
"""The positions of two carriers of one idea, and their cosine; 1 for a declared copy."""


@dataclass(frozen=True)
class Carrier:
    """A candidate, with what its item says."""

    candidate: Node
    item: Node
    vector: Vectors
    opening: str
    links: list[Edge]

    @property
    def is_fresh(self) -> bool:
        return "compared" not in self.candidate.props

    @property
    def is_document(self) -> bool:
        return "title" in self.item.props

    @property
    def thread(self) -> str:
        """The first post of its thread, else the item itself."""
        return str(self.item.props.get("thread", self.item.id))

    @cached_property
    def words(self) -> set[str]:
        return set(stems(self.opening))

    @cached_property
    def phrases(self) -> set[tuple[str, str]]:
        return set(pairwise(stems(self.opening)))

    @cached_property
    def key_phrases(self) -> set[tuple[str, str]]:
        names = self.item.props.get("title", ""), *self.item.props.get("concepts", ())[:4]
        return {pair for name in names for pair in pairwise(stems(name))}


def group(store: Store, candidates: Sequence[Node]) -> dict[str, str]:
    """The lead that each of these should now be merged into, for those that should.

    Only pairs with a candidate not yet `compared` are looked at. A decided candidate is never merged. Copies aside, a
    supporter leads on to its lead only a related post, and never one document to another, so that no chain of
    retellings drifts from one idea to another.
    """
    carriers = [c for start in range(0, len(candidates), PAGE) for c in _load(store, candidates[start : start + PAGE])]
    if not any(carrier.is_fresh for carrier in carriers):
        return {}
    carriers.sort(key=_precedence)
    vectors = np.array([carrier.vector for carrier in carriers])
    earlier = defaultdict[int, list[tuple[float, int]]](list)
    for a, b, cosine in (*_linked(carriers, vectors), *_retold(store, carriers, vectors)):
        if a != b and (carriers[a].is_fresh or carriers[b].is_fresh):
            earlier[max(a, b)].append((-cosine, min(a, b)))
    ids = [carrier.candidate.id for carrier in carriers]
    positions = {id: position for position, id in enumerate(ids)}
    before = [positions.get(c.candidate.props.get("merged_into", ""), own) for own, c in enumerate(carriers)]
    leads = list(before)

    def root(position: int) -> int:
        for _ in leads:
            if leads[position] == position:
                break
            position = leads[position]
        return position

    def follows(own: int, lead: int) -> bool:
        documents = carriers[own].is_document and carriers[lead].is_document
        excess = float(vectors[own] @ vectors[lead]) - FOLLOWS
        return not documents and excess >= 0 and excess >= _post_margin(vectors @ vectors[own]) / 2

    for own, carrier in enumerate(carriers):
        if leads[own] == own and carrier.candidate.props["status"] not in DECIDED:
            options = ((-distance, other, root(other)) for distance, other in sorted(earlier[own]))
            fitting = (
                lead
                for cosine, other, lead in options
                if lead != own and (lead == other or cosine >= COPY or follows(own, lead))
            )
            leads[own] = next(fitting, own)
    return {id: ids[root(own)] for own, id in enumerate(ids) if root(own) != before[own]}


def varied(store: Store, best_first: Sequence[Node], shown: Sequence[Node]) -> list[Node]:
    """The same candidates, with those last that are akin to a better one or to one that is shown already."""
    vectors = {carrier.candidate.id: carrier.vector for carrier in _load(store, [*shown, *best_first])}
    taken, akin = [vectors[node.id] for node in shown if node.id in vectors], set()
    for id in (node.id for node in best_first if node.id in vectors):
        if taken and (np.array(taken) @ vectors[id]).max() >= AKIN:
            akin.add(id)
        else:
            taken.append(vectors[id])
    return sorted(best_first, key=lambda node: node.id in akin)


def _precedence(carrier: Carrier) -> tuple[object, ...]:
    """Who leads: a decided candidate; then an older one, so that ids stay valid; then the best source to quote."""
    props, item = carrier.candidate.props, carrier.item
    undecided = props["status"] not in DECIDED
    # A lead that was set aside or cannot be quoted gives way to a telling that may do better.
    weak = undecided and (is_relayed(item) or props["status"] == "set_aside")
    second_hand = any(e.type in COPIES for e in carrier.links), item.label == "SocialPost", carrier.thread != item.id
    comments = any(edge.type == "QUOTES" for edge in carrier.links)
    return undecided, weak, carrier.is_fresh, *second_hand, comments, -props["evolution_score"], item.id


def _load(store: Store, candidates: Sequence[Node]) -> Iterator[Carrier]:
    ids = [candidate.props["item"] for candidate in candidates]
    items, manifests = store.nodes(ids), store.manifests(ids)
    passages = defaultdict[str, list[Passage]](list)
    for passage in store.passages(ids):
        if passage.vector and passage.seq < OPENING:
            passages[passage.node].append(passage)
    for candidate, id in zip(candidates, ids, strict=True):
        if (opening := passages[id]) and id in items and id in manifests:
            item = items[id].with_props({"text": None})
            # The manifest also has the links to pages that are not stored.
            kinds = COPIES | POINTERS if item.label == "SocialPost" else COPIES
            links = [edge for edge in manifests[id].edges if edge.source == id and edge.type in kinds]
            vector = unit(unpack([passage.vector or b"" for passage in opening]).mean(axis=0))
            yield Carrier(candidate, item, vector, model_input(opening[0].title, opening[0].text), links)


def _linked(carriers: Sequence[Carrier], vectors: Vectors) -> Iterator[Pair]:
    """Copies; the posts of a thread; a post and what it points at; and two posts that point at one thing."""
    first = {carrier.item.id: position for position, carrier in enumerate(carriers)}
    for own, carrier in enumerate(carriers):
        for target, is_copy in (
            *((edge.target, edge.type in COPIES) for edge in carrier.links),
            (carrier.thread, True),
        ):
            other = first.setdefault(target, own)
            if (cosine := 1.0 if is_copy else float(vectors[own] @ vectors[other])) >= RELATED:
                yield own, other, cosine


def _retold(store: Store, carriers: Sequence[Carrier], vectors: Vectors) -> Iterator[Pair]:
    """For each fresh carrier, those of its nearest that say the same."""
    fresh = [position for position, carrier in enumerate(carriers) if carrier.is_fresh]
    margin = cache(lambda position: _document_margin(store, vectors[position]))
    for start in range(0, len(fresh), PAGE):
        rows = fresh[start : start + PAGE]
        for own, cosines in zip(rows, vectors[rows] @ vectors.T, strict=True):
            near, post_margin = np.flatnonzero(cosines >= RELATED), _post_margin(cosines)
            nearest = near[np.argpartition(-cosines[near], min(10, len(near) - 1))[:10]]
            # The first few as well: among a crowd of copies, the one that leads comes first.
            for other in {*near[:3].tolist(), *np.flatnonzero(cosines >= COPY)[:1].tolist(), *nearest.tolist()} - {own}:
                cosine, a, b = float(cosines[other]), carriers[own], carriers[other]
                excess = 0.0 if cosine >= COPY else cosine + _wording(a, b) - SAME
                same = excess >= 0
                if same and cosine < COPY and a.is_document and b.is_document:
                    same = (_names(a, b) or _names(b, a)) and (excess >= MOST_MARGIN or excess >= margin(own))
                elif same and cosine < COPY:
                    same = excess >= post_margin
                if same:
                    yield own, other, cosine


def _names(a: Carrier, b: Carrier) -> bool:
    """Whether most of one's title is in the other's text. Otherwise the two may only share a template."""
    title = set(stems(a.item.props["title"]))
    return 2 * len(title & b.words) > len(title)


def _document_margin(store: Store, vector: Vectors) -> float:
    matches = store.search_vector(vector, [KNOWLEDGE], ANY, 10 * CROWD)
    others = {passage.node: cosine for passage, cosine in reversed(matches) if passage.title and cosine < COPY}
    return sorted(others.values())[-CROWD] - UNCROWDED if len(others) >= CROWD else 0.0


def _post_margin(cosines: Vectors) -> float:
    others = cosines[cosines < COPY]
    crowd = float(np.partition(others, -POST_CROWD)[-POST_CROWD]) if len(others) >= POST_CROWD else 0.0
    return min(MOST_POST_MARGIN, POST_SLOPE * max(0.0, crowd - UNCROWDED))


def _wording(a: Carrier, b: Carrier) -> float:
    """The words tell a retelling from a shared topic."""
    common = len(a.words & b.words) / max(1, len(a.words) * len(b.words)) ** 0.5
    return float(WORDS * common + KEY_PHRASE * bool(a.key_phrases & b.phrases or b.key_phrases & a.phrases))
