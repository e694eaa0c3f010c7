"""Users' Cypher: the embedded engine is held to Neo4j's answers, and both refuse the same things."""

import json
from pathlib import Path

import pytest

from graftwork.errors import GraftworkError, UsageError
from graftwork.graph.model import Edge, Node, Patch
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
