from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from graftwork.core.actor import ActorContext
from graftwork.errors import Denied, NotFound, UsageError
from graftwork.graph.transfer import export_rows, import_lines
from graftwork.pipeline.candidates.shapes import Address
from graftwork.tools import execute
from tests.conftest import embedded_only, graph_of
from tests.engines import open_engine
from tests.search.library import add, article, found

DELAY = "code:courier/retry.py::computeBackoffDelay"


def node(engine, id, type="", **properties):
    return engine.call("graph_write", action="add_node", node_id=id, node_type=type, properties=properties)


def edge(engine, source, type, target, **properties):
    return engine.call(
        "graph_write", action="add_edge", source_id=source, target_id=target, rel_type=type, properties=properties
    )


def test_a_node_is_searchable_and_can_be_changed(engine, store):
    assert (
        node(engine, "adr:7", "design decision", title="One database", content="We chose SQLite.", votes={"for": 3})[
            "status"
        ]
        == "added"
    )
    assert (
        found(engine, "sqlite", labels=["DesignDecision"]) == found(engine, "embedded relational storage") == ["adr:7"]
    )
    assert node(engine, "adr:7", content="We chose Postgres.", votes=None)["status"] == "updated"
    assert found(engine, "sqlite", mode="keyword") == [] and found(engine, "postgres") == ["adr:7"]
    assert store.node("adr:7").name == "One database" and "votes" not in store.node("adr:7").props


def test_what_is_written_survives_later_ingests(library, store, project):
    node(library, "adr:1", "Decision", content="Cap the delay.")
    node(library, DELAY, "Function", note="too eager")
    node(library, "jitter", rating=5, draft=True)
    node(library, "jitter", rating=4, draft=None)
    node(library, "person:name:sample author", "Person", team="platform")
    edge(library, "adr:1", "applies to", DELAY, why="outage")
    edge(library, "jitter", "SUPPORTS", "adr:1")

    file = project / "courier/retry.py"
    code = file.read_text()
    for version in "", f"# moved down\n{code}":
        file.write_text(version)
        library.call("ingest", targets=[str(project)])
    add(library, article("jitter", "Rewritten", "Now about something else, and by nobody."))

    assert store.node(DELAY).props.items() >= {"note": "too eager", "line": 5}.items()
    props = store.node("jitter").props
    assert (props["name"], props["rating"], "draft" in props) == ("Rewritten", 4, False)
    assert store.node("person:name:sample author").props["team"] == "platform"
    assert sorted(store.edges(["adr:1"], "both")) == [
        ("adr:1", "APPLIES_TO", DELAY, {"why": "outage"}),
        ("jitter", "SUPPORTS", "adr:1", None),
    ]


def test_writers_at_once_lose_nothing(engine, store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: node(engine, "shared", "Note", **{f"p{n}": n}), range(8)))
    assert store.node("shared").props.items() >= {f"p{n}": n for n in range(8)}.items()


def test_forget_deletes_a_written_node_or_memory(engine, store):
    written = [node(engine, "note", "Note")["id"], engine.call("MemoryStoreTool", content="Mine.")["id"]]
    for id in written:
        engine.call("forget", target=id)
    assert not store.nodes(written)


def test_taking_an_edge_back_keeps_the_items_own(library, store):
    def take_back(type, target):
        library.call("graph_write", action="remove_edge", source_id="jitter", target_id=target, rel_type=type)

    before = store.edges(["jitter"], "out")
    for type, target, status in (before[0].type, before[0].target, "updated"), ("RELATES_TO", "cars", "added"):
        assert edge(library, "jitter", type, target)["status"] == status
        take_back(type, target)
    with pytest.raises(NotFound):
        take_back(before[0].type, before[0].target)
    assert store.edges(["jitter"], "out") == before


@embedded_only
def test_nothing_that_graftwork_acts_on_can_be_forged(library, store, project):
    library.call("review", id="jitter", decision="accept")
    node(library, "note", "Note")
    idea, before = Address("jitter").idea_id, graph_of(store)
    refused = [
        *(
            lambda t=type: node(library, "new", t)
            for type in ("agent_template", "PLAN", "Memory", "Function", "9 lives", "")
        ),
        *(lambda i=id: node(library, i, "Note") for id in ("idea:1", "file:later.py", "concept:x", "a\nb", "jitter")),
        lambda: node(library, idea, status="dismissed"),
        lambda: node(library, "note", evolution_potential=1),
        lambda: node(library, "note", name=["not text"]),
        lambda: node(library, "note", published_at="soon"),
        lambda: node(library, "note", _owner="x"),
        lambda: node(library, "jitter", text="An invented quote."),
        lambda: node(library, "jitter", url="https://elsewhere.example/"),
        lambda: node(library, "jitter", skipped=True),
        lambda: node(library, DELAY, line=99),
        lambda: edge(library, idea, "TARGETS", DELAY),
        lambda: edge(library, "note", "SUPPORTS", idea),
        lambda: edge(library, "note", "EVOLUTION_CANDIDATE_OF", "jitter"),
        lambda: edge(library, "note", "CALLS", DELAY),
        lambda: edge(library, "note", "X`]->(n) DELETE n", "jitter"),
        lambda: edge(library, "note", "ABOUT", "jitter", alias="x"),
    ]
    for write in refused:
        with pytest.raises(UsageError):
            write()
    with pytest.raises(NotFound, match="missing"):
        edge(library, "note", "ABOUT", "missing")
    with pytest.raises(Denied):
        execute(library.acting_as(ActorContext("reader", frozenset({"read"}))), "graph_write", {"action": "add_node"})
    assert graph_of(store) == before
    assert edge(library, "note", "RELATES_TO", idea)["status"] == "added"


@embedded_only
def test_it_all_comes_through_an_export(library, store, tmp_path):
    node(library, "note", "Note", content="Mine.")
    node(library, "jitter", rating=5)
    edge(library, "note", "ABOUT", "jitter")
    copy = open_engine(tmp_path / "copy")
    import_lines(copy.store, map(orjson.dumps, export_rows(store)))
    assert graph_of(copy.store) == graph_of(store)
    assert node(copy, "jitter", rating=1)["status"] == node(copy, "note", content="Still mine.")["status"] == "updated"
