"""From what a document says to the item that is stored."""

from graftwork.core.items import Item, Ref
from graftwork.graph.model import Edge
from graftwork.pipeline.sources.formats import Text
from graftwork.pipeline.sources.ids import credit, is_web, link, url_id, without_tracking


def article(text: Text, id: str, ref: Ref, url: str = "") -> Item:
    props = {"url": without_tracking(url) if url else None, "published_at": text.published_at}
    if not text.published_at:
        props["date"] = text.period
    item = Item(id, "Article", text.title, text.text, url or ref.location, text.content_type, places=text.places)
    item.props = {key: value for key, value in props.items() if value}
    item.discovered = ref.discovered
    item.group = ref.group
    if is_web(text.canonical) and url_id(text.canonical) != id:
        item.edges.append(Edge(id, "DUPLICATE_OF", url_id(text.canonical)))
    return link(credit(item, *text.authors), text.links)
