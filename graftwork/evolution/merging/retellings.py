"""Which pairs of candidates say the same."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graftwork.classifiers.vectors import Vectors
from graftwork.evolution.merging.carriers import COPIES, PAGE, Carrier
from graftwork.evolution.merging.features import SAME_SUBJECT, Telling, is_same_feature
from graftwork.graph.model import ANY, KNOWLEDGE
from graftwork.graph.store import Store
from graftwork.pipeline.candidates.shapes import Identity
from graftwork.text.terms import stems

COPY = 0.95
"""From this cosine on, two texts are one text, unless they name different things."""
RELATED = 0.45
"""Below this cosine only a declared copy joins two items: a post may cite a page for an aside."""
SAME = 0.88
"""Two texts retell each other when their cosine, common words and a common key phrase add up to this."""
WORDS, KEY_PHRASE = 0.5, 0.15
CONTAINED = 0.8
"""Of two terse claims, the longer must have this share of the shorter one's words."""
CROWD, UNCROWDED, MOST_MARGIN = 10, 0.3, 0.27
"""All the papers of one field are alike. Two documents must be more so, by as much as the cosine with the tenth
nearest document in the store exceeds the usual."""
POST_CROWD, POST_SLOPE, MOST_POST_MARGIN = 25, 1.5, 0.5
"""So are all the posts on one subject. Their crowd is counted among the candidates, and must be larger, since many
posts may truly retell one idea."""
WORK_LENGTH = 400
NEAREST = 10


class Pair(NamedTuple):
    """The positions of two carriers of one idea."""

    one: int
    other: int
    cosine: float
    """1 for a declared copy."""


def pairs(store: Store, carriers: Sequence[Carrier], vectors: Vectors) -> Iterator[Pair]:
    yield from _identical(carriers)
    yield from _linked(carriers, vectors)
    yield from _of_one_repository(carriers, vectors)
    yield from _retold(store, carriers, vectors)


def post_margin(cosines: Vectors) -> float:
    others = cosines[cosines < COPY]
    crowd = float(np.partition(others, -POST_CROWD)[-POST_CROWD]) if len(others) >= POST_CROWD else 0.0
    return min(MOST_POST_MARGIN, POST_SLOPE * max(0.0, crowd - UNCROWDED))


def must_stay_apart(a: Carrier, b: Carrier) -> bool:
    """However alike they read: two claims of one item, a dependency's news, or each naming what the other lacks."""
    if a.item.id == b.item.id or "dependency" in (a.candidate.kind, b.candidate.kind):
        return True
    return bool(a.exact_names - b.exact_names) and bool(b.exact_names - a.exact_names)


def _identical(carriers: Sequence[Carrier]) -> Iterator[Pair]:
    """One advisory, one change of an API, or one entry of a list, in several items.

    A claim also joins the first that has its identity as an alias. Two that only share an alias stay apart. A
    fix that is known only by its release takes in no advisory, which may be another flaw's, or tell of a graver one.
    """
    first: dict[str, int] = {}
    first_alias: dict[str, int] = {}
    for position, carrier in enumerate(carriers):
        claim = carrier.candidate.claim
        if claim and not carrier.is_whole:
            yield Pair(position, first.setdefault(claim["identity"], position), 1.0)
            for alias in claim["dependency"]["aliases"] if claim["dependency"] else ():
                first_alias.setdefault(alias, position)
    for identity in sorted(first.keys() & first_alias.keys()):
        if first_alias[identity] < first[identity] or not Identity.parse(identity).is_release:
            yield Pair(first[identity], first_alias[identity], 1.0)


def _linked(carriers: Sequence[Carrier], vectors: Vectors) -> Iterator[Pair]:
    """Copies; the posts of a thread; a post and what it points at; and two posts that point at one thing."""
    first = {carrier.item.id: position for position, carrier in reversed(list(enumerate(carriers)))}
    for own, carrier in enumerate(carriers):
        if not carrier.is_whole:
            continue
        is_copy_of = {edge.target: edge.type in COPIES for edge in carrier.links} | {carrier.thread: True}
        for target, is_copy in is_copy_of.items():
            other = first.setdefault(target, own)
            cosine = 1.0 if is_copy and carriers[other].is_whole else float(vectors[own] @ vectors[other])
            if cosine >= RELATED and not must_stay_apart(carrier, carriers[other]):
                yield Pair(own, other, cosine)


def _of_one_repository(carriers: Sequence[Carrier], vectors: Vectors) -> Iterator[Pair]:
    """One feature, told in several places. Two with one subject count as copies, so that all on it come together."""
    repositories = defaultdict[str, dict[int, Telling]](dict)
    for position, carrier in enumerate(carriers):
        if carrier.telling:
            repositories[carrier.telling.repository][position] = carrier.telling
    for tellings in repositories.values():
        positions = list(tellings)
        for own in (position for position in positions if carriers[position].is_fresh):
            cosines = vectors[positions] @ vectors[own]
            for near in np.flatnonzero(cosines >= SAME_SUBJECT).tolist():
                other = positions[near]
                if is_same_feature(tellings[own], tellings[other], float(cosines[near])):
                    is_copy = tellings[own].subject == tellings[other].subject
                    yield Pair(own, other, 1.0 if is_copy else min(float(cosines[near]), SAME))


def _retold(store: Store, carriers: Sequence[Carrier], vectors: Vectors) -> Iterator[Pair]:
    """For each fresh carrier, those of its nearest that say the same."""
    fresh = [position for position, carrier in enumerate(carriers) if carrier.is_fresh]
    for start in range(0, len(fresh), PAGE):
        rows = fresh[start : start + PAGE]
        for own, cosines in zip(rows, vectors[rows] @ vectors.T, strict=True):
            for other in _neighbours(cosines) - {own}:
                if _says_the_same(store, carriers[own], carriers[other], float(cosines[other]), cosines):
                    yield Pair(own, other, float(cosines[other]))


def _neighbours(cosines: Vectors) -> set[int]:
    """The nearest, and the first few as well: among a crowd of copies, the one that leads comes first."""
    near = np.flatnonzero(cosines >= RELATED)
    nearest = near[np.argpartition(-cosines[near], min(NEAREST, len(near) - 1))[:NEAREST]]
    first_copy = np.flatnonzero(cosines >= COPY)[:1]
    return {*near[:3].tolist(), *first_copy.tolist(), *nearest.tolist()}


def _says_the_same(store: Store, a: Carrier, b: Carrier, cosine: float, crowd: Vectors) -> bool:
    excess = cosine + _wording(a, b) - SAME
    if (excess < 0 and cosine < COPY) or must_stay_apart(a, b) or _share_repository(a, b):
        return False
    if _needs_same_words(a, b) and len(a.words & b.words) < CONTAINED * min(len(a.words), len(b.words)):
        return False
    if _are_two_works(a, b):
        return False
    if cosine >= COPY:
        return True
    if not (a.is_document and b.is_document):
        return excess >= post_margin(crowd)
    if not (_has_title_of(a, b) or _has_title_of(b, a)):  # they may only share a template
        return False
    return excess >= MOST_MARGIN or excess >= _document_margin(store, a.vector)


def _needs_same_words(a: Carrier, b: Carrier) -> bool:
    """Two terse claims do. So does one claim of a page beside a whole document, which is like all on its subject."""
    if a.is_terse and b.is_terse:
        return True
    return (a.is_document and not b.is_whole) or (b.is_document and not a.is_whole)


def _share_repository(a: Carrier, b: Carrier) -> bool:
    """One product's features are all alike, so they are compared by rules of their own."""
    return bool(a.telling and b.telling and a.telling.repository == b.telling.repository)


def _are_two_works(a: Carrier, b: Carrier) -> bool:
    """Two papers by one group, or on one method, read alike. At their length only the same title makes them one."""
    if not (a.is_document and b.is_document) or min(len(a.opening), len(b.opening)) < WORK_LENGTH:
        return False
    return set(stems(a.item.props["title"])) != set(stems(b.item.props["title"]))


def _has_title_of(a: Carrier, b: Carrier) -> bool:
    title = set(stems(b.item.props["title"]))
    return 2 * len(title & a.words) > len(title)


def _document_margin(store: Store, vector: Vectors) -> float:
    matches = store.search_vector(vector, [KNOWLEDGE], ANY, 10 * CROWD)
    others = {passage.node: cosine for passage, cosine in reversed(matches) if passage.title and cosine < COPY}
    return sorted(others.values())[-CROWD] - UNCROWDED if len(others) >= CROWD else 0.0


def _wording(a: Carrier, b: Carrier) -> float:
    """The words tell a retelling from a shared topic."""
    common = len(a.words & b.words) / max(1, len(a.words) * len(b.words)) ** 0.5
    shares_key_phrase = bool(a.key_phrases & b.phrases or b.key_phrases & a.phrases)
    return float(WORDS * common + KEY_PHRASE * shares_key_phrase)
