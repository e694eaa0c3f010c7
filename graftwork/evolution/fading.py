"""Lets unreviewed ideas fade, so that the open ones stay few. A faded idea can still be listed, shown and accepted."""

import time
from collections.abc import Collection

from graftwork.core import clock
from graftwork.graph.model import Where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import OPEN

DAYS = 30
MOST_PLANNED = 25
MOST_WAITING = 500


def fade(store: Store, just_planned: Collection[str]) -> list[str]:
    """Those whose item came in too long ago, and those that too many others outrank. No dependency's news fades."""
    may_fade = states.summaries(store, states.leads(*OPEN).having("kind", "!=", "dependency"))
    cutoff = clock.stamp(time.time() - DAYS * 86400)
    items = Where().having("id", "in", list({candidate.item for candidate in may_fade}))
    old = {item.id for item in store.select(items.having("ingested_at", "<", cutoff), fields=["name"])}
    recent = [candidate for candidate in may_fade if candidate.item not in old]
    planned = [candidate for candidate in recent if candidate.status == "analyzed"]
    waiting = [candidate for candidate in recent if candidate.status == "pending"]
    kept = {candidate.id for candidate in (*planned[:MOST_PLANNED], *waiting[:MOST_WAITING])}
    fading = [candidate.id for candidate in may_fade if candidate.id not in kept and candidate.id not in just_planned]

    def write() -> list[str]:
        still_open = [id for id, candidate in states.load(store, fading).items() if candidate.status in OPEN]
        store.update({id: {"status": "faded"} for id in still_open})
        return sorted(still_open)

    return store.atomically(write) if fading else []
