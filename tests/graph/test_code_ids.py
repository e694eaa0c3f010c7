"""The embedded store keeps the code graph's ids as numbers, and nothing may show it."""

from graftwork.graph.model import Edge, Node, Patch

IDS = ["code:z.py::f", "article:1", "file:m.py", "code:a.py::f", "12", "person:x"]


def hub():
    nodes = [Node(id, "Thing", {"name": id}) for id in ["file:hub.py", *IDS]]
    return Patch("file:hub.py", nodes=nodes, edges=[Edge("file:hub.py", "RELATES_TO", id) for id in IDS])


def test_edges_come_in_order_of_id(store):
    store.apply([hub(), Patch("other", edges=[Edge("12", "RELATES_TO", "code:missing.py::f")])])
    for limit in range(1, len(IDS) + 1):
        assert sorted(edge.target for edge in store.edges(["file:hub.py"], limit=limit)) == sorted(IDS)[:limit]
    assert store.degrees(["file:hub.py", "12", "code:none"], "both") == {"file:hub.py": 6, "12": 1, "code:none": 0}
    assert [(edge.target, owners, live) for edge, owners, live in store.all_edges()] == [
        ("code:missing.py::f", ["other"], False),
        *((id, ["file:hub.py"], True) for id in sorted(IDS)),
    ]


def test_an_owner_outlasts_the_edges_at_its_node(store):
    kept = Edge("code:a.py::f", "CALLS", "code:z.py::f")
    first = hub()
    store.apply([first])
    store.apply([Patch(first.owner, nodes=first.nodes, edges=[kept])])
    assert list(store.all_edges()) == [(kept, ["file:hub.py"], True)]
    store.apply([Patch(first.owner)])
    assert list(store.all_edges()) == []
