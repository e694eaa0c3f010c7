"""Selects the items that have a verdict."""

from collections.abc import Collection

from graftwork.graph.model import Node, Where
from graftwork.graph.store import Store

SCORED = Where().having("evolution_potential", ">=", 0).having("profile_version", ">", "")


def leading(
    store: Store, wanted: Where, limit: int, without: Collection[str] = (), order: str = "-evolution_potential"
) -> list[Node]:
    """The first items, with only the version of the profile that scored them."""
    found = store.select(wanted, order, limit + len(without), ["profile_version"])
    return [item for item in found if item.id not in without][:limit]
