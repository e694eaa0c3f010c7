import pytest

from graftwork.core.project import PROJECT_ID
from graftwork.errors import NotFound
from graftwork.graph.model import Edge, Node, Patch
from tests.conftest import write_files
from tests.search.library import build

PACK = """name: Birds
description: Invented notes on birds. They are short.
nodes:
  - {id: wren, type: article, title: The wren, content: %s}
  - {id: song, type: concept, name: Birdsong, aliases: [warbling], description: The sounds of birds.}
edges:
  - {source: wren, target: song, type: RELATES_TO}
""" % ("It sings. " * 60)


def test_graphs_and_the_nodes_in_them(engine, project, tmp_path):
    engine.call("ingest", targets=[str(write_files(tmp_path, {"birds.yaml": PACK}) / "birds.yaml")], embed=False)
    graphs = engine.call("listAvailableGraphs")["graphs"]
    assert [(graph["id"], graph["category"]) for graph in graphs] == [(PROJECT_ID, "project"), ("pack:Birds", "pack")]
    assert graphs[1]["shortDescription"] == "Invented notes on birds"

    concept = engine.call("graph_search", query="warbling", mode="concept")["results"]
    assert [hit["document_id"] for hit in concept][:2] == ["pack:Birds:song", "pack:Birds:wren"]

    [function] = engine.call("findNodesByName", name="BACKOFFdel")["nodes"]
    assert (function["type"], function["knowledgeGraphId"]) == ("Function", PROJECT_ID)
    [wren] = engine.call("findNodesByName", name="wren")["nodes"]
    whole = engine.call("getNodeDetails", nodeId=wren["id"])
    assert wren["truncated"] and len(wren["properties"]["text"]) <= 200 < len(whole["properties"]["text"])
    assert (whole["knowledgeGraphId"], whole["knowledgeGraphName"]) == ("pack:Birds", "Birds")
    with pytest.raises(NotFound, match="findNodesByName"):
        engine.call("getNodeDetails", nodeId="nothing")


def test_names_come_best_first_and_ten_at_most(engine, store):
    build(
        store, {"in": "Café École", "start": "École normale", "exact": "école"} | {f"n{n}": f"x{n}" for n in range(12)}
    )
    assert [node["id"] for node in engine.call("findNodesByName", name="ÉCOLE")["nodes"]] == ["exact", "start", "in"]
    many = engine.call("findNodesByName", name="x")
    assert len(many["nodes"]) == 10 and many["truncated"]


@pytest.fixture
def town(engine, store):
    nodes = {
        "square": "Square",
        "one": {"name": "Bakery", "note": "by the mill"},
        "two": {"name": "Inn", "note": "an old stone mill"},
        "named": "The old mill shop",
        "far": "Old mill",
        "none": {"name": "Well", "note": "the"},
    }
    edges = [("square", "NEAR", id) for id in ("one", "two", "named", "none")]
    build(store, nodes, [*edges, ("two", "FACES", "square"), ("two", "NEAR", "far")])
    return engine


def test_neighbours_in_both_directions(town):
    assert set(town.call("getNeighborsByNodeId", nodeId="two")["neighbors"]) == {"square", "far"}
    assert town.call("getNeighborsByNodeId", nodeId="square", edgeType="faces") == {
        "neighbors": ["two"],
        "truncated": False,
    }


def test_surroundings_rank_names_then_words(town):
    def around(**options):
        return town.call("searchInSurroundings", nodeId="square", **options)["neighbors"]

    near = around(query="the old mill")
    assert [node["id"] for node in near] == ["named", "two", "one"]
    assert (near[1]["edgesToCandidate"], near[1]["edgesFromCandidate"]) == (["NEAR"], ["FACES"])
    assert [node["id"] for node in around(query="old mill", k="2")][:2] == ["far", "named"]
    assert "edgesToCandidate" not in around(k=2)[0]
    assert [node["id"] for node in around(edgeType="FACES", nodeType="topic")] == ["two"]
    assert around(nodeType="Person") == []


def test_the_graph_tool_follows_direction_type_and_depth(town):
    def reached(entity, **options):
        return {
            node["id"]: node["depth"] for node in town.call("KnowledgeGraphTool", entity=entity, **options)["entities"]
        }

    assert reached("old MILL", depth=2, direction="incoming") == {"far": 0, "two": 1, "square": 2}
    assert reached("far", depth=5, direction="outgoing") == {"far": 0}
    assert reached("Inn", depth=5, relationship_types=["FACES"]) == {"two": 0, "square": 1}
    assert reached("nowhere") == {}
    whole = town.call("KnowledgeGraphTool", entity="Square", depth=5)
    assert len(whole["relationships"]) == 6 and not whole["truncated"]


def test_a_hub_gives_a_bounded_answer_that_says_so(engine, store):
    spokes = {f"s{n:04}": f"Spoke {n}" for n in range(1200)} | {"z": "The needle"}
    build(store, spokes | {"hub": "Hub"}, [(id, "ABOUT", "hub") for id in spokes])
    store.apply([Patch("zz", nodes=[Node("zz", "Note", {"name": "Last"})], edges=[Edge("zz", "MENTIONS", "hub")])])
    assert [n["id"] for n in engine.call("searchInSurroundings", nodeId="hub", nodeType="Note")["neighbors"]] == ["zz"]
    neighbours = engine.call("getNeighborsByNodeId", nodeId="hub")
    assert len(neighbours["neighbors"]) == 100 and neighbours["truncated"]
    deep = engine.call("KnowledgeGraphTool", entity="Spoke 7", depth=5)
    assert len(deep["entities"]) == 31 and deep["truncated"]
    assert {edge[end] for edge in deep["relationships"] for end in ("source", "target")} == {
        e["id"] for e in deep["entities"]
    }
    [needle] = engine.call("searchInSurroundings", nodeId="hub", query="needle")["neighbors"]
    assert (needle["id"], needle["edgesFromCandidate"]) == ("z", ["ABOUT"])
