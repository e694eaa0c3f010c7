"""Sets an outside repository beside the project: what it has that the project lacks, and what both have."""

from collections.abc import Mapping, Sequence

from graftwork.classifiers.verdict import ClaimVerdict
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.leases import exclusive
from graftwork.errors import SourceError, UsageError
from graftwork.evolution import merging, planner, ranking
from graftwork.evolution.comparing import subjects, tables
from graftwork.evolution.comparing.shapes import Citation, Comparison, Gap, Shared
from graftwork.evolution.quoting import url_at
from graftwork.evolution.shapes import Symbol, Target
from graftwork.graph.model import Node
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import OPEN, Candidate
from graftwork.pipeline.excerpts import excerpt_in
from graftwork.pipeline.ingest import ingest_found
from graftwork.pipeline.scoring import verdicts

MOST_SOURCES = 8


def compare(engine: Engine, target: str, limit: int) -> Comparison:
    if not project.load(engine).root:
        raise UsageError("there is no project to compare with; run `graftwork init` in its folder")
    ref, id = subjects.repository_at(engine, target)
    report = ingest_found(engine, [ref])
    store = engine.store
    repository = store.node(id)
    if repository is None or any(error["item"] == ref.location for error in report["errors"]):
        why = report["errors"][0]["reason"] if report["errors"] else "nothing could be read from it"
        raise SourceError(f"{target}: {why}")
    with exclusive(store, "evolve"):
        verdicts.refresh(engine)
        merging.merge(engine)
    items = {id: repository} | store.nodes(store.group(id))
    gaps, has_more_gaps = _gaps(engine, items, limit)
    shared = _shared(items)
    comparison = Comparison(
        repository=repository.name,
        item=id,
        source=repository.props["source"],
        commit=repository.props.get("commit"),
        licence=subjects.licence_of(engine, repository),
        ideas=gaps,
        shared=shared[:limit],
        truncated=has_more_gaps or len(shared) > limit,
        left_out=repository.props.get("left_out", []),
        report=report,
        markdown="",
    )
    comparison["markdown"] = tables.markdown(comparison)
    return comparison


def _gaps(engine: Engine, items: Mapping[str, Node], limit: int) -> tuple[list[Gap], bool]:
    """The best ideas that are open or accepted, and whether there are more."""
    store = engine.store
    own = [candidate for some in states.of_items(store, items).values() for candidate in some if candidate.claim]
    leads = _leads(store, own)
    tellings: dict[str, list[Candidate]] = {lead.id: [] for lead in leads}
    for candidate in sorted(own, key=lambda one: (one.lead is not None, -one.score, one.id)):
        tellings.get(candidate.lead or candidate.id, []).append(candidate)
    standings = ranking.standings(store, leads, states.supporters(store, list(tellings)))
    gaps = []
    for lead in ranking.in_order(leads, standings)[:limit]:
        told = [(items[one.item], one.claim) for one in tellings[lead.id] if one.claim]
        item, claim = told[0]
        findings, objection, _ = planner.brief(engine, item, claim)
        gaps.append(
            Gap(
                id=lead.id,
                name=claim["name"],
                status=lead.status,
                evolution_score=standings[lead.id].score,
                why=claim["evidence"],
                quote=claim["quote"],
                sources=_citations(told),
                where=_symbol(findings["targets"][0]) if findings and not objection else None,
                part=None,
            )
        )
    return gaps, len(leads) > limit


def _leads(store: Store, candidates: Sequence[Candidate]) -> list[Candidate]:
    """An idea may be led by another source that told of it first. One that has faded is still a gap."""
    leads = states.load(store, {candidate.lead or candidate.id for candidate in candidates})
    return [lead for lead in leads.values() if lead.status in (*OPEN, "faded", "accepted")]


def _shared(items: Mapping[str, Node]) -> list[Shared]:
    told = [(item, claim) for item in items.values() for claim in item.props.get("claims", ()) if claim["is_set_aside"]]
    told.sort(key=lambda pair: -pair[1]["relevance"] * pair[1]["substance"])
    return [
        Shared(
            name=claim["name"], quote=claim["quote"], sources=_citations([(item, claim)]), evidence=claim["found"][0]
        )
        for item, claim in told
    ]


def _citations(told: Sequence[tuple[Node, ClaimVerdict]]) -> list[Citation]:
    citations = []
    for item, claim in told[:MOST_SOURCES]:
        if excerpt := excerpt_in(item.props):
            line = excerpt.line_at(item.props["text"], claim["start"])
            url = url_at(item, line)
            citations.append(
                Citation(
                    item=item.id, path=excerpt.path, line=line, commit=excerpt.commit, url=url, quote=claim["quote"]
                )
            )
    return citations


def _symbol(target: Target) -> Symbol:
    return Symbol(id=target["id"], name=target["name"], path=target["path"], line=target["line"])
