"""Sets an outside repository beside the project: what it has that the project lacks, and what both have."""

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.leases import exclusive
from graftwork.core.report import Report, printable, total
from graftwork.errors import SourceError, UsageError
from graftwork.evolution import merging
from graftwork.evolution.comparing import features, subjects, tables
from graftwork.evolution.comparing.shapes import Comparison
from graftwork.pipeline.ingest import ingest_found
from graftwork.pipeline.scoring import verdicts


def compare(engine: Engine, target: str, limit: int) -> Comparison:
    if not project.load(engine).root:
        raise UsageError("there is no project to compare with; run `graftwork init` in its folder")
    ref, id = subjects.repository_at(engine, target)
    report = ingest_found(engine, [ref])
    store = engine.store
    repository = store.node(id)
    if repository is None or report["failed"] == total(report):
        why = report["errors"][0]["reason"] if report["errors"] else "nothing could be read from it"
        raise SourceError(printable(f"{target}: {why}"))
    with exclusive(store, "evolve"):
        verdicts.refresh(engine)
        merging.merge(engine)
    items = store.nodes([id, *store.group(id)])
    gaps, shared, has_more = features.listed(engine, items, limit)
    comparison = Comparison(
        repository=repository.name,
        item=id,
        source=repository.props["source"],
        commit=repository.props.get("commit"),
        licence=subjects.licence_of(engine, repository),
        ideas=gaps,
        shared=shared,
        truncated=has_more,
        left_out=repository.props.get("left_out", []) + _unread(report),
        report=report,
        markdown="",
    )
    comparison["markdown"] = tables.markdown(comparison)
    return comparison


def _unread(report: Report) -> list[str]:
    sentences = [f"The reading is incomplete: {error['reason']}." for error in report["errors"][:1]]
    if report["partial"]:
        sentences.append(f"Not read: files that failed ({report['partial']:,}).")
    return sentences
