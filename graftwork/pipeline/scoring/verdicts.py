"""Gives items their verdicts and candidates. The classifier is imported only where there is something to score."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from graftwork import llm
from graftwork.classifiers.verdict import Verdict
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.graph.model import Node, Patch, Where
from graftwork.graph.store import Store
from graftwork.pipeline import duplicates
from graftwork.pipeline.candidates.states import release
from graftwork.pipeline.patches import candidate_id, candidate_patch, follow_of, is_promising, judged
from graftwork.pipeline.scoring import judging, pillars
from graftwork.pipeline.scoring.versions import versions

PAGE = 256
SCORED = Where().having("evolution_potential", ">=", 0).having("profile_version", ">", "")


def classified(engine: Engine, patches: Sequence[Patch]) -> list[Patch]:
    """Items' patches with vectors, concepts and verdicts."""
    from graftwork.classifiers.reading import read
    from graftwork.classifiers.vectors import pack
    from graftwork.pipeline.scoring.embedding import text_of

    worded = [patch for patch in patches if patch.passages[0].embed]
    readings = read(engine.embedder, [text_of(p.passages, p.nodes[0].props["content_type"]) for p in worded])
    kept = tables.RESTORED.get_many(
        engine.store, [patch.owner for patch in worded if patch.nodes[0].props["discovered"]]
    )
    done = {}
    for patch, reading, verdict in zip(worded, readings, judging.verdicts(engine, readings, ask=True), strict=True):
        passages = [p._replace(vector=pack(v)) for p, v in zip(patch.passages, reading.vectors, strict=True)]
        done[id(patch)] = judged(replace(patch, passages=passages), verdict, reading.concepts, patch.owner in kept)
    return [done.get(id(patch), patch) for patch in patches]


def write(engine: Engine, patches: Sequence[Patch], rescoring: bool = False) -> None:
    """Store items with their candidates."""
    store = engine.store
    scored_by = {patch.nodes[0].props.get("profile_version") for patch in patches} - {None, ""}

    def transaction() -> None:
        current = patches
        if rescoring:  # an item may have been replaced or forgotten since it was read
            stored = store.owners([patch.owner for patch in patches])
            current = [p for p in patches if stored.get(p.owner) == (p.fingerprint, p.rank, p.group)]
        outranked = store.apply(current)
        emit(store, [patch.nodes[0] for patch in current if patch.owner not in outranked], rescoring)
        duplicates.relink(store, [patch.owner for patch in current if patch.nodes[0].label == "Article"])
        if scored_by:
            engine.claim_embedder()
            if scored_by != {tables.REFRESHED.get(store)}:  # the profile may have changed while they were scored
                tables.REFRESHED.set(store, None)

    store.atomically(transaction)
    pillars.label(engine, [patch.nodes[0] for patch in patches])


def emit(store: Store, items: Sequence[Node], rescoring: bool) -> None:
    """Bring these items' candidates in line with their verdicts.

    A decided candidate is never withdrawn, and `rescoring` leaves the plan of one that is still promising.
    """
    by_id = {candidate_id(item.id): item for item in items}
    existing = store.owners(by_id)
    decided = tables.PINS.get_many(store, existing)
    writes, scores = [], {}
    for id, item in by_id.items():
        if id in decided or (rescoring and id in existing and is_promising(item)):
            scores[id] = candidate_patch(item).nodes[0].with_props({"status": None}).props
        elif is_promising(item):
            writes.append(candidate_patch(item))
        elif id in existing:
            writes.append(Patch(id))
    store.apply(writes)
    store.update(scores)
    release(store, [patch.owner for patch in writes if not patch.nodes])


def complete(engine: Engine) -> list[Ref]:
    """Make the vectors, verdicts and judgements that are owed. Returns what the newly promising items link to."""
    store, follow = engine.store, []
    while passages := store.unembedded(PAGE):
        from graftwork.pipeline.scoring.embedding import embed

        nodes = store.nodes({passage.node for passage in passages})
        if unread := [id for id, node in nodes.items() if "discovered" in node.props and "action" not in node.props]:
            patches = classified(engine, store.patches(unread))
            write(engine, patches, rescoring=True)
            follow += [ref for patch in patches if is_promising(patch.nodes[0]) for ref in follow_of(patch)]
        else:
            embed(engine, passages)
            tables.REFRESHED.set(store, None)
            tables.REFRESHED_PROJECT.set(store, None)  # they could not be scored again
    if llm.available(engine) and (waiting := judging.backlog(store)):
        from graftwork.pipeline.scoring.rescoring import rescore

        rescore(engine, waiting, ask=True)
    return follow


def refresh(engine: Engine) -> None:
    """Score again, from their stored vectors, the items that an older profile scored and that can matter."""
    store, version = engine.store, versions(engine, project.load(engine))
    if not store.revision() or tables.REFRESHED.get(store) == version.whole:
        return
    if leading(store, SCORED.having("profile_version", "!=", version.whole), 1):
        from graftwork.pipeline.scoring.rescoring import rescore_stale

        rescore_stale(engine, only_decisions=tables.REFRESHED_PROJECT.get(store) == version.project)
    with suppress(StoreError):  # a store that is read-only, and has nothing stale, can still be read
        tables.REFRESHED.set(store, version.whole)
        tables.REFRESHED_PROJECT.set(store, version.project)


def leading(
    store: Store, wanted: Where, limit: int, without: Collection[str] = (), order: str = "-evolution_potential"
) -> list[Node]:
    """The first items, with only the version of the profile that scored them."""
    found = store.select(wanted, order, limit + len(without), ["profile_version"])
    return [item for item in found if item.id not in without][:limit]


def up_to_date(engine: Engine, items: Sequence[Node]) -> list[Node]:
    """These nodes, with the current profile's verdict on those that an older one scored."""
    version = versions(engine, project.load(engine)).whole
    if not (stale := [item.id for item in items if (item.props.get("profile_version") or version) != version]):
        return list(items)
    from graftwork.pipeline.scoring.rescoring import rescore

    rescore(engine, stale)
    fresh = engine.store.nodes(stale)
    return [fresh.get(item.id, item) for item in items]


def restore(engine: Engine, ids: Collection[str]) -> None:
    """Bring skipped items into search and the concept graph, and keep them there at any score."""
    store = engine.store

    def transaction() -> None:
        tables.RESTORED.put(store, dict.fromkeys(ids, True))
        hidden = [patch for patch in store.patches(ids) if patch.nodes[0].props.get("skipped")]
        verdicts = [{key: p.nodes[0].props[key] for key in Verdict.__required_keys__} for p in hidden]
        store.apply([judged(p, cast(Verdict, v), {}, kept=True) for p, v in zip(hidden, verdicts, strict=True)])

    if len(tables.RESTORED.get_many(store, ids)) < len(ids):
        store.atomically(transaction)
        pillars.label(engine, list(store.nodes(ids).values()))
