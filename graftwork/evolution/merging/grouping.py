"""From pairs that say the same to groups with one lead each, and from likeness to themes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graftwork.classifiers.vectors import Vectors
from graftwork.core.engine import Engine
from graftwork.evolution.merging import carriers as loading
from graftwork.evolution.merging.carriers import COPIES, Carrier
from graftwork.evolution.merging.retellings import COPY, must_stay_apart, pairs, post_margin
from graftwork.pipeline.patches import is_relayed

FOLLOWS = 0.62
"""The least cosine between a lead and a post that joins it through a supporter."""
HEADED = 0.2
AKIN = 0.72
"""Two ideas this close are not merged, but a short list is better off with only one of them."""


class Groups(NamedTuple):
    moves: dict[str, str]
    """The lead that each candidate should now be merged into, for those that should."""
    themes: dict[str, str]
    """For a fresh candidate that is akin to an earlier one, the first candidate on their theme."""


def group(engine: Engine, ids: Sequence[str]) -> Groups:
    """Only pairs with a candidate that has not been compared are looked at. A decided candidate is never merged."""
    carriers = sorted(loading.load(engine, ids), key=_precedence)
    if not any(carrier.is_fresh for carrier in carriers):
        return Groups({}, {})
    vectors = np.array([carrier.vector for carrier in carriers])
    earlier = _earlier_tellings(engine, carriers, vectors)
    ordered = [carrier.candidate.id for carrier in carriers]
    positions = {id: position for position, id in enumerate(ordered)}
    before = [positions.get(carrier.candidate.lead or "", own) for own, carrier in enumerate(carriers)]
    leads = list(before)
    for own, carrier in enumerate(carriers):
        if leads[own] == own and not carrier.candidate.is_decided:
            leads[own] = _lead_for(own, earlier[own], leads, carriers, vectors)
    roots = [_root(own, leads) for own in range(len(carriers))]
    moves = {ordered[own]: ordered[root] for own, root in enumerate(roots) if root != before[own]}
    return Groups(moves, _themes(carriers, vectors))


def _earlier_tellings(
    engine: Engine, carriers: Sequence[Carrier], vectors: Vectors
) -> defaultdict[int, list[tuple[float, int]]]:
    """For each carrier, the cosine and position of those before it that say the same."""
    earlier = defaultdict[int, list[tuple[float, int]]](list)
    for one, other, cosine in pairs(engine.store, carriers, vectors):
        if one != other and (carriers[one].is_fresh or carriers[other].is_fresh):
            earlier[max(one, other)].append((cosine, min(one, other)))
    return earlier


def _lead_for(
    own: int, earlier: Sequence[tuple[float, int]], leads: Sequence[int], carriers: Sequence[Carrier], vectors: Vectors
) -> int:
    """Copies aside, a supporter leads on to its lead only a related post, so that no chain of retellings drifts."""
    for cosine, other in sorted(earlier, key=lambda pair: (-pair[0], pair[1])):
        lead = _root(other, leads)
        if lead != own and (lead == other or cosine >= COPY or _may_follow(carriers[own], carriers[lead], vectors)):
            return lead
    return own


def _may_follow(carrier: Carrier, lead: Carrier, vectors: Vectors) -> bool:
    if (carrier.is_document and lead.is_document) or not carrier.is_whole or must_stay_apart(carrier, lead):
        return False
    return float(carrier.vector @ lead.vector) - FOLLOWS >= post_margin(vectors @ carrier.vector) / 2


def _root(position: int, leads: Sequence[int]) -> int:
    for _ in leads:
        if leads[position] == position:
            break
        position = leads[position]
    return position


def _themes(carriers: Sequence[Carrier], vectors: Vectors) -> dict[str, str]:
    founders: list[int] = []
    first_to_lack: dict[tuple[str, str], str] = {}
    themes = {}
    for own, carrier in enumerate(carriers):
        if carrier.candidate.kind == "dependency" or "theme" in carrier.candidate.props:
            continue
        if (first := _first_to_lack(carrier, first_to_lack)) != carrier.candidate.id:
            themes[carrier.candidate.id] = first
            continue
        cosines = vectors[founders] @ carrier.vector if carrier.is_fresh else np.empty(0)
        if cosines.max(initial=0) >= AKIN:
            themes[carrier.candidate.id] = carriers[founders[cosines.argmax()]].candidate.id
        else:
            founders.append(own)
    return themes


def _first_to_lack(carrier: Carrier, known: dict[tuple[str, str], str]) -> str:
    """A repository's features that turn on one missing word, such as the name of a library, are one theme."""
    telling = carrier.telling
    gaps = [(telling.repository, term) for term in sorted(telling.missing)] if telling else []
    first = next((known[gap] for gap in gaps if gap in known), carrier.candidate.id)
    for gap in gaps:
        known.setdefault(gap, first)
    return first


def _precedence(carrier: Carrier) -> tuple[object, ...]:
    """Who leads: a decided candidate; then an older one, so that ids stay valid; then the best source to quote.

    Of one flaw's tellings the gravest leads at any age, since its upgrade is ranked by it.
    """
    candidate = carrier.candidate
    item = carrier.item
    is_open = not candidate.is_decided
    # A lead that was set aside or cannot be quoted gives way to a telling that may do better.
    is_weak = is_open and (is_relayed(item) or candidate.status == "set_aside")
    is_copy = any(edge.type in COPIES for edge in carrier.links)
    is_post = item.label == "SocialPost"
    is_reply = carrier.thread != item.id
    is_comment = any(edge.type == "QUOTES" for edge in carrier.links)
    merit = candidate.score
    if carrier.telling and candidate.claim:  # its own page or heading tells a feature better than a passing mention
        merit += candidate.claim["substance"] + HEADED * (len(candidate.claim["headings"]) > 1)
    mildness = (not candidate.is_urgent, -candidate.score) if candidate.upgrade else (True, 0.0)
    return is_open, is_weak, mildness, carrier.is_fresh, is_copy, is_post, is_reply, is_comment, -merit, candidate.id
