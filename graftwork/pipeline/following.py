"""Which links are still to be read: those of promising items, once for each version of the item."""

from collections.abc import Mapping, Sequence

from graftwork.core.items import Checkpoint, Ref
from graftwork.graph import tables
from graftwork.graph.model import where
from graftwork.graph.store import Store


def unfollowed(store: Store, linking: Mapping[str, tuple[str, Sequence[Ref]]]) -> list[Ref | Checkpoint]:
    """The links, and the marks to set once they have been read. `linking` has each item's fingerprint and links.

    Unchanged items belong in it too: an earlier run may have been stopped, or an item may have become promising.
    """
    if not linking:
        return []
    promising = store.select(where(action="ingest_and_evolve").having("id", "in", list(linking)), fields=["name"])
    marks = {f"followed:{node.id}": linking[node.id] for node in promising}
    followed = tables.FOLLOWED.get_many(store, marks)
    found: list[Ref | Checkpoint] = []
    for key, (fingerprint, refs) in marks.items():
        if followed.get(key) != fingerprint:
            found += [*refs, Checkpoint(*tables.FOLLOWED.at(key), fingerprint)]
    return found
