"""Each mode that leans on the graph, beside plain hybrid."""

from graftwork.graph.model import Edge, Node
from tests.search.library import add, article, found, ids, search


def test_concept_gives_the_concept_and_only_what_is_about_it(engine):
    about = article("about", "Notes", "Memoising results made the build quick.")
    about.shared.append(Node("concept:cache layer", "Concept", {"name": "cache layer"}))
    about.edges.append(Edge("about", "ABOUT", "concept:cache layer", {"alias": "memoising"}))
    add(engine, about, article("aside", "Geology", "A cache of coins lay under a layer of clay."), embed=False)
    for query in "concept:cache layer", "Cache-Layers", "memoising", "cache lay":
        assert found(engine, query, mode="concept") == ["concept:cache layer", "about"], query
    assert found(engine, "cache layer") == ["aside"]
    assert found(engine, "cache layer", mode="concept", labels=["Article"]) == ["about"]
    assert "No concept" in engine.call("graph_search", query="volcano", mode="concept")["note"]


def test_analogy_leaves_the_source_and_favours_a_like_neighbourhood(library):
    text = "Waiting a random time before trying again keeps radio stations from colliding."
    sibling = article("sibling", "More on jitter", "Random jitter keeps retries out of lockstep.")
    sibling.source = "https://blog.example/jitter"
    twins = [article("a-stranger", "Radio", text), article("b-colleague", "Radio", text + " ", author="sample author")]
    add(library, sibling, *twins)
    query = "failed HTTP requests retry in lockstep"
    like = found(library, query, mode="analogy")
    assert found(library, query)[0] == "jitter" and "sibling" in found(library, query)
    assert not {"jitter", "sibling", "bread"} & set(like)
    assert like.index("b-colleague") < like.index("a-stranger")


def test_discover_bridges_to_the_project_and_leaves_out_the_reviewed(library, project):
    add(library, article("yoga", "Yoga", "Hold the tree pose and breathe. If you fall, wait a moment and try again."))
    query = "wait a moment and try again after a failure"
    assert found(library, query, labels=["Article"])[0] == "yoga"
    hits = search(library, query, mode="discover")
    assert ids(hit for hit in hits if hit["metadata"]["label"] == "Article")[0] in ("jitter", "budget")
    assert "concept:exponential backoff" in ids(hits)
    assert {hit["metadata"]["label"] for hit in hits} == {"Article", "Concept"}
    library.call("review", id="jitter", decision="dismiss")
    assert "jitter" not in found(library, "retry", mode="discover") and "jitter" in found(library, "retry")


def test_discover_says_when_there_is_no_project(library):
    assert "graftwork init" in library.call("graph_search", query="retry", mode="discover")["note"]


def test_dci_gives_the_typed_path_to_each_hit(engine):
    first = article("first", "Quasars", "Quasars are bright.", author="sample author")
    add(engine, first, article("second", "Knitting", "Purl two.", author="sample author"), embed=False)
    paths = {hit["document_id"]: hit["path"] for hit in search(engine, "quasars", mode="dci")}
    wrote = {"type": "CREATED_BY_PERSON", "target": "person:name:sample author"}
    assert paths["first"] == [] and paths["second"] == [{"source": "first"} | wrote, {"source": "second"} | wrote]
    assert found(engine, "quasars") == ["first"]
