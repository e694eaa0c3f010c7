"""Lands one batch of items: passes over what is unchanged, classifies the rest, and writes it in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Item, Outcome, Rank, Ref
from graftwork.core.report import FORGOTTEN, SCORED_LOW
from graftwork.errors import StoreError, UsageError, reason
from graftwork.graph import tables
from graftwork.graph.model import Ownership, Patch
from graftwork.pipeline.following import unfollowed
from graftwork.pipeline.patches import item_patch, passages_of
from graftwork.pipeline.scoring import judging, verdicts

BATCH_ITEMS = 256
BATCH_CHARACTERS = 400_000
NO_COST = judging.Estimate(0, 0.0)


class Landed(NamedTuple):
    outcomes: list[Outcome]
    follow: list[Ref | Checkpoint]
    """What the promising items link to, and the marks to set once that has been read."""
    cost: judging.Estimate = NO_COST
    """What the judge would take, in a dry run."""


class Batcher:
    """Gathers items into batches."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self._characters = 0
        self._ranks: dict[str, int] = {}

    def is_repeat(self, item: Item) -> bool:
        """Whether as good a copy has come already. The first wins, so that a second run changes nothing."""
        return self._ranks.get(item.id, -1) >= item.rank

    def add(self, item: Item) -> list[Item]:
        """Returns the batch if this item fills it."""
        self._ranks[item.id] = item.rank
        self.items.append(item)
        self._characters += len(item.text)
        return self.flush() if len(self.items) >= BATCH_ITEMS or self._characters >= BATCH_CHARACTERS else []

    def flush(self) -> list[Item]:
        batch, self.items, self._characters = self.items, [], 0
        return batch


def land(engine: Engine, items: Sequence[Item], embed: bool = True, dry_run: bool = False) -> Landed:
    """Every item gets an outcome. One that breaks the batch fails alone."""
    try:
        landed = _land(engine, items, embed, dry_run)
        return landed if dry_run else _with_threads(engine, landed, embed)
    except (StoreError, UsageError):
        raise
    except Exception as error:
        if len(items) == 1:
            return Landed([Outcome("failed", f"{items[0].source} ({items[0].id})", reason(error))], [])
    halves = [land(engine, half, embed, dry_run) for half in (items[: len(items) // 2], items[len(items) // 2 :])]
    return Landed(halves[0].outcomes + halves[1].outcomes, halves[0].follow + halves[1].follow)


def _land(engine: Engine, items: Sequence[Item], embed: bool, dry_run: bool) -> Landed:
    known = engine.store.owners([item.id for item in items]) if engine.has_store else {}
    barred = _barred(engine, items)
    items = _as_updates(engine, items, known)
    outcomes, fresh = [], []
    for item in items:
        if item.id in barred:
            outcomes.append(Outcome("skipped", item.id, FORGOTTEN))
        elif not item.text and not item.title:
            outcomes.append(Outcome("skipped", item.source, "it has no text"))
        elif _is_news(item, known.get(item.id)):
            fresh.append(item)
        else:
            outcomes.append(Outcome("unchanged", item.id))
    # Once handed in, an item stays searchable, even where the better copy is a discovered one.
    kept = [i.id for i in items if i.id in known and i.id not in barred and _only_loser_is_handed_in(i, known[i.id])]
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
            outcomes.append(Outcome("skipped", item.id, SCORED_LOW))
        else:
            outcomes.append(Outcome("updated" if item.id in known else "added", item.id))
    if dry_run:
        return Landed(outcomes, [], judging.estimate(engine, fresh) if embed and fresh else NO_COST)
    return Landed(outcomes, unfollowed(engine.store, {i.id: (i.fingerprint, i.follow) for i in items if i.follow}))


def _with_threads(engine: Engine, landed: Landed, embed: bool) -> Landed:
    """Posts of one thread may have come from several readers at once. The last batch to land joins them."""
    written = [o.item for o in landed.outcomes if o.status != "unchanged" and o.item.startswith("social:x:")]
    if not written:
        return landed
    from graftwork.pipeline.sources.x.threads import rejoined

    joined = rejoined(engine, written)
    return landed._replace(follow=landed.follow + _land(engine, joined, embed, False).follow) if joined else landed


def _as_updates(engine: Engine, items: Sequence[Item], known: Mapping[str, Ownership]) -> Sequence[Item]:
    """When a watch rereads a file, page or feed that was once handed in, its copy is newer, not worse."""
    changed = [
        i
        for i in items
        if i.discovered and (old := known.get(i.id)) and old.rank == i.rank + 1 and old.fingerprint != i.fingerprint
    ]
    if not changed:
        return items
    stored = engine.store.nodes([item.id for item in changed])
    watched = {watch["ref"]["location"] for watch in tables.WATCHES.all(engine.store).values()}
    same = {
        i.id
        for i in changed
        if stored[i.id].props["source"] == i.source
        and (i.source in watched or "://" not in i.source or (i.group and i.group == known[i.id].group))
    }
    return [replace(item, discovered=False) if item.id in same else item for item in items]


def _is_news(item: Item, stored: Ownership | None) -> bool:
    if stored is None or item.rank > stored.rank:
        return True
    return item.rank == stored.rank and item.fingerprint != stored.fingerprint


def _only_loser_is_handed_in(item: Item, stored: Ownership) -> bool:
    """Whether the copy that loses was handed in, while the one that wins was discovered."""
    loser, winner = sorted([item.rank, Rank(stored.rank)])
    return Rank.HANDED_IN in loser and Rank.HANDED_IN not in winner


def _barred(engine: Engine, items: Sequence[Item]) -> set[str]:
    """Discovered items that the user has forgotten, or whose author they have."""
    keys = {item.id: item.forgotten_as for item in items if item.discovered}
    if not keys or not engine.has_store:
        return set()
    tombstones = tables.TOMBSTONES.get_many(engine.store, {key for some in keys.values() for key in some})
    return {id for id, some in keys.items() if not tombstones.keys().isdisjoint(some)}
