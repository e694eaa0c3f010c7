import json

import pytest

from graftwork.errors import UsageError
from tests.conftest import embedded_only
from tests.search.library import found, ids


def remember(engine, content, **options):
    return engine.call("MemoryStoreTool", content=content, **options)["id"]


def recall(engine, query, **options):
    return ids(engine.call("MemorySearchTool", query=query, **options)["results"])


def test_recall_by_meaning_words_tags_and_links(library):
    tabs = remember(library, "The user prefers tabs for indentation.", tags=["zq-style"])
    linked = remember(library, "Tried it on Tuesday; too sour.")
    library.call("graph_write", action="add_edge", source_id=linked, target_id="bread", rel_type="ABOUT")
    for query in "whitespace formatting preference", "tabs", "zq-style":
        assert recall(library, query)[0] == tabs
    assert linked in recall(library, "Sourdough", search_knowledge_base=False)
    assert recall(library, "jitter in backoff")[0] == "jitter"
    assert recall(library, "jitter in backoff", search_knowledge_base=False) == []
    assert found(library, "tabs", mode="memory")[0] == tabs and tabs not in found(library, "tabs")


def test_no_tool_shows_another_companions_memory(library):
    secret = remember(library, "Exponential backoff hides the zebra password.", companion_id="athena")
    own = remember(library, "Exponential backoff is on the list.")
    for source, target in (secret, "jitter"), (own, secret):
        library.call("graph_write", action="add_edge", source_id=source, target_id=target, rel_type="RELATES_TO")
    query = "exponential backoff password"
    calls = [
        *(
            ("graph_search", {"query": query, "mode": mode})
            for mode in ("hybrid", "concept", "analogy", "memory", "dci")
        ),
        ("graph_search", {"query": query, "labels": ["Memory"]}),
        *((tool, {"query": query}) for tool in ("MemorySearchTool", "SemanticSearchTool", "HybridSearchTool")),
        ("graph_analyze", {"action": "synthesize", "query": query}),
        ("findNodesByName", {"name": "exponential"}),
        ("getNeighborsByNodeId", {"nodeId": "jitter"}),
        ("searchInSurroundings", {"nodeId": own, "k": 2}),
        ("KnowledgeGraphTool", {"entity": "jitter", "depth": 3, "limit": 500}),
        ("KnowledgeGraphTool", {"entity": secret}),
        ("MemoryStatsTool", {}),
    ]
    for tool, arguments in calls:
        answer = library.call(tool, **arguments)
        answer.pop("entity", None)
        assert "zebra" not in json.dumps(answer) and secret not in json.dumps(answer), tool
    assert recall(library, query, companion_id="athena", search_knowledge_base=False) == [secret]


def test_importance_and_age_order_equals_but_add_no_relevance(engine, store):
    first, second = (remember(engine, f"Deploy on {day}.", importance=n) for day, n in (("Monday", 2), ("Friday", 9)))
    remember(engine, "The cat is called Biscuit.", importance=10)
    assert recall(engine, "deploy")[:2] == [second, first]
    remember(engine, "Deploy on Monday.", importance=9)
    store.update({second: {"published_at": "2020-01-01T00:00:00Z"}})
    assert recall(engine, "deploy")[:2] == [first, second]


def test_stats_count_one_companions_memories_once(engine):
    remember(engine, "One.", tags=["a"], importance=2)
    assert engine.call("MemoryStoreTool", content=" One. ", tags=["b"], importance=4)["status"] == "updated"
    properties = '{"content": "Two.", "tier": "episodic", "source": "manual", "importance": 8}'
    engine.call("graph_write", action="store_memory", properties=properties)
    engine.call("graph_write", action="store_memory", properties={"content": "Three.", "companion_id": "athena"})
    expected = {
        "status": "healthy",
        "total_memories": 2,
        "by_source": {"agent": 1, "manual": 1},
        "by_tier": {"episodic": 1},
        "top_tags": {"a": 1, "b": 1},
        "average_importance": 6,
    }
    assert engine.call("MemoryStatsTool").items() >= expected.items()
    engine.store.clear_vectors()
    assert engine.call("MemoryStatsTool")["status"] == "degraded"


@embedded_only
@pytest.mark.parametrize("properties", [{}, {"content": " "}, {"content": "x", "importance": 11}, "[1]", "{"])
def test_a_bad_memory_is_refused(engine, properties):
    with pytest.raises(UsageError):
        engine.call("graph_write", action="store_memory", properties=properties)
