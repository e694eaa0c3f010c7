"""Lands one batch of items: passes over what is unchanged, classifies the rest, and writes it in one transaction."""

from collections.abc import Sequence
from typing import NamedTuple

from graftwork.errors import StoreError, UsageError, reason
from graftwork.pipeline import clock
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import Ownership, Patch
from graftwork.pipeline.items import Item, Outcome, Ref
from graftwork.pipeline.patches import follow_of, item_patch, passages_of
from graftwork.pipeline.scoring import verdicts

BATCH_ITEMS = 256
BATCH_CHARACTERS = 400_000


class Landed(NamedTuple):
    outcomes: list[Outcome]
    follow: list[Ref]
    """What the promising items link to."""


def is_full(batch: Sequence[Item], characters: int) -> bool:
    return len(batch) >= BATCH_ITEMS or characters >= BATCH_CHARACTERS


def land(engine: Engine, items: Sequence[Item], embed: bool = True, dry_run: bool = False) -> Landed:
    """Every item gets an outcome. One that breaks the batch fails alone."""
    try:
        return _land(engine, items, embed, dry_run)
    except (StoreError, UsageError):
        raise
    except Exception as error:
        if len(items) == 1:
            return Landed([Outcome("failed", items[0].source, reason(error))], [])
    halves = [land(engine, half, embed, dry_run) for half in (items[: len(items) // 2], items[len(items) // 2 :])]
    return Landed(halves[0].outcomes + halves[1].outcomes, halves[0].follow + halves[1].follow)


def _land(engine: Engine, items: Sequence[Item], embed: bool, dry_run: bool) -> Landed:
    known = engine.store.owners([item.id for item in items]) if engine.has_store else {}
    barred = _barred(engine, items)
    outcomes, fresh = [], []
    for item in items:
        if item.id in barred:
            outcomes.append(Outcome("skipped", item.id, "it was forgotten"))
        elif not item.text and not item.title:
            outcomes.append(Outcome("skipped", item.source, "it has no text"))
        elif _is_news(item, known.get(item.id)):
            fresh.append(item)
        else:
            outcomes.append(Outcome("unchanged", item.id))
    # Once handed in, an item stays searchable, even where the better copy is a discovered one.
    kept = [i.id for i in items if i.id in known and i.id not in barred and _is_hidden_gift(i, known[i.id])]
    if kept and not dry_run:
        verdicts.restore(engine, kept)
    patches: list[Patch] = []
    if fresh and not dry_run:
        now = clock.now()
        patches = [item_patch(item, passages_of(item), now) for item in fresh]
        patches = verdicts.classified(engine, patches) if embed else patches
        verdicts.write(engine, patches)
    nodes = {patch.owner: patch.nodes[0].props for patch in patches}
    for item in fresh:
        if nodes.get(item.id, {}).get("skipped"):
            outcomes.append(Outcome("skipped", item.id, "it scored too low; it is kept and can be restored"))
        else:
            outcomes.append(Outcome("updated" if item.id in known else "added", item.id))
    promising = [patch for patch in patches if nodes[patch.owner].get("action") == "ingest_and_evolve"]
    return Landed(outcomes, [ref for patch in promising for ref in follow_of(patch)])


def _is_news(item: Item, stored: Ownership | None) -> bool:
    if stored is None or item.rank > stored.rank:
        return True
    return item.rank == stored.rank and item.fingerprint != stored.fingerprint


def _is_hidden_gift(item: Item, stored: Ownership) -> bool:
    """Whether the copy that loses was handed in, while the one that wins was discovered."""
    loser, winner = sorted((item.rank, stored.rank))
    return loser % 2 > winner % 2


def _barred(engine: Engine, items: Sequence[Item]) -> set[str]:
    """Discovered items that the user has forgotten, or whose author they have."""
    keys = {
        item.id: [item.id, *(edge.target for edge in item.edges if edge.type == "CREATED_BY_PERSON")]
        for item in items
        if item.discovered
    }
    if not keys or not engine.has_store:
        return set()
    tombstones = engine.store.get_many("tombstone", {key for some in keys.values() for key in some})
    return {id for id, some in keys.items() if not tombstones.keys().isdisjoint(some)}
