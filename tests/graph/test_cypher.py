"""Users' Cypher: the embedded engine is held to Neo4j's answers, and both refuse the same things."""

import json
import random
import shutil
from pathlib import Path

import pytest

from graftwork.errors import GraftworkError, UsageError
from graftwork.graph import tables
from graftwork.graph.model import ANY, Edge, Node, Patch
from graftwork.graph.sqlite.cypher_copy import CypherCopy
from tests.conftest import embedded_only
from tests.engines import open_engine

QUERIES = Path(__file__).with_name("queries.cypher").read_text().splitlines()
PARAMS = {"name": "queue", "names": ["queue", "x"], "title": "On queues", "most": 1, "rows": [{"title": "On queues"}]}
PAPER = {"title": "On queues", "type": "paper", "label": "red", "published_at": "2026-07-01", "is_permanent": True}
NODES = [
    Node("concept:queue", "Concept", {"name": "queue", "pillar": "ORCH"}),
    Node("concept:model", "Concept", {"name": "model", "aliases": ["llm", "models"]}),
    Node("article:1", "Article", {"name": "Queues", "score": 0.9, "mixed": 1} | PAPER),
    Node("article:2", "Article", {"name": "Café", "score": 0.25, "mixed": "1", "published_at": "2025-01-01"}),
    Node("article:3", "Article", {"name": "a type", "score": 0.6, "title": "Third", "is_permanent": False}),
    Node("social:x:1", "SocialPost", {"name": "post", "engagement": {"likes": 2}}),
    Node("person:x:a", "Person", {"name": "a"}),
    *(Node(f"code:{name}", "Function", {"name": name, "line": line}) for line, name in enumerate("abc", 1)),
]
EDGES = [
    Edge("article:1", "ABOUT", "concept:queue", {"rank": 1}),
    Edge("article:1", "ABOUT", "concept:model", {"rank": 2}),
    Edge("article:2", "ABOUT", "concept:model", {"rank": 1}),
    Edge("social:x:1", "ABOUT", "concept:queue"),
    Edge("social:x:1", "CREATED_BY_PERSON", "person:x:a"),
    Edge("social:x:1", "LINKS_TO", "article:1", {"type": "short"}),
    Edge("social:x:1", "REPLIES_TO", "social:x:absent"),
    Edge("code:a", "CALLS", "code:b"),
    Edge("code:b", "CALLS", "code:c"),
]
GRAPH = [Patch("sample", nodes=NODES, edges=EDGES)]


def rows(engine, query, **options):
    return engine.call("graph_query", cypher=query, params=PARAMS, **options)["rows"]


def test_everyday_queries_give_the_same_answers_on_both_stores(neo4j_url, tmp_path):
    answers = []
    for location in neo4j_url, tmp_path / "store":
        engine = open_engine(location)
        engine.store.apply(GRAPH)
        found = {query: [json.dumps(row, sort_keys=True) for row in rows(engine, query)] for query in QUERIES}
        answers.append({q: a if "ORDER BY" in q.rpartition("RETURN")[2] else sorted(a) for q, a in found.items()})
        engine.close()
    assert len(QUERIES) >= 60
    assert [query for query, answer in answers[0].items() if not answer] == ["MATCH (n:Absent) RETURN n"]
    assert {query: (answers[0][query], ours) for query, ours in answers[1].items() if ours != answers[0][query]} == {}


def test_answers_are_never_stale_and_say_when_they_were_cut(engine, cli):
    engine.store.apply(GRAPH)
    orchestration = {"id": "concept:queue", "label": "Concept", "properties": {"name": "queue", "pillar": "ORCH"}}
    assert rows(engine, QUERIES[0]) == cli.json("query", QUERIES[0])["rows"] == [{"n": orchestration}]
    engine.store.update({"concept:model": {"pillar": "ORCH"}})
    assert len(rows(engine, QUERIES[0])) == 2
    assert cli.json("query", QUERIES[0], "--limit", 1)["truncated"]


def test_writes_files_and_procedures_are_refused(engine, tmp_path):
    engine.store.apply(GRAPH)
    (tmp_path / "own.csv").write_text("a\n1\n")
    for query in [
        "CREATE (:Article {id: 'new'})",
        "MATCH (n:Article) SET n.score = 0",
        "MATCH (n) DETACH DELETE n",
        "MATCH (n:Article) CALL (n) { REMOVE n.score } RETURN n",
        "MERGE (n:Article {id: 'new'}) RETURN n",
        "CREATE INDEX FOR (n:Article) ON (n.score)",
        f"LOAD /* a comment */ CSV FROM '{(tmp_path / 'own.csv').as_uri()}' AS row RETURN row",
        "CALL dbms.listConfig()",
        "CALL `dbms`.components()",
    ]:
        with pytest.raises(UsageError, match="only read-only queries"):
            rows(engine, query)
    assert engine.store.patches(["sample"]) == GRAPH
    assert {"label": "Concept"} in rows(engine, "CALL db.labels()")


def test_a_slow_or_broken_query_gets_a_one_line_error(engine):
    engine.store.apply(GRAPH)
    engine.store.apply([Patch("many", nodes=[Node(f"n{i}", "Note", {"name": f"n{i}"}) for i in range(2000)])])
    endless = "MATCH (a:Note), (b:Note), (c:Note) WHERE size(a.id + b.id + c.id) = 1 RETURN count(*)"
    with pytest.raises(GraftworkError, match="stopped after"):
        rows(engine, endless, timeout=0.2)
    with pytest.raises(UsageError, match=r"^the query failed: [^\n]*$"):
        rows(engine, "MATCH (n RETURN n")


def test_a_store_that_was_deleted_and_made_again_does_not_answer_from_the_old_copy(tmp_path):
    for name in "old", "new":
        with open_engine("store") as engine:
            engine.store.apply([Patch(name, nodes=[Node(name, "Note", {"name": name})])])
            assert engine.graph_query("MATCH (n:Note) RETURN n.name AS name")["rows"] == [{"name": name}]
        for path in tmp_path.glob("store/graph.db*"):
            path.unlink()


def test_no_query_sees_the_bookkeeping_on_neo4j(neo4j_url):
    with open_engine(neo4j_url) as engine:
        engine.store.apply(GRAPH)
        tables.WORKFLOW_RUNS.put(engine.store, {"run:1": {"task": "a private task"}})
        for start in [
            "MATCH (n)",
            "match /* all */ p = (n)",
            "MATCH (n:!Article)",
            "MATCH (n:%)",
            "MATCH (n IS !Article WHERE true)",
            "MATCH ((n) WHERE true)",
            "MATCH (n) ((a)-->(b)){0,1} ()",
            "MATCH (m:Person), (n {kind: 'workflow_run'})",
            "MATCH (n:$('_St' + 'ate'))",
            "CALL () { MATCH (n) RETURN n } WITH n",
            "UNWIND COLLECT { MATCH (m) RETURN m } AS n",
        ]:
            assert rows(engine, f"{start} WITH n WHERE n.value CONTAINS 'private' RETURN n.value") == [], start
        assert rows(engine, "RETURN COUNT { (n) }, EXISTS { (n WHERE n.value > '') } AS any") == [
            {"COUNT { (n) }": len(NODES), "any": False}
        ]
        for start in [
            "MATCH (n:_State)",
            "MATCH (n:`_State`|Article)",
            "MATCH (n) WHERE n:_State",
            "MATCH (n) WHERE id(n) IN range(0, 999)",
            r"MATCH \u0028n)",
            r"MATCH (n:\u005FState)",
            "UNWIND [(m)-[*0..0]-() | m] AS n",
        ]:
            try:
                answer = rows(engine, f"{start} RETURN n.value")
            except UsageError as error:
                answer = error
            assert "private" not in str(answer), start


@pytest.mark.parametrize(
    "query",
    [
        "RETURN size(reduce(s = 'aaaaaaaa', i IN range(1, 40) | s + s))",
        "MATCH (a), (b), (c) RETURN a.name, b.name, c.name ORDER BY a.name",
        "RETURN reduce(n = 0, a IN range(1, 99999) | n + reduce(m = 0, b IN range(1, 99999) | m + a % b))",
    ],
)
@embedded_only
def test_a_query_past_the_limits_ends_in_an_error_and_the_next_is_answered(engine, query):
    engine.store.apply([Patch("many", nodes=[Node(f"n{i}", "Note", {"name": f"n{i}"}) for i in range(600)])])
    with pytest.raises(GraftworkError, match=r"^the query (was stopped|failed)"):
        rows(engine, query, timeout=1)
    assert rows(engine, "MATCH (n) RETURN count(n) AS n") == [{"n": 600}]


def random_patch(chance):
    id = chance.choice("abcde")
    if chance.random() < 0.25:
        return Patch(id)
    props = {key: chance.choice([1, 0.5, "text", ["x"], True]) for key in chance.sample(["p", "q", "title"], 2)}
    topic = Node(f"concept:{chance.choice('xy')}", "Concept", {"name": "topic"})
    edges = [Edge(id, "ABOUT", topic.id, {"alias": chance.choice("kl")}), Edge(id, "LINKS_TO", chance.choice("abcde"))]
    node = Node(id, chance.choice(["Article", "Note"]), props | {"name": id})
    return Patch(id, nodes=[node], shared=[topic], edges=edges)


@embedded_only
def test_the_copy_catches_up_with_writes_without_being_built_again(engine, store, location, monkeypatch):
    def assert_current(reader):
        nodes = [{"id": node.id, "label": node.label, "properties": node.props} for node in store.select(ANY)]
        assert [row["n"] for row in rows(reader, "MATCH (n) RETURN n ORDER BY n.id")] == nodes
        found = rows(reader, "MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, properties(r)")
        edges = [(*edge[:3], edge.props or {}) for edge, _, is_live in store.all_edges() if is_live]
        assert sorted(tuple(row.values()) for row in found) == edges

    chance = random.Random(0)
    store.apply([random_patch(chance) for _ in range(3)])
    assert_current(engine)
    monkeypatch.delattr(CypherCopy, "_build")
    for turn in range(150):
        store.apply([random_patch(chance) for _ in range(chance.randint(1, 2))])
        store.update({chance.choice("abcde"): {"p": chance.choice([None, 7])}})
        assert_current(engine)
        if turn % 70 == 0:
            with open_engine(location) as another_process:
                assert_current(another_process)


def test_a_store_that_is_put_back_from_a_backup_does_not_answer_from_the_later_copy(tmp_path):
    def write_and_ask(*names):
        with open_engine("store") as engine:
            for name in names:
                engine.store.apply([Patch(name, nodes=[Node(name, "Note", {"name": name})])])
            found = rows(engine, "MATCH (n) RETURN n.name AS name ORDER BY name")
        return "".join(row["name"] for row in found)

    write_and_ask("a")
    shutil.copy("store/graph.db", "backup.db")
    for copy in tmp_path.glob("store/cypher-*"):
        copy.unlink()
    assert write_and_ask("b") == "ab"
    shutil.copy("backup.db", "store/graph.db")
    assert write_and_ask("c", "d") == "acd"
