"""The store opens, takes a write, and answers by each of its ways in."""

import os
from collections.abc import Iterator
from functools import partial

from graftwork.core.engine import Engine
from graftwork.doctor.probe import STORE_FIX, Caution, Probe
from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.graph.model import ANY, KNOWLEDGE


def probes(engine: Engine) -> Iterator[Probe]:
    yield Probe(engine.location, partial(_store, engine), STORE_FIX)


def _store(engine: Engine) -> str:
    if not engine.has_store:
        raise Caution("there is no store here yet; run `graftwork init`")
    store = engine.store
    key = f"doctor:{os.urandom(4).hex()}"
    tables.PROBES.put(store, {key: True})
    written = tables.PROBES.get(store, key)
    tables.PROBES.delete(store, [key])
    if not written:
        raise StoreError("a write was lost")
    store.search_text(["doctor"], [KNOWLEDGE], ANY, 1)
    store.cypher("RETURN 1 AS one", {}, 10, 1)
    return f"{store.count():,} nodes; writing, full-text search and Cypher work"
