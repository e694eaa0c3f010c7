"""Scores stored items again from their vectors, and writes what has changed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from graftwork.classifiers.verdict import Verdict
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph import tables
from graftwork.graph.model import Node
from graftwork.pipeline.candidates.emitting import emit
from graftwork.pipeline.patches import is_hidden, judged
from graftwork.pipeline.scoring import assessing, pillars
from graftwork.pipeline.scoring.subjects import Subject, new_claim_vectors, stored_subjects
from graftwork.pipeline.scoring.versions import appraisal_in, versions

PAGE = 500


def reappraise(engine: Engine, ids: Collection[str]) -> None:
    """Check these items against the code and the interests as they are now, unless that has been done."""
    version = versions(engine, project.load(engine))
    for items in _pages(engine, ids):
        stale = [item for item in items if appraisal_in(item.props["profile_version"]) != version.appraisal]
        subjects = stored_subjects(engine, stale)
        if subjects:
            _write(engine, subjects, assessing.assess(engine, subjects))
            engine.progress("scores", len(subjects))


def reweigh(engine: Engine, ids: Collection[str], ask: bool = False) -> int:
    """Count the latest decisions and judgements. Returns how many items became candidates or ceased to be.

    With `ask` the judge may be called.
    """
    changes = 0
    for items in _pages(engine, ids):
        subjects = stored_subjects(engine, [item for item in items if "relevance" in item.props])
        verdicts = assessing.weigh_again(engine, subjects, ask)
        for subject, verdict in zip(subjects, verdicts, strict=True):
            changes += (subject.props["action"] == "ingest_and_evolve") != (verdict["action"] == "ingest_and_evolve")
        _write(engine, subjects, verdicts)
    return changes


def _pages(engine: Engine, ids: Collection[str]) -> Iterator[list[Node]]:
    ordered = sorted(ids)
    for start in range(0, len(ordered), PAGE):
        nodes = engine.store.nodes(ordered[start : start + PAGE]).values()
        yield [node for node in nodes if node.props.get("profile_version")]


def _write(engine: Engine, subjects: Sequence[Subject], verdicts: Sequence[Verdict]) -> None:
    """Only properties are written, unless the item moves into or out of search."""
    store = engine.store
    before = {subject.id: subject for subject in subjects}
    new = dict(zip(before, verdicts, strict=True))

    def transaction() -> list[Node]:
        # An item may have been replaced or forgotten since it was read.
        items = [item for id, item in store.nodes(before).items() if _same_text(item.props, before[id].props)]
        kept = tables.RESTORED.get_many(store, [item.id for item in items if item.props["discovered"]])
        moved = {
            item.id for item in items if is_hidden(item, new[item.id], item.id in kept) != ("skipped" in item.props)
        }
        store.apply([judged(patch, new[patch.owner], {}, patch.owner in kept) for patch in store.patches(moved)])
        store.update({item.id: dict(new[item.id]) for item in items if item.id not in moved})
        tables.CLAIM_VECTORS.put(store, new_claim_vectors([before[item.id] for item in items]))
        after = [item.with_props(dict(new[item.id])) for item in items]
        emit(store, after, same_text=True)
        return after

    after = store.atomically(transaction) if subjects else []
    nearer = [item for item in after if pillars.is_near(item.props) and not pillars.is_near(before[item.id].props)]
    pillars.label(engine, nearer)


def _same_text(item: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return "action" in item and all(item.get(key) == other.get(key) for key in ("title", "text"))
