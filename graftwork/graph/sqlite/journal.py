"""Which nodes the latest writes touched, so that the copy that answers Cypher can catch up instead of being rebuilt.

It is kept only once somebody has asked a query, which a file in the store's folder shows.
"""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from graftwork.graph import tables
from graftwork.graph.store import Store

COPIES = "cypher-*"
KEPT_WRITES = 1024
MOST_IDS = 20_000
"""Past this, catching up is no quicker."""


class Version(NamedTuple):
    revision: int
    stamp: str
    """Random, since a database that is put back from a backup passes through the same revisions again."""


def version(store: Store) -> Version:
    return Version(store.revision(), tables.REVISION_STAMP.get(store) or "")


def record(store: Store, folder: Path, ids: Collection[str]) -> None:
    """Raise the revision, inside the transaction that makes the change."""
    before = version(store)
    tables.REVISION.set(store, before.revision + 1)
    tables.REVISION_STAMP.set(store, os.urandom(6).hex())
    if len(ids) <= MOST_IDS and any(folder.glob(COPIES)):
        tables.JOURNAL.put(store, {_key(before.revision): {"before": before, "ids": list(ids)}})


def touched_between(store: Store, old: Version, new: Version) -> set[str] | None:
    """None if the journal does not reach back so far."""
    if not 0 < new.revision - old.revision <= KEPT_WRITES:
        return set() if old == new else None
    revisions = range(old.revision, new.revision)
    entries = tables.JOURNAL.get_many(store, [_key(revision) for revision in revisions])
    ids: set[str] = set()
    for revision in revisions:
        entry = entries.get(_key(revision))
        if not entry or entry["before"][0] != revision:
            return None
        ids.update(entry["ids"])
    is_same_history = entries[_key(old.revision)]["before"][1] == old.stamp
    return ids if is_same_history and len(ids) <= MOST_IDS else None


def discard_copies(folder: Path, keep: Path | None = None) -> None:
    """Delete the saved copies of the graph."""
    for path in folder.glob(COPIES):
        if path != keep:
            path.unlink(missing_ok=True)


def _key(revision: int) -> str:
    return f"{tables.JOURNAL.prefix}{revision % KEPT_WRITES}"
