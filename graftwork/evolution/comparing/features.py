"""The two lists of a comparison, drawn from what is stored of the repository."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from graftwork.classifiers.verdict import ClaimVerdict
from graftwork.code import parts
from graftwork.code.locate.ranking import is_beside, locate
from graftwork.core.engine import Engine
from graftwork.evolution import ranking
from graftwork.evolution.comparing.shapes import Citation, Gap, Shared
from graftwork.evolution.merging.features import telling_of
from graftwork.evolution.quoting import url_at
from graftwork.evolution.reach import symbol
from graftwork.evolution.shapes import Symbol
from graftwork.graph.model import Node
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import OPEN, Candidate
from graftwork.pipeline.excerpts import Excerpt, excerpt_in

MOST_SOURCES = 8
FILES_CONSIDERED = 5
STANDS_OUT = 0.2
"""The least share of the odds that a file must have to be named as the place for a feature."""
STILL_LACKING = (*OPEN, "faded", "accepted")

Subject = frozenset[str]


class Told(NamedTuple):
    """One place where the repository tells of a feature."""

    item: Node
    excerpt: Excerpt
    claim: ClaimVerdict
    subject: Subject


def listed(engine: Engine, items: Mapping[str, Node], limit: int) -> tuple[list[Gap], list[Shared], bool]:
    """The best of what the project lacks and of what it has too, and whether either list was cut."""
    store = engine.store
    told = _told_in(items.values())
    own = [candidate for some in states.of_items(store, items).values() for candidate in some]
    carried = defaultdict[str, list[Told]](list)
    for candidate in sorted(own, key=lambda one: (one.lead is not None, -one.score, one.id)):
        if candidate.address in told:
            carried[candidate.lead or candidate.id].append(told[candidate.address])
    # The lead may be another source that told of the feature first.
    leads = [lead for lead in states.load(store, list(carried)).values() if lead.status in STILL_LACKING]
    standings = ranking.standings(store, leads, states.supporters(store, [lead.id for lead in leads]))
    gaps = []
    for lead in ranking.in_order(leads, standings)[:limit]:
        tellings = _with_mentions(carried[lead.id], told.values())
        gaps.append(_gap(engine, lead, standings[lead.id].score, tellings))
    lacking = {one.subject for lead in leads for one in carried[lead.id]}
    shared = _shared(one for one in told.values() if one.claim["is_set_aside"] and one.subject not in lacking)
    return gaps, shared[:limit], max(len(leads), len(shared)) > limit


def _told_in(items: Iterable[Node]) -> dict[tuple[str, str], Told]:
    """By the item's id and the claim's key."""
    told = {}
    for item in items:
        if excerpt := excerpt_in(item.props):
            for claim in item.props.get("claims", ()):
                if not claim["dependency"]:
                    told[item.id, claim["key"]] = Told(item, excerpt, claim, telling_of(excerpt, claim).subject)
    return told


def _with_mentions(tellings: Sequence[Told], everything: Iterable[Told]) -> list[Told]:
    """A place that names the same feature is one of its sources, though it may say too little to be an idea."""
    subjects = {one.subject for one in tellings if len(one.subject) > 1}
    return [*tellings, *(one for one in everything if one.subject in subjects and not one.claim["is_idea"])]


def _gap(engine: Engine, lead: Candidate, score: float, tellings: Sequence[Told]) -> Gap:
    claim = tellings[0].claim
    where = _place(parts.within(engine, claim.get("part")), claim)
    return Gap(
        id=lead.id,
        name=claim["name"],
        status=lead.status,
        evolution_score=score,
        why=claim["evidence"],
        quote=claim["quote"],
        sources=_citations(tellings),
        where=where,
        part=parts.current(engine).of(where["path"]) if where else claim.get("part"),
    )


def _place(engine: Engine, claim: ClaimVerdict) -> Symbol | None:
    for place in locate(engine, claim["statement"], FILES_CONSIDERED):
        if place.symbols and "qualname" in place.symbols[0].props and not is_beside(place.path):
            return symbol(place.symbols[0]) if place.score >= STANDS_OUT else None
    return None


def _shared(told: Iterable[Told]) -> list[Shared]:
    """Those that have one subject, or that one line of the project shows, are one feature."""
    features: list[list[Told]] = []
    known: dict[object, list[Told]] = {}
    for one in sorted(told, key=_clearest_first):
        place = "{path}:{line}".format(**one.claim["found"][0])
        tellings = known.get(one.subject) or known.get(place) or []
        if not tellings:
            features.append(tellings)
        tellings.append(one)
        known.setdefault(one.subject, tellings)
        known.setdefault(place, tellings)
    shared = []
    for tellings in features:
        claim = tellings[0].claim
        sources = _citations([one for one in tellings if one.subject == tellings[0].subject])
        shared.append(Shared(name=claim["name"], quote=claim["quote"], sources=sources, evidence=claim["found"][0]))
    return shared


def _clearest_first(told: Told) -> tuple[float, str, str]:
    claim = told.claim
    return -claim["relevance"] * claim["substance"] * (1 - claim["novelty"]), told.item.id, claim["key"]


def _citations(tellings: Sequence[Told]) -> list[Citation]:
    citations = []
    for item, excerpt, claim, _ in tellings[:MOST_SOURCES]:
        line = excerpt.line_at(item.props["text"], claim["start"])
        url = url_at(item, line)
        citations.append(
            Citation(item=item.id, path=excerpt.path, line=line, commit=excerpt.commit, url=url, quote=claim["quote"])
        )
    return citations
