"""What the store holds under ids that a source's items had before, so that reading it again makes no second copy."""

from collections.abc import Collection, Iterator, Mapping

from graftwork.core.engine import Engine
from graftwork.core.items import Forget, Found, Outcome, Ref, file_item_id
from graftwork.graph import tables
from graftwork.graph.model import Node
from graftwork.pipeline.sources.ids import url_id


def stored(engine: Engine, ids: Collection[str]) -> Mapping[str, Node]:
    held = list(engine.store.owners(list(ids))) if ids and engine.has_store else []
    return engine.store.nodes(held) if held else {}


def forgotten(engine: Engine, ids: Collection[str]) -> Collection[str]:
    return tables.TOMBSTONES.get_many(engine.store, ids).keys() if ids and engine.has_store else ()


def drop_raw_copy(engine: Engine, ref: Ref) -> Iterator[Found]:
    """Format 1 stored a mailbox, a bibliography or a list of bookmarks as one item. Its members replace that."""
    whole_file = url_id(ref.location) if ref.remote else file_item_id(ref.known_as)
    if stored(engine, [whole_file]):
        yield Forget([whole_file])
        yield Outcome("skipped", ref.location, "its items replace the copy that was stored as one text", times=0)
