"""Deleting: pruning what a repository or pack no longer lists, and forgetting what the user names."""

from collections.abc import Collection
from pathlib import Path

from graftwork.errors import NotFound
from graftwork.pipeline import clock
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import Patch, Where, where
from graftwork.pipeline.graph.store import Store
from graftwork.pipeline.patches import candidate_id


def remove(store: Store, owners: Collection[str]) -> None:
    """Delete these owners, with their candidates and plans."""
    store.apply([Patch(id) for owner in owners for id in (owner, candidate_id(owner))])


def forget(engine: Engine, target: str) -> list[str]:
    """Delete an item, or everything from a file, folder or URL, and keep watches from bringing it back."""
    store, path = engine.store, str(Path(target).resolve())
    filters = where(source=target), where(source=path), Where().having("source", "prefix", [path + "/"])
    ids = sorted({*store.owners([target]), *(node.id for f in filters for node in store.select(f, fields=["name"]))})
    if not ids:
        raise NotFound(f"nothing is stored as or from {target}")

    def write() -> None:
        remove(store, ids)
        store.put("tombstone", dict.fromkeys(ids, clock.now()))

    store.atomically(write)
    return ids
