"""Receipts let a source that has not changed be passed over without being read.

A receipt names the version that was read and the items that it gave. It holds only while the store still has each
of those items, so one that is stale, or was written by a run that then crashed, does no harm.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import digest
from graftwork.pipeline.items import Found, Item, Outcome, Ref

MOST_ITEMS = 200_000
EDITION = 1
"""Raise it when a reader starts to give other items for the same bytes."""


class Receipt(NamedTuple):
    version: Any
    replay: list[Found]
    """What to yield in place of reading that version again."""


def recall(engine: Engine, ref: Ref) -> Receipt | None:
    if ref.data.get("fresh") or not engine.has_store:
        return None
    saved = engine.store.get("cache", _key(ref))
    if not saved or saved["asked"] != _asked(ref):
        return None
    parts = engine.store.get_many("cache", saved["parts"])
    if any(parts.get(key, {}).get("asked") != asked for key, asked in saved["parts"].items()):
        return None
    items = [row for receipt in (saved, *parts.values()) for row in receipt["items"]]
    stored = engine.store.owners([id for id, _, _ in items])
    for id, fingerprint, rank in items:
        if id not in stored or stored[id].rank < rank + (fingerprint not in ("", stored[id].fingerprint)):
            return None
    unchanged = [Outcome("unchanged", ref.location, times=len(items))] if items else []
    return Receipt(saved["version"], [*unchanged, *(Ref(**child) for child in saved["refs"])])


def record(engine: Engine, ref: Ref, version: Any, things: Iterable[Found]) -> Iterator[Found]:
    """Pass `things` on, and keep a receipt if nothing among them needs saying or doing again."""
    saved: dict[str, Any] = {"version": version, "asked": _asked(ref), "items": [], "parts": {}, "refs": []}
    wanted = not ref.data.get("dry_run") and not ref.data.get("fresh")
    for found in things:
        if not wanted or len(saved["items"]) + len(saved["refs"]) > MOST_ITEMS:
            wanted = False
        elif isinstance(found, Item):
            # Two feeds date one page differently. Either's copy will do, or each would fetch it again for ever.
            saved["items"].append((found.id, "" if ref.kind == "entry" else found.fingerprint, found.rank))
        elif isinstance(found, Ref) and found.kind in (
            "entry",
            "member",
        ):  # it carries text, which `forget` could not reach here
            saved["parts"][_key(found)] = _asked(found)
        elif isinstance(found, Ref):
            saved["refs"].append(asdict(found))
        else:
            wanted = isinstance(found, Outcome) and not found.times and not found.transient
        yield found
    if wanted and (saved["items"] or saved["parts"] or saved["refs"]):
        engine.store.put("cache", {_key(ref): saved})


def once(engine: Engine, ref: Ref, version: Any, things: Iterable[Found]) -> Iterator[Found]:
    """`things`, which is not started if this version has been read before."""
    receipt = recall(engine, ref)
    yield from receipt.replay if receipt and receipt.version == version else record(engine, ref, version, things)


def _key(ref: Ref) -> str:
    return f"receipt:{digest(ref.kind, ref.location, ref.discovered, ref.data.get('id'))}"


def _asked(ref: Ref) -> str:
    return digest(EDITION, ref.data | {"dry_run": None, "group": None})
