"""A record that has an address and no text of its own. The page is read; failing that, the record is kept."""

from collections.abc import Iterator
from dataclasses import replace

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref
from graftwork.errors import SourceError, TransientError
from graftwork.pipeline.sources import receipts
from graftwork.pipeline.sources.entry import linked_item
from graftwork.pipeline.sources.ids import url_id


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    return receipts.once(engine, ref, "", _read(ref, engine))


def _read(ref: Ref, engine: Engine) -> Iterator[Found]:
    record = Item.from_json(ref.data["record"])
    try:
        page = linked_item(engine, Ref.from_json(ref.data["link"]))
    except (SourceError, TransientError) as error:
        if not record.title and not record.text:
            raise
        yield replace(record, whole=False)
        why = f"only the record's own words are kept, since {error}"
        yield Outcome("failed", ref.location, why, times=0, transient=isinstance(error, TransientError))
        return
    if record.id != url_id(ref.location):  # the record has an id of its own
        edges = [edge._replace(source=record.id) for edge in page.edges if edge.source == page.id]
        page = replace(page, id=record.id, label=record.label, source=record.source, edges=edges, follow=[])
    if not page.shared:
        authors = [edge._replace(source=page.id) for edge in record.edges if edge.type == "CREATED_BY_PERSON"]
        page = replace(page, edges=page.edges + authors, shared=record.shared)
    yield replace(page, title=page.title or record.title, props=record.props | page.props)
