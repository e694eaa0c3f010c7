"""Lands one batch of items: passes over what is unchanged, classifies the rest, and writes it in one transaction."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.core.items import Item, Links, Outcome, Rank
from graftwork.core.report import FORGOTTEN, SCORED_LOW
from graftwork.errors import StoreError, UsageError, reason
from graftwork.graph import tables
from graftwork.graph.model import Ownership
from graftwork.pipeline.patches import item_patch, passages_of
from graftwork.pipeline.scoring import judging, verdicts
from graftwork.text.credentials import without_credentials

BATCH_ITEMS = 256
BATCH_CHARACTERS = 400_000
NO_COST = judging.Estimate(0, 0.0)


class Landed(NamedTuple):
    outcomes: list[Outcome]
    follow: list[Links]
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
        is_full = len(self.items) >= BATCH_ITEMS or self._characters >= BATCH_CHARACTERS
        return self.flush() if is_full else []

    def flush(self) -> list[Item]:
        batch = self.items
        self.items = []
        self._characters = 0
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
    middle = len(items) // 2
    first = land(engine, items[:middle], embed, dry_run)
    second = land(engine, items[middle:], embed, dry_run)
    return Landed(first.outcomes + second.outcomes, first.follow + second.follow)


def _land(engine: Engine, items: Sequence[Item], embed: bool, dry_run: bool) -> Landed:
    known = engine.store.owners([item.id for item in items]) if engine.has_store else {}
    barred = _barred(engine, items)
    outcomes = [Outcome("skipped", item.id, FORGOTTEN) for item in items if item.id in barred]
    items = _as_updates(engine, [item for item in items if item.id not in barred], known)
    fresh = []
    for item in items:
        if passed_over := _passed_over(item, known.get(item.id)):
            outcomes.append(passed_over)
        else:
            fresh.append(item)
    if dry_run:
        cost = verdicts.judge_estimate(engine, fresh) if embed and fresh else NO_COST
        return Landed(outcomes + _written(fresh, known, hidden=()), [], cost)
    _keep_searchable(engine, items, known)
    hidden = _write(engine, fresh, embed)
    follow = [Links(item.id, item.fingerprint, item.follow) for item in items if item.follow]
    return Landed(outcomes + _written(fresh, known, hidden), follow)


def _passed_over(item: Item, stored: Ownership | None) -> Outcome | None:
    """The outcome of an item that is not to be written."""
    if not item.text and not item.title:
        return Outcome("skipped", item.source, "it has no text")
    if not _is_news(item, stored):
        return Outcome("unchanged", item.id)
    return None


def _write(engine: Engine, items: Sequence[Item], embed: bool) -> set[str]:
    """Classify and store the items. Returns the ids of those that scored too low to be shown."""
    if not items:
        return set()
    now = clock.now()
    patches = [item_patch(item, passages_of(item), now) for item in items]
    patches = verdicts.land(engine, patches, embed)
    return {patch.owner for patch in patches if patch.nodes[0].props.get("skipped")}


def _written(items: Sequence[Item], known: Collection[str], hidden: Collection[str]) -> list[Outcome]:
    outcomes = []
    for item in items:
        if item.id in hidden:
            outcomes.append(Outcome("skipped", item.id, SCORED_LOW))
        else:
            outcomes.append(Outcome("updated" if item.id in known else "added", item.id))
    return outcomes


def _keep_searchable(engine: Engine, items: Sequence[Item], known: Mapping[str, Ownership]) -> None:
    """Once handed in, an item stays searchable, even where the better copy is a discovered one."""
    ids = [item.id for item in items if item.id in known and _only_loser_is_handed_in(item, known[item.id])]
    if ids:
        verdicts.restore(engine, ids)


def _with_threads(engine: Engine, landed: Landed, embed: bool) -> Landed:
    """Posts of one thread may have come from several readers at once. The last batch to land joins them."""
    written = [outcome.item for outcome in landed.outcomes if outcome.status != "unchanged"]
    posts = [id for id in written if id.startswith("social:x:")]
    if not posts:
        return landed
    from graftwork.pipeline.sources.x.threads import rejoined

    joined = rejoined(engine, posts)
    if not joined:
        return landed
    return landed._replace(follow=landed.follow + _land(engine, joined, embed, dry_run=False).follow)


def _as_updates(engine: Engine, items: Sequence[Item], known: Mapping[str, Ownership]) -> Sequence[Item]:
    """When a watch rereads a file, page or feed that was once handed in, its copy is newer, not worse."""
    changed = [item for item in items if item.id in known and _loses_only_as_discovered(item, known[item.id])]
    if not changed:
        return items
    stored = engine.store.nodes([item.id for item in changed])
    watched = {without_credentials(watch["ref"]["location"]) for watch in tables.WATCHES.all(engine.store).values()}

    def is_reread(item: Item) -> bool:
        if stored[item.id].props["source"] != item.source:
            return False
        is_file = "://" not in item.source
        is_same_list = item.group != "" and item.group == known[item.id].group
        return is_file or is_same_list or item.source in watched

    reread = {item.id for item in changed if is_reread(item)}
    return [replace(item, discovered=False) if item.id in reread else item for item in items]


def _loses_only_as_discovered(item: Item, stored: Ownership) -> bool:
    """Whether it differs from the stored copy, and would replace it if it had been handed in."""
    return item.discovered and stored.rank == item.rank | Rank.HANDED_IN and stored.fingerprint != item.fingerprint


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
    discovered = [item for item in items if item.discovered]
    if not discovered or not engine.has_store:
        return set()
    names: set[str] = set()
    for item in discovered:
        names.update(item.forgotten_as)
    forgotten = tables.TOMBSTONES.get_many(engine.store, names).keys()
    return {item.id for item in discovered if not forgotten.isdisjoint(item.forgotten_as)}
