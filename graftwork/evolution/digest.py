"""What a period brought: new ideas, rising concepts and failing sources."""

import time
from collections import Counter
from collections.abc import Iterator

from typing_extensions import TypedDict

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.evolution import views
from graftwork.evolution.documents import counted, credit, named
from graftwork.evolution.filters import Filters
from graftwork.evolution.shapes import Idea
from graftwork.graph.model import ITEM_LABELS, Where
from graftwork.graph.store import Store
from graftwork.jobs.watches import Watch, listing
from graftwork.text.inert import code, inline

EARLIER_PERIODS = 4
LEAST_ITEMS = 3
LEAST_RISE = 2.0
MOST_CONCEPTS = 8
SAMPLE = 10_000
"""Concepts are counted in at most this many of a span's items, the newest."""
ITEMS = Where(ITEM_LABELS).having("skipped", "missing")


class Rising(TypedDict):
    name: str
    items: int
    before: int
    """In the four periods before this one, together."""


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


def digest(engine: Engine, period: str, limit: int) -> Digest:
    seconds, now = clock.duration(period), time.time()
    since, earlier = (clock.stamp(max(0.0, now - n * seconds)) for n in (1, 1 + EARLIER_PERIODS))
    found = views.ideas(engine, Filters(since=since), limit)
    watches = listing(engine.store) if engine.has_store else []
    failing = [
        Failing(target=watch["target"], health=watch["health"], reason=_trouble(watch))
        for watch in watches
        if watch["health"] in ("failing", "degraded", "stale")
    ]
    items = engine.store.count(ITEMS.having("ingested_at", ">=", since)) if engine.has_store else 0
    rising = _rising(engine.store, since, earlier) if items else []
    result = Digest(
        since=since,
        items=items,
        ideas=found["ideas"],
        truncated=found["truncated"],
        rising=rising,
        failing=failing,
        markdown="",
    )
    result["markdown"] = "\n\n".join(_markdown(result, len(watches))) + "\n"
    return result


def _trouble(watch: Watch) -> str:
    if watch["health"] != "stale":
        return watch["last_error"] or ""
    return f"Nothing new since {watch['last_new_item'][:10]}." if watch["last_new_item"] else "It never had an item."


def _rising(store: Store, since: str, earlier: str) -> list[Rising]:
    """Concepts whose share of the items has at least doubled, so that a busier week alone raises none."""
    recent, size = _concepts(store, ITEMS.having("ingested_at", ">=", since))
    past, past_size = _concepts(store, ITEMS.having("ingested_at", ">=", earlier).having("ingested_at", "<", since))
    expected = {name: past[name] * size / max(1, past_size) for name in recent}
    names = [name for name, items in recent.items() if items >= max(LEAST_ITEMS, LEAST_RISE * expected[name])]
    names.sort(key=lambda name: (expected[name] - recent[name], name))
    return [Rising(name=name, items=recent[name], before=past[name]) for name in names[:MOST_CONCEPTS]]


def _concepts(store: Store, span: Where) -> tuple[Counter[str], int]:
    """Copies of one text have the same concepts, and count once."""
    nodes = store.select(span, "-ingested_at", SAMPLE, ["concepts"])
    distinct = {tuple(node.props.get("concepts", ())) for node in nodes}
    return Counter(name for names in distinct for name in names), len(distinct)


def _markdown(found: Digest, watches: int) -> Iterator[str]:
    yield f"# Digest since {found['since'][:10]}"
    yield f"{counted(found['items'], 'item')} came in."
    yield "## New ideas"
    for idea in found["ideas"]:
        yield from _idea(idea)
    if found["truncated"]:
        yield "There are more: `graftwork ideas --limit 20`."
    if not found["ideas"]:
        yield "None. `graftwork inbox` lists the closest items." if found["items"] else "None."
    yield "## Rising concepts"
    lines = [f"- {inline(c['name'])}: {c['items']} items, {c['before'] or 'none'} before" for c in found["rising"]]
    yield "\n".join(lines) or "None."
    yield "## Failing sources"
    lines = [f"- {code(f['target'])} is {f['health']}. {inline(f['reason'])}".rstrip() for f in found["failing"]]
    unwatched = "Nothing is watched. Add a source with `graftwork watch add TARGET --every 1d`."
    yield "\n".join(lines) or ("None." if watches else unwatched)


def _idea(idea: Idea) -> Iterator[str]:
    plan = idea["plan"]
    support = f", and {counted(idea['support'], 'other item')}" if idea["support"] else ""
    yield f"### {inline(idea['name'])}"
    yield f"{credit(idea)}{support} · score {idea['evolution_score']:.2f}"
    yield from [f"> {inline(plan['headline'])}"] if plan and plan["headline"] else []
    where = f"In {', '.join(map(named, plan['targets']))}. " if plan and plan["targets"] else ""
    yield f"{where}Read it: `graftwork show {idea['id']}`" + ("" if plan else "; plan it: `graftwork evolve`")
