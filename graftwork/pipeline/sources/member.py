"""A pack's node that has a URL and no content. It takes its text from there."""

from collections.abc import Iterator
from dataclasses import replace

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.errors import SourceError, TransientError
from graftwork.pipeline.patches import item_patch, passages_of
from graftwork.pipeline.sources import receipts
from graftwork.pipeline.sources.entry import linked_item
from graftwork.pipeline.sources.formats.packs import PackNode
from graftwork.pipeline.sources.pack import item_of


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    return receipts.once(engine, ref, "", _read(ref, engine))


def _read(ref: Ref, engine: Engine) -> Iterator[Found]:
    node = item_of(PackNode(*ref.data["node"]), ref.data["pack"], replace(ref, location=ref.data["file"]))
    try:
        linked = linked_item(engine, Ref.from_json(ref.data["link"]))
    except (SourceError, TransientError) as error:
        # The node is written all the same, for the pack's edges; as a patch, since it is counted as failed.
        yield item_patch(replace(node, whole=False), passages_of(node), clock.now())
        yield Outcome.of_error(ref.location, error)
        return
    is_untitled = node.title == node.props["record_id"]
    yield replace(
        node,
        title=linked.title if is_untitled and linked.title else node.title,
        text=linked.text,
        content_type=linked.content_type,
        props={key: linked.props[key] for key in ("published_at", "links") if key in linked.props} | node.props,
        edges=node.edges + [edge._replace(source=node.id) for edge in linked.edges if edge.source == linked.id],
        shared=node.shared + linked.shared,
        places=linked.places,
    )
