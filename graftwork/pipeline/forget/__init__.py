"""Deleting: pruning what a repository or pack no longer lists, and forgetting what the user names."""

from collections.abc import Collection, Sequence

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError
from graftwork.graph import tables
from graftwork.graph.model import Node, Patch, where
from graftwork.graph.scrubs import Erased, scrub
from graftwork.graph.store import Store
from graftwork.pipeline import duplicates
from graftwork.pipeline.candidates import decisions, states
from graftwork.pipeline.landing import land
from graftwork.pipeline.scoring import verdicts


def remove(store: Store, owners: Collection[str]) -> None:
    """Delete these owners, with their candidates, plans and attempts."""

    def write() -> None:
        attempts = store.select(where("Attempt").having("item", "in", list(owners)), fields=["name"])
        store.apply([Patch(attempt.id) for attempt in attempts])
        states.drop(store, owners)
        store.apply([Patch(owner) for owner in owners])
        duplicates.relink(store, owners)

    if owners:
        store.atomically(write)


def forget(engine: Engine, target: str, dry_run: bool = False) -> list[Node]:
    """Erase an item, everything from a source, or everything by a person. Returns what goes."""
    from graftwork.pipeline.forget.targets import resolve, with_dependants

    ids, person = resolve(engine, target)
    return with_dependants(engine.store, ids) if dry_run else erase(engine, ids, [person] if person else [])


def erase(engine: Engine, ids: Collection[str], people: Sequence[str] = ()) -> list[Node]:
    """Delete these items and every copy of their words, and keep watches from bringing them back."""
    from graftwork.pipeline.forget.targets import with_dependants

    store = engine.store
    nodes = with_dependants(store, ids)
    gone = [node.id for node in nodes]
    in_threads = [node for node in nodes if "thread" in node.props]
    ideas = [candidate.id for some in states.of_items(store, gone).values() for candidate in some]
    erased = Erased(nodes, ideas, people)

    def write() -> None:
        _unlearn(store, nodes)
        remove(store, gone)
        _rewrite_threads(engine, in_threads)
        for table in tables.declared():
            scrub(store, table, erased)
        tables.ERASURES.increment(store)
        tables.TOMBSTONES.put(store, dict.fromkeys([*gone, *people], clock.now()))

    store.atomically(write)
    store.purge()
    if in_threads and tables.EMBEDDER.get(store):
        verdicts.complete(engine)
    return nodes


def _unlearn(store: Store, nodes: Sequence[Node]) -> None:
    """If any of these was reviewed, make every process learn afresh."""
    reviewed = {node.id for node in nodes} | {node.props["thread"] for node in nodes if "thread" in node.props}
    if not reviewed.isdisjoint(decisions.reviewed_items(store)):
        tables.DECISION_COUNT.increment(store)


def _rewrite_threads(engine: Engine, gone: Sequence[Node]) -> None:
    """A thread's first post holds the words of the rest, and its plan may quote them. It is scored again afterwards."""
    if not gone:
        return
    from graftwork.pipeline.sources.x.threads import rejoined

    store = engine.store
    first_posts = store.nodes({node.props["thread"] for node in gone}).values()
    states.clear_words(store, list(first_posts))
    for outcome in land(engine, rejoined(engine, [node.id for node in gone]), embed=False).outcomes:
        if outcome.status == "failed":
            raise GraftworkError(f"the thread of {outcome.item} cannot be written again: {outcome.reason}")
