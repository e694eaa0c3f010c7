"""Gives items their verdicts and candidates. The classifier is imported only where there is something to score."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Item, Ref
from graftwork.errors import StoreError, UsageError
from graftwork.graph import tables
from graftwork.graph.model import Patch
from graftwork.graph.store import Store
from graftwork.pipeline import duplicates
from graftwork.pipeline.candidates.emitting import emit
from graftwork.pipeline.patches import (
    follow_of,
    has_words,
    is_promising,
    item_patch,
    judged,
    passages_of,
    stored_verdict,
)
from graftwork.pipeline.scoring import pillars
from graftwork.pipeline.scoring.scored import SCORED, leading
from graftwork.pipeline.scoring.versions import appraisal_in, versions

if TYPE_CHECKING:
    from graftwork.pipeline.scoring.judging import Estimate

PAGE = 256


class Classified(NamedTuple):
    patches: list[Patch]
    claim_vectors: dict[str, Any]


def land(engine: Engine, patches: Sequence[Patch], embed: bool) -> list[Patch]:
    """Store items, and with `embed` their vectors, verdicts and candidates too. Returns what was stored."""
    forgotten_before = _tombstones(engine.store, patches)
    classified = _classify(engine, patches) if embed else Classified(list(patches), {})

    def transaction() -> None:
        # What is forgotten while it is being classified must not come back.
        forgotten = {id for id, _ in _tombstones(engine.store, patches).items() - forgotten_before.items()}
        wanted = [patch for patch in classified.patches if forgotten.isdisjoint(_forgotten_as(patch))]
        _write(engine, classified._replace(patches=wanted), were_stored=False)

    _commit(engine, classified, transaction)
    return classified.patches


def complete(engine: Engine) -> list[Ref]:
    """Make the vectors, verdicts and judgements that are owed. Returns what the newly promising items link to."""
    store = engine.store
    follow: list[Ref] = []
    while passages := store.unembedded(PAGE):
        from graftwork.pipeline.scoring.embedding import embed

        nodes = store.nodes({passage.node for passage in passages})
        if unread := [id for id, node in nodes.items() if "discovered" in node.props and "action" not in node.props]:
            classified = _classify(engine, store.patches(unread))
            _commit(engine, classified, partial(_write, engine, classified, were_stored=True))
            for patch in classified.patches:
                follow += follow_of(patch) if is_promising(patch.nodes[0]) else []
        else:
            embed(engine, passages)
            if any("action" in node.props for node in nodes.values()):  # until now they could not be scored again
                _doubt_all(engine)
    _ask_waiting(engine)
    return follow


def _ask_waiting(engine: Engine) -> None:
    from graftwork import llm
    from graftwork.pipeline.scoring import judging

    if llm.available(engine) and judging.backlog(engine.store):
        from graftwork.pipeline.scoring.rescoring import reweigh

        refresh(engine)
        reweigh(engine, judging.backlog(engine.store), ask=True)


def refresh(engine: Engine) -> None:
    """Bring the verdicts in line with the code, the interests and the decisions. Whatever shows verdicts calls it."""
    store = engine.store
    version = versions(engine, project.load(engine))
    if not store.revision() or tables.REFRESHED.get(store) == version.whole:
        return
    if leading(store, SCORED.having("profile_version", "!=", version.whole), 1):
        from graftwork.pipeline.scoring.staleness import renew

        renew(engine, version)
    elif leading(store, SCORED, 1):
        from graftwork.pipeline.scoring.staleness import note_all_current

        note_all_current(engine, version)
    with suppress(StoreError):  # a store that is read-only, and has nothing stale, can still be read
        tables.REFRESHED.set(store, version.whole)


def refresh_if_able(engine: Engine) -> None:
    """As `refresh`, for what must work on any store as it is: one of an earlier release, or of another model."""
    if not engine.has_store or tables.EMBEDDER.get(engine.store) != engine.embedder_name:
        return
    if all("relevance" in item.props for item in engine.store.select(SCORED, "-evolution_potential", 1, ["relevance"])):
        with suppress(StoreError, UsageError):
            refresh(engine)


def restore(engine: Engine, ids: Collection[str]) -> None:
    """Bring skipped items into search and the concept graph, and keep them there at any score."""
    store = engine.store

    def transaction() -> None:
        tables.RESTORED.put(store, dict.fromkeys(ids, True))
        hidden = [patch for patch in store.patches(ids) if patch.nodes[0].props.get("skipped")]
        store.apply([judged(patch, stored_verdict(patch.nodes[0].props), {}, kept=True) for patch in hidden])

    if len(tables.RESTORED.get_many(store, ids)) < len(ids):
        store.atomically(transaction)
        pillars.label(engine, list(store.nodes(ids).values()))


def undo_restore(engine: Engine, ids: Collection[str]) -> None:
    """Let these items' scores decide again whether they are skipped."""
    store = engine.store

    def transaction() -> None:
        restored = store.patches(tables.RESTORED.get_many(store, ids))
        tables.RESTORED.delete(store, ids)
        store.apply([judged(patch, stored_verdict(patch.nodes[0].props), {}, kept=False) for patch in restored])

    store.atomically(transaction)


def judge_estimate(engine: Engine, items: Sequence[Item]) -> "Estimate":
    """What judging these items would take. They are scored locally, and not stored."""
    from graftwork.pipeline.scoring import judging

    if not (engine.has_store and judging.is_wanted(engine)):
        return judging.Estimate(0, 0.0)
    from graftwork.pipeline.scoring.assessing import assess
    from graftwork.pipeline.scoring.subjects import subjects_of

    subjects = subjects_of(engine, [item_patch(item, passages_of(item), "") for item in items if has_words(item)])
    return judging.estimate(engine, subjects, assess(engine, subjects))


def _classify(engine: Engine, patches: Sequence[Patch]) -> Classified:
    from graftwork.classifiers.vectors import pack
    from graftwork.pipeline.scoring.assessing import assess
    from graftwork.pipeline.scoring.subjects import new_claim_vectors, subjects_of

    worded = [patch for patch in patches if patch.passages[0].embed]
    subjects = subjects_of(engine, worded)
    verdicts = assess(engine, subjects, ask=True)
    kept = tables.RESTORED.get_many(engine.store, [subject.id for subject in subjects if subject.props["discovered"]])
    done = {}
    for patch, subject, verdict in zip(worded, subjects, verdicts, strict=True):
        vectors = map(pack, subject.reading.vectors)
        passages = [passage._replace(vector=next(vectors)) for passage in patch.passages]
        embedded = replace(patch, passages=passages)
        done[id(patch)] = judged(embedded, verdict, subject.reading.concepts, patch.owner in kept)
    return Classified([done.get(id(patch), patch) for patch in patches], new_claim_vectors(subjects))


def _commit(engine: Engine, classified: Classified, transaction: Callable[[], None]) -> None:
    """Batches that share no item are written side by side."""
    is_first = not leading(engine.store, SCORED, 1)
    engine.store.atomically(transaction, keys={patch.owner for patch in classified.patches})
    if is_first and leading(engine.store, SCORED, 1):  # or the first edit would have every item appraised again
        tables.REFRESHED.set(engine.store, None)
        refresh(engine)
    pillars.label(engine, [patch.nodes[0] for patch in classified.patches])


def _write(engine: Engine, classified: Classified, were_stored: bool) -> None:
    store = engine.store
    patches = classified.patches
    if were_stored:  # an item may have been replaced or forgotten since it was read
        stored = store.owners([patch.owner for patch in patches])
        patches = [p for p in patches if stored.get(p.owner) == (p.fingerprint, p.rank, p.group)]
    if scored_by := {patch.nodes[0].props.get("profile_version") or "" for patch in patches} - {""}:
        engine.claim_embedder()
        _note_late_verdicts(engine, scored_by)
    outranked = store.apply(patches)
    items = [patch.nodes[0] for patch in patches if patch.owner not in outranked]
    emit(store, items, same_text=were_stored)
    vectors = classified.claim_vectors
    tables.CLAIM_VECTORS.put(store, {item.id: vectors[item.id] for item in items if item.id in vectors})
    duplicates.relink(store, [patch.owner for patch in patches if patch.nodes[0].label == "Article"])


def _tombstones(store: Store, patches: Sequence[Patch]) -> dict[str, str]:
    return tables.TOMBSTONES.get_many(store, set().union(*map(_forgotten_as, patches)))


def _forgotten_as(patch: Patch) -> set[str]:
    return {patch.owner, *(edge.target for edge in patch.edges if edge.type == "CREATED_BY_PERSON")}


def _note_late_verdicts(engine: Engine, scored_by: set[str]) -> None:
    """The project may have changed, and the other verdicts been renewed, while these items were being scored."""
    refreshed = tables.REFRESHED.get(engine.store)
    if refreshed is None or scored_by == {refreshed}:
        return
    tables.REFRESHED.set(engine.store, None)
    if set(map(appraisal_in, scored_by)) == {appraisal_in(refreshed)}:
        return
    if appraisal_in(refreshed) == versions(engine, project.load(engine)).appraisal:
        _doubt_all(engine)
    elif basis := tables.SCORING_BASIS.get(engine.store):  # the code may return to what it was, as with a branch
        tables.SCORING_BASIS.set(engine.store, basis | {"appraisal": "", "news": ""})


def _doubt_all(engine: Engine) -> None:
    """Have the next refresh look at every item."""
    tables.REFRESHED.set(engine.store, None)
    tables.SCORING_BASIS.set(engine.store, None)
