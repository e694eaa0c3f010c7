"""Receipts let a source that has not changed be passed over without being read.

A receipt names the version that was read and the items that it gave. It holds only while the store still has each
of those items, so one that is stale, or was written by a run that then crashed, does no harm.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Neighbours, Outcome, Rank, Ref, Remember
from graftwork.core.report import FORGOTTEN, failure_of
from graftwork.graph import tables
from graftwork.graph.model import Ownership, digest
from graftwork.graph.store import Store
from graftwork.pipeline.following import stored_links
from graftwork.text.credentials import credentials_in

MOST_ITEMS = 200_000
EDITION = 5
"""Raise it when a reader starts to give other items for the same bytes."""
CARRY_TEXT = ("entry", "member", "bookmark")
"""Such a reference is not copied into a receipt, where `forget` could not reach its text."""


class Receipt(NamedTuple):
    version: Any
    replay: list[Found]
    """What to yield in place of reading that version again."""


class Given(NamedTuple):
    """An item that a version gave."""

    id: str
    fingerprint: str
    """Empty where any copy of its rank will do."""
    rank: int
    has_links: bool


def recall(engine: Engine, ref: Ref) -> Receipt | None:
    if ref.fresh or not engine.has_store:
        return None
    store = engine.store
    rows = _rows(store, ref)
    if not rows:
        return None
    given: list[Given] = []
    for row in rows:
        given += [Given(*item) for item in row["items"]]
    kept = _still_stored(store, given)
    if kept is None:
        return None
    replay: list[Found] = []
    if kept:
        replay.append(Outcome("unchanged", ref.location, times=len(kept)))
    if len(kept) < len(given):
        replay.append(Outcome("skipped", ref.location, FORGOTTEN, len(given) - len(kept)))
    for row in rows:
        replay += [Outcome("failed", note["item"], note["reason"], times=0) for note in row["partial"]]
    replay += [Ref.from_json(child) for child in rows[0]["refs"]]
    replay += stored_links(store, [item.id for item in kept if item.has_links])
    return Receipt(rows[0]["version"], replay)


def record(ref: Ref, version: Any, things: Iterable[Found]) -> Iterator[Found]:
    """Pass `things` on, followed by a receipt if nothing among them needs saying or doing again."""
    row = {"version": version, "asked": _asked(ref), "items": [], "parts": {}, "refs": [], "partial": []}
    is_wanted = not ref.fresh
    for found in things:
        yield found
        # Only now, since the driver takes an item's credentials out of it as it passes.
        is_wanted = is_wanted and _enter(row, ref, found)
    if is_wanted and (row["items"] or row["parts"] or row["refs"]):
        yield Remember(*tables.RECEIPTS.at(_key(ref)), row)


def once(engine: Engine, ref: Ref, version: Any, things: Iterable[Found]) -> Iterator[Found]:
    """`things`, which is not started if this version has been read before."""
    receipt = recall(engine, ref)
    if receipt and receipt.version == version:
        yield from receipt.replay
    else:
        yield from record(ref, version, things)


def _rows(store: Store, ref: Ref) -> list[dict[str, Any]]:
    """The reference's own receipt and those of its parts, or nothing unless all were made for the same request."""
    own = tables.RECEIPTS.get(store, _key(ref))
    if not own or own["asked"] != _asked(ref):
        return []
    parts = tables.RECEIPTS.get_many(store, own["parts"])
    if {key: part["asked"] for key, part in parts.items()} != own["parts"]:
        return []
    return [own, *parts.values()]


def _still_stored(store: Store, given: list[Given]) -> list[Given] | None:
    """The items but for those that were forgotten, or None if reading again would change any."""
    stored = store.owners([item.id for item in given])
    # Reading it again would not bring back what was discovered and then forgotten.
    missing = [item.id for item in given if item.id not in stored and Rank.HANDED_IN not in Rank(item.rank)]
    forgotten = tables.TOMBSTONES.get_many(store, missing)
    kept = [item for item in given if item.id not in forgotten]
    return kept if all(_is_as_good(stored.get(item.id), item) for item in kept) else None


def _is_as_good(stored: Ownership | None, given: Given) -> bool:
    if stored is None or stored.rank < given.rank:
        return False
    return stored.rank > given.rank or given.fingerprint in ("", stored.fingerprint)


def _enter(row: dict[str, Any], ref: Ref, found: Found) -> bool:
    """Write it on the receipt. False if a receipt cannot stand in for it."""
    if isinstance(found, Item):
        # Two feeds date one page differently. Either's copy will do, or each would fetch it again for ever.
        fingerprint = "" if ref.kind == "entry" else found.fingerprint
        row["items"].append([found.id, fingerprint, found.rank, bool(found.follow)])
    elif isinstance(found, Ref):
        if not _enter_ref(row, found):
            return False
    elif isinstance(found, Outcome):
        if found.times or found.transient:
            return False
        if found.status == "failed":
            row["partial"].append(failure_of(found))
    elif not isinstance(found, Remember | Neighbours):
        return False
    return len(row["items"]) + len(row["refs"]) <= MOST_ITEMS


def _enter_ref(row: dict[str, Any], child: Ref) -> bool:
    if child.kind in CARRY_TEXT:
        row["parts"][_key(child)] = _asked(child)
        return True
    if child.modified is not None:
        return False  # what a sitemap gives also depends on the sitemaps that it names, and on the settings
    row["refs"].append(child.to_json())
    return not credentials_in(child.location)


def _key(ref: Ref) -> str:
    return f"receipt:{digest(ref.kind, ref.location, ref.discovered, ref.data.get('id'))}"


def _asked(ref: Ref) -> str:
    return digest(EDITION, ref.to_json()["data"] | {"group": None})
