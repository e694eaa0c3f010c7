"""The items that wait for review: one row for each idea, however many items carry it."""

from collections.abc import Sequence

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.evolution import merging
from graftwork.graph.model import Node
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import decisions, states
from graftwork.pipeline.candidates.joining import joined
from graftwork.pipeline.candidates.shapes import OPEN, Candidate
from graftwork.pipeline.scoring import verdicts
from graftwork.pipeline.scoring.listing import Entry, entry
from graftwork.pipeline.scoring.scored import SCORED, leading

SPARE = 30
"""How many more items are looked at than listed, since some may repeat others."""
MOST_COMPARED = 2000


class Row(Entry):
    idea: str | None
    """The idea that `claim` names, for `review`. Null if the item has none."""
    other_ideas: int
    """How many more open ideas the item has."""


class Inbox(TypedDict):
    items: list[Row]
    truncated: bool


def waiting(engine: Engine, limit: int) -> Inbox:
    store = engine.store
    verdicts.refresh(engine)
    left_out = decisions.settled(store) | _retellings(store)
    size = 2 * limit + SPARE
    while True:
        ids = [item.id for item in leading(store, SCORED.having("skipped", "missing"), size, left_out)]
        distinct = _without_repeats(engine, ids)
        is_cut = len(ids) == size
        if len(distinct) > limit or not is_cut or size >= MOST_COMPARED:
            break
        size *= 4
    shown = list(distinct)[:limit]
    items = store.nodes(shown)
    rows = [_row(store, items[id], distinct[id]) for id in shown if id in items]
    return Inbox(items=rows, truncated=len(distinct) > limit or is_cut)


def _retellings(store: Store) -> set[str]:
    """The items that have been merged whole into another's idea."""
    merged = states.with_status("merged").having("claim_key", "missing")
    return {candidate.props["item"] for candidate in store.select(merged, fields=["item"])}


def _without_repeats(engine: Engine, ids: Sequence[str]) -> dict[str, list[Candidate]]:
    """Each item with the ideas that are its own. One whose ideas are all another's is left out."""
    candidates = states.of_items(engine.store, ids)
    open_ones = [candidate for id in ids for candidate in candidates[id] if candidate.status in OPEN]
    repeats = merging.preview(engine, open_ones)  # what the next `evolve` will merge
    distinct = {}
    for id in ids:
        own = [candidate for candidate in candidates[id] if not candidate.lead and candidate.id not in repeats]
        if own or not candidates[id]:
            distinct[id] = own
    return distinct


def _row(store: Store, item: Node, candidates: Sequence[Candidate]) -> Row:
    open_ones = [candidate for candidate in candidates if candidate.status in OPEN]
    row = Row(**entry(item), idea=None, other_ideas=len(open_ones[1:]))
    if candidates:
        best = (open_ones or candidates)[0]
        row["idea"] = best.id
        row["claim"] = joined(store, best).candidate.props["name"]
    return row
