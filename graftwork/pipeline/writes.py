"""Carries out the writes that readers ask for, besides their items."""

from collections.abc import Mapping

from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Forget, Listing, Neighbours, Remember, Write
from graftwork.graph import tables
from graftwork.graph.model import Patch
from graftwork.graph.store import Store
from graftwork.pipeline.forget import erase, remove


def settle(engine: Engine, found: Write | Checkpoint) -> None:
    if isinstance(found, Forget):
        _forget(engine, found.ids)
    elif isinstance(found, Checkpoint | Remember):
        engine.store.put(found.kind, {found.key: found.value})
    elif isinstance(found, Listing):
        remove(engine.store, engine.store.group(found.group).keys() - set(found.owners))
    elif isinstance(found, Neighbours):
        _join_threads(engine.store, found.by_post)
    else:
        _apply(engine.store, found)


def _forget(engine: Engine, ids: list[str]) -> None:
    if ids and (stored_ids := list(engine.store.owners(ids))):
        erase(engine, stored_ids)


def _apply(store: Store, patch: Patch) -> None:
    stored = store.owners([patch.owner]).get(patch.owner)
    is_unchanged = stored is not None and stored.fingerprint != "" and stored.fingerprint == patch.fingerprint
    if not is_unchanged:
        store.apply([patch])


def _join_threads(store: Store, neighbours: Mapping[str, set[str]]) -> None:
    def write() -> None:
        known = tables.X_THREADS.get_many(store, neighbours)
        merged = {id: sorted(others.union(known.get(id, ()))) for id, others in neighbours.items()}
        tables.X_THREADS.put(store, {id: others for id, others in merged.items() if others != known.get(id)})

    store.atomically(write, keys=[tables.X_THREADS.at(id) for id in neighbours])
