"""Receipts let a source that has not changed be passed over without being read.

A receipt names the version that was read and the items that it gave. It holds only while the store still has each
of those items, so one that is stale, or was written by a run that then crashed, does no harm.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref
from graftwork.core.report import FORGOTTEN
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.pipeline.following import unfollowed

MOST_ITEMS = 200_000
EDITION = 4
"""Raise it when a reader starts to give other items for the same bytes."""
CARRY_TEXT = ("entry", "member", "bookmark")
"""Such a reference is not copied into a receipt, where `forget` could not reach its text."""


class Receipt(NamedTuple):
    version: Any
    replay: list[Found]
    """What to yield in place of reading that version again."""


def recall(engine: Engine, ref: Ref) -> Receipt | None:
    if ref.fresh or not engine.has_store:
        return None
    store = engine.store
    saved = tables.RECEIPTS.get(store, _key(ref))
    if not saved or saved["asked"] != _asked(ref):
        return None
    parts = tables.RECEIPTS.get_many(store, saved["parts"])
    if any(parts.get(key, {}).get("asked") != asked for key, asked in saved["parts"].items()):
        return None
    items = [row for receipt in (saved, *parts.values()) for row in receipt["items"]]
    stored = store.owners([id for id, *_ in items])
    # Reading it again would not bring back what was discovered and then forgotten.
    forgotten = tables.TOMBSTONES.get_many(store, [id for id, _, rank, _ in items if id not in stored and not rank % 2])
    kept = [row for row in items if row[0] not in forgotten]
    for id, fingerprint, rank, _ in kept:
        if id not in stored or stored[id].rank < rank + (fingerprint not in ("", stored[id].fingerprint)):
            return None
    counts = (
        Outcome("unchanged", ref.location, times=len(kept)),
        Outcome("skipped", ref.location, FORGOTTEN, len(items) - len(kept)),
    )
    links = (
        {} if ref.data.get("dry_run") else tables.LINKS.get_many(store, [id for id, *_, has_links in kept if has_links])
    )
    owed = unfollowed(
        store, {id: (stored[id].fingerprint, [Ref.from_json(r) for r in refs]) for id, refs in links.items()}
    )
    return Receipt(
        saved["version"], [*(c for c in counts if c.times), *(Ref.from_json(r) for r in saved["refs"]), *owed]
    )


def record(engine: Engine, ref: Ref, version: Any, things: Iterable[Found]) -> Iterator[Found]:
    """Pass `things` on, and keep a receipt if nothing among them needs saying or doing again."""
    saved: dict[str, Any] = {"version": version, "asked": _asked(ref), "items": [], "parts": {}, "refs": []}
    wanted = not ref.data.get("dry_run") and not ref.fresh
    for found in things:
        if not wanted or len(saved["items"]) + len(saved["refs"]) > MOST_ITEMS:
            wanted = False
        elif isinstance(found, Item):
            # Two feeds date one page differently. Either's copy will do, or each would fetch it again for ever.
            fingerprint = "" if ref.kind == "entry" else found.fingerprint
            saved["items"].append((found.id, fingerprint, found.rank, bool(found.follow)))
        elif isinstance(found, Ref) and found.kind in CARRY_TEXT:
            saved["parts"][_key(found)] = _asked(found)
        elif isinstance(found, Ref) and found.modified is not None:
            wanted = False  # what a sitemap gives also depends on the sitemaps that it names, and on the settings
        elif isinstance(found, Ref):
            saved["refs"].append(found.to_json())
        else:
            wanted = isinstance(found, Outcome) and not found.times and not found.transient
        yield found
    if wanted and (saved["items"] or saved["parts"] or saved["refs"]):
        tables.RECEIPTS.put(engine.store, {_key(ref): saved})


def once(engine: Engine, ref: Ref, version: Any, things: Iterable[Found]) -> Iterator[Found]:
    """`things`, which is not started if this version has been read before."""
    receipt = recall(engine, ref)
    yield from receipt.replay if receipt and receipt.version == version else record(engine, ref, version, things)


def _key(ref: Ref) -> str:
    return f"receipt:{digest(ref.kind, ref.location, ref.discovered, ref.data.get('id'))}"


def _asked(ref: Ref) -> str:
    return digest(EDITION, ref.to_json()["data"] | {"dry_run": None, "group": None})
