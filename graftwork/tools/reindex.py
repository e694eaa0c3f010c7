from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.errors import UsageError
from graftwork.graph import tables
from graftwork.pipeline.scoring import verdicts


class Reindexed(TypedDict):
    embedder: str


@tool(["admin"])
def reindex(engine: Engine) -> Reindexed:
    """Make every vector again with the configured model, and score every item again."""
    if not engine.has_store:
        raise UsageError(f"there is no store at {engine.location} to reindex")
    store = engine.store
    engine.load_embedder()  # fail before the old vectors are gone

    def clear() -> None:
        store.clear_vectors()
        tables.EMBEDDER.set(store, engine.embedder_name)

    store.atomically(clear)
    verdicts.complete(engine)
    verdicts.refresh(engine)
    return Reindexed(embedder=engine.embedder_name)
