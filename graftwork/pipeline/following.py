"""Which links are still to be read: those of promising items, once for each version of the item."""

from collections.abc import Collection, Sequence

from graftwork.core.items import Checkpoint, Links, Ref
from graftwork.graph import tables
from graftwork.graph.model import where
from graftwork.graph.store import Store
from graftwork.pipeline.patches import is_promising

MARK = tables.FOLLOWED.prefix


def unfollowed(store: Store, linking: Sequence[Links]) -> list[Links]:
    """Those whose item is promising, and whose links have not been read for this version of it.

    Unchanged items belong in `linking` too: a run may have been stopped, or an item may have become promising.
    """
    if not linking:
        return []
    by_item = {links.item: links for links in linking}
    items = store.select(where().having("id", "in", list(by_item)), fields=["action", "relevance"])
    wanted = [by_item[item.id] for item in items if is_promising(item)]
    followed = tables.FOLLOWED.get_many(store, [MARK + links.item for links in wanted])
    return [links for links in wanted if followed.get(MARK + links.item) != links.fingerprint]


def mark_of(links: Links) -> Checkpoint:
    """What to save once the links have been read."""
    return Checkpoint(*tables.FOLLOWED.at(MARK + links.item), links.fingerprint)


def stored_links(store: Store, ids: Collection[str]) -> list[Links]:
    """The links of those of these items that have any."""
    rows = tables.LINKS.get_many(store, ids)
    found = []
    for id, owner in store.owners(rows).items():
        refs = [Ref.from_json(row) for row in rows[id]]
        found.append(Links(id, owner.fingerprint, refs))
    return found
