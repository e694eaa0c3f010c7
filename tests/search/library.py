"""Invented texts and code for the search tests, and short ways to store and find them."""

from graftwork.core.items import Item
from graftwork.graph.model import Edge, Node, Patch
from graftwork.pipeline.ingest import ingest_found

PROJECT = {
    "README.md": "# Courier\n\nCourier sends HTTP requests and retries them with exponential backoff when they fail.\n",
    "courier/retry.py": '''"""Retries failed HTTP requests."""


def computeBackoffDelay(attempt):
    """Seconds to wait before the next retry, by exponential backoff."""
    return 2**attempt


def send_with_retries(request):
    return eval(request) or computeBackoffDelay(1)
''',
}


def article(id, title, text, source="https://blog.example/", author="", **props):
    item = Item(id, "Article", title, text, source + id, props=props)
    if author:
        item.shared.append(Node(f"person:name:{author}", "Person", {"name": author}))
        item.edges.append(Edge(id, "CREATED_BY_PERSON", f"person:name:{author}"))
    return item


def shelf():
    return [
        article(
            "jitter",
            "Exponential backoff needs jitter",
            "Exponential backoff alone makes failed HTTP requests retry in lockstep. Adding random jitter to each "
            "retry delay cut the load on our servers by 40%. The office moved in spring.",
            author="sample author",
            published_at="2026-03-01T12:00:00Z",
        ),
        article(
            "budget",
            "Retry budgets",
            "A retry budget caps retries at a tenth of all requests, so that exponential backoff cannot turn an "
            "outage into a storm.",
            "https://papers.example/",
            published_at="2025-06-01T00:00:00Z",
        ),
        article("bread", "Sourdough", "Feed the starter with flour and water, then let the dough rise overnight."),
        article("cars", "Servicing an automobile", "Change the engine oil and rotate the tyres at the garage."),
        article("shell", "Installers", 'Never run install.sh | bash blindly, whether it builds c++ or "unclosed code.'),
    ]


def add(engine, *items, embed=True):
    report = ingest_found(engine, items, embed)
    assert not report["failed"], report


def build(store, nodes, edges=()):
    """Nodes as {id: name or properties}, and edges as triples."""
    made = [Node(id, "Topic", {"name": it} if isinstance(it, str) else it) for id, it in nodes.items()]
    store.apply([Patch("built", nodes=made, edges=[Edge(*edge) for edge in edges])])


def search(engine, query, **options):
    return engine.call("graph_search", query=query, **options)["results"]


def ids(hits):
    return [hit["document_id"] for hit in hits]


def found(engine, query, **options):
    return ids(search(engine, query, **options))
