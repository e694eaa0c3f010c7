"""What a period brought: new ideas, rising concepts and failing sources."""

import time
from collections.abc import Iterator, Sequence

from typing_extensions import TypedDict

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.evolution import views
from graftwork.evolution.documents import advisories, advisory_list, credit, named, planned_under, prose
from graftwork.evolution.filters import Filters
from graftwork.evolution.rising import ITEMS, Rising, rising
from graftwork.evolution.shapes import Idea, Symbol
from graftwork.graph import tables
from graftwork.graph.model import digest as hash_of
from graftwork.graph.store import Store
from graftwork.jobs.watches import Watch, listing
from graftwork.pipeline.candidates import states
from graftwork.text.inert import code, inline
from graftwork.text.markup import readable
from graftwork.text.plurals import counted

EARLIER_PERIODS = 4
PLACES_SHOWN = 3


class Failing(TypedDict):
    target: str
    health: str
    reason: str


class Digest(TypedDict):
    since: str
    items: int
    ideas: list[Idea]
    truncated: bool
    rising: list[Rising]
    failing: list[Failing]
    markdown: str


def digest(engine: Engine, period: str, limit: int, only_new: bool = False) -> Digest:
    seconds = clock.duration(period)
    now = time.time()
    since = clock.stamp(max(0.0, now - seconds))
    earlier = clock.stamp(max(0.0, now - (1 + EARLIER_PERIODS) * seconds))
    only_new = only_new and engine.has_store
    # An idea that no digest has shown is new at any age: it may have waited its turn, or a change to the code made it.
    filters = Filters(without=frozenset(tables.DIGESTED.all(engine.store))) if only_new else Filters(since=since)
    found = views.ideas(engine, filters, limit)
    watches = listing(engine.store) if engine.has_store else []
    failing = [
        Failing(target=watch["target"], health=watch["health"], reason=_trouble(watch))
        for watch in watches
        if watch["health"] in ("failing", "degraded", "stale")
    ]
    items = engine.store.count(ITEMS.having("ingested_at", ">=", since)) if engine.has_store else 0
    concepts = rising(engine, since, earlier) if items else []
    result = Digest(
        since=since,
        items=items,
        ideas=found["ideas"],
        truncated=found["truncated"],
        rising=concepts,
        failing=failing,
        markdown="",
    )
    if only_new:
        result = engine.store.atomically(lambda: _take_unshown(engine.store, result))
    result["markdown"] = "\n\n".join(_markdown(result, len(watches), only_new)) + "\n"
    return result


def _take_unshown(store: Store, found: Digest) -> Digest:
    """Leave out what has been shown, and note the rest as shown. Of two digests at once, only one gets each entry."""
    shown = tables.DIGESTED.all(store)
    concepts = {f"rising:{hash_of(concept['name'])}": concept for concept in found["rising"]}
    failing = {f"failing:{hash_of(source['target'], source['health'])}": source for source in found["failing"]}
    new = found.copy()
    new["ideas"] = [idea for idea in found["ideas"] if idea["id"] not in shown]
    new["rising"] = [concept for key, concept in concepts.items() if key not in shown]
    new["failing"] = [source for key, source in failing.items() if key not in shown]

    current = {*_covered_by(store, new["ideas"]), *concepts, *failing}
    tables.DIGESTED.put(store, dict.fromkeys(current - shown.keys(), clock.now()))
    # A source that has recovered is news again when it next fails.
    tables.DIGESTED.delete(store, [key for key in shown if not key.startswith("idea:") and key not in current])
    return new


def _covered_by(store: Store, ideas: Sequence[Idea]) -> list[str]:
    """The ids of these ideas, of their upgrades' advisories, and of all that is merged into any of them."""
    ids = []
    for idea in ideas:
        ids += [idea["id"], *(advisory["id"] for advisory in advisories(idea))]
    for supporters in states.supporters(store, ids).values():
        ids += [supporter.id for supporter in supporters]
    return ids


def _trouble(watch: Watch) -> str:
    if watch["health"] != "stale":
        return watch["last_error"] or ""
    return f"Nothing new since {watch['last_new_item'][:10]}." if watch["last_new_item"] else "It never had an item."


def _markdown(found: Digest, watches: int, only_new: bool) -> Iterator[str]:
    yield f"# Digest since {found['since'][:10]}"
    yield f"{counted(found['items'], 'item')} came in."
    yield "## New ideas"
    for idea in found["ideas"]:
        yield from _idea(idea)
    if found["truncated"]:
        yield "There are more: `graftwork ideas --limit 20`."
    if not found["ideas"]:
        yield "None. `graftwork inbox` lists the closest items." if found["items"] else "None."
    nothing = "None that is new." if only_new else "None."
    yield "## Rising concepts"
    lines = [f"- {inline(c['name'])}: {c['items']} items, {c['before'] or 'none'} before" for c in found["rising"]]
    yield "\n".join(lines) or nothing
    yield "## Failing sources"
    lines = [f"- {code(f['target'])} is {f['health']}. {inline(f['reason'])}".rstrip() for f in found["failing"]]
    unwatched = "Nothing is watched. Add a source with `graftwork watch add TARGET --every 1d`."
    yield "\n".join(lines) or (nothing if watches else unwatched)


def _idea(idea: Idea) -> Iterator[str]:
    plan = idea["plan"]
    support = f", and {counted(idea['support'], 'other item')}" if idea["support"] else ""
    yield f"### {prose(idea['name'])}"
    yield f"{credit(idea)}{support} · score {idea['evolution_score']:.2f}"
    quote = readable(plan["headline"] if plan else idea["quote"])
    if quote and quote.rstrip(".") != idea["name"]:
        yield f"> {prose(quote)}"
    if idea["upgrade"]:
        yield advisory_list(idea)
    where = f"In {_places(plan['targets'])}. " if plan and plan["targets"] else ""
    is_planned = plan or planned_under(idea) != idea["id"]
    yield f"{where}Read it: `graftwork show {idea['id']}`" + ("" if is_planned else "; plan it: `graftwork evolve`")


def _places(targets: Sequence[Symbol]) -> str:
    listed = ", ".join(map(named, targets[:PLACES_SHOWN]))
    more = len(targets) - PLACES_SHOWN
    return f"{listed} and {counted(more, 'more place')}" if more > 0 else listed
