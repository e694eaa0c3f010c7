"""Ids of articles and authors."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from graftwork.pipeline.graph.model import Edge, Node, digest
from graftwork.pipeline.items import Item


def url_id(url: str) -> str:
    """The same for a URL with or without a trailing slash, a fragment or tracking parameters."""
    parts = urlsplit(url)
    query = urlencode([pair for pair in parse_qsl(parts.query, True) if not pair[0].startswith("utm_")])
    return f"article:{digest(parts.netloc.lower(), parts.path.rstrip('/'), query)}"


def file_id(path: str, record_id: str = "") -> str:
    return f"article:{digest('file', path, record_id)}"


def content_id(title: str, text: str) -> str:
    return f"article:{digest('content', title, text)}"


def credit(item: Item, author: str) -> Item:
    if name := " ".join(author.split()).casefold():
        item.shared.append(Node(f"person:name:{name}", "Person", {"name": name}))
        item.edges.append(Edge(item.id, "CREATED_BY_PERSON", f"person:name:{name}", {"alias": author.strip()}))
    return item
