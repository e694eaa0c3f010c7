"""Hybrid, keyword and semantic search, and the filters."""

import time

import pytest

from graftwork.core import clock
from graftwork.errors import UsageError
from graftwork.graph.model import SKIPPED, Edge, Node, Passage, Patch
from tests.conftest import embedded_only, write_lines
from tests.engines import open_engine
from tests.search.library import add, article, found, ids, search


def test_each_side_finds_what_the_other_cannot(library):
    assert found(library, "car maintenance", mode="keyword") == []
    assert found(library, "car maintenance", mode="semantic")[0] == found(library, "car maintenance")[0] == "cars"
    assert found(library, "office spring", mode="keyword") == ["jitter"]

    hit = search(library, "jitter", top_k=1)[0]
    assert hit["content"].startswith("Exponential backoff alone") and 0 < hit["score"] <= 1
    assert hit["metadata"].items() >= {"source": "https://blog.example/jitter", "record_id": None, "url": None}.items()
    assert library.call("graph_search", query="backoff", top_k=1)["truncated"]
    assert not library.call("graph_search", query="flour", mode="keyword")["truncated"]


def test_no_character_is_syntax(library):
    for query in "install.sh | bash", "c++", '"unclosed', "bash AND NOT (x*", "title:bash^2 ~ \\":
        assert found(library, query, mode="keyword")[0] == "shell"
    for query in "***", " ", "\x00", "🙂", "word " * 5000:
        for mode in "hybrid", "keyword", "semantic", "concept", "analogy", "memory", "discover", "dci":
            assert "results" in library.call("graph_search", query=query, mode=mode)


def test_words_match_however_they_are_written(engine):
    texts = {"ligature": "An eﬃcient workﬂow", "accent": "Les cafe\u0301s de Zürich", "japanese": "検索エンジンの設計"}
    add(engine, *(article(id, "", text) for id, text in texts.items()), embed=False)
    for query, id in {"workflows": "ligature", "cafés": "accent", "zurich": "accent", "設計": "japanese"}.items():
        assert found(engine, query) == [id]
    assert "--no-embed" in engine.call("graph_search", query="workflow", mode="semantic")["note"]


def test_identifiers_are_found_whole_and_by_their_parts(library, project):
    delay, send = "code:courier/retry.py::computeBackoffDelay", "code:courier/retry.py::send_with_retries"
    assert found(library, "computeBackoffDelay")[0] == delay
    assert found(library, "compute_backoff_delay")[0] == delay
    assert found(library, "sendWithRetries")[0] == send
    hit = search(library, "compute delay", labels=["function"], sources=["courier/"])[0]
    assert (hit["document_id"], hit["metadata"]["source"], hit["metadata"]["line"]) == (delay, "courier/retry.py", 4)


def test_a_long_document_gives_one_hit_with_its_best_passage_and_crowds_out_no_other(engine):
    pages = [f"Page {n} is about pelicans. " + "Pelicans nest by the lake and pelicans dive. " * 14 for n in range(150)]
    pages[80] += "The heron was ringed in Tromsø."
    book = article("book", "Field notes", "\n\n".join(pages))
    book.places = [(book.text.index(f"Page {n} "), f"page {n}") for n in range(150)]
    add(
        engine,
        book,
        article("aside", "Harbour", "Boats, nets, ropes and now and then a pelican. " + "Tar. " * 200),
        embed=False,
    )
    [hit] = search(engine, "heron ringed")
    assert "Tromsø" in hit["content"] and hit["metadata"]["place"] == "page 80"
    assert found(engine, "pelicans") == ["book", "aside"]


def test_a_hop_reaches_what_the_best_hit_names_or_links(engine):
    linking = article("film", "The Glass Orchard", "The Glass Orchard is a film. It was made by Ilse Varnemo in 1961.")
    linking.edges.append(Edge("film", "LINKS_TO", "review"))
    decoys = [
        article(f"d{n}", f"Film {n}", f"Film {n} is a film whose director was born in town {n}.") for n in range(12)
    ]
    maker = article("maker", "Ilse Varnemo", "She grew up in Kiruna and kept bees.")
    add(engine, linking, maker, article("review", "Cold fruit", "Two stars, too slow."), *decoys)
    question = "Where was the director of the film The Glass Orchard born?"
    assert set(found(engine, question, top_k=3)) == {"film", "maker", "review"}
    for mode in "keyword", "semantic":
        assert not {"maker", "review"} & set(found(engine, question, top_k=3, mode=mode))
    assert "maker" not in found(engine, question, sources=["https://blog.example/film"])


def test_a_hop_reaches_a_text_that_shares_a_name_and_answers_the_rest(engine):
    decoys = [article(f"d{n}", f"Note {n}", f"The currency of region {n} is the currency crown.") for n in range(12)]
    island = article("island", "Trade", "Shops all over Vostmark take one currency, the skill, and close at noon.")
    add(engine, article("mill", "Harrow Mill", "Harrow Mill stands in northern Vostmark."), island, *decoys)
    question = "Which currency is used where Harrow Mill stands?"
    assert found(engine, question, top_k=2) == ["mill", "island"]
    assert "island" not in found(engine, question, top_k=2, mode="keyword")


def test_filters_apply_before_the_cut(engine):
    crowd = [article(f"c{n}", "Caching", f"Caching, caching and caching, part {n}.") for n in range(130)]
    text = "A long walk through many matters of design, among them tests, logs, queues and a little caching."
    rare = article("rare", "Design", text, "https://www.rare.example/", published_at="2026-03-01T18:00:00Z")
    rare.label, rare.content_type = "SocialPost", "x_post"
    add(engine, *crowd, rare)
    filters = [
        {"labels": ["social_post"]},
        {"sources": ["rare.example"]},
        {"sources": ["x_post"]},
        {"since": "2026-03-01", "until": "2026-03-01"},
        {"since": "2026-03-01T19:00+02:00"},
    ]
    for mode in "hybrid", "keyword", "semantic", "dci":
        for given in filters:
            assert found(engine, "caching", mode=mode, top_k=1, **given) == ["rare"], (mode, given)
    assert found(engine, "caching", until="2026-02-28") == found(engine, "caching", sources=["are.example"]) == []


@embedded_only
def test_a_folder_filter_takes_a_relative_path_and_no_sibling(engine, tmp_path):
    for folder in "papers", "papers-old":
        (tmp_path / folder).mkdir()
        path = write_lines(tmp_path / folder / "a.jsonl", [{"id": folder, "text": "On compilers."}])
        engine.call("ingest", targets=[path], embed=False)
    assert [hit["metadata"]["record_id"] for hit in search(engine, "compilers", sources=["papers"])] == ["papers"]
    with pytest.raises(UsageError, match="since must be a date"):
        search(engine, "compilers", since="last week")


def test_age_lowers_only_what_decays_and_skipped_items_stay_out(engine, store):
    old, new = clock.stamp(time.time() - 200 * 86400), clock.now()
    rows = {"a-faded": ("decay", old), "b-kept": ("ingest", old), "c-fresh": ("decay", new), "hidden": ("skip", new)}
    for id, (action, when) in rows.items():
        node = Node(id, "Article", {"name": id, "action": action, "published_at": when})
        passage = Passage(id, 0, "knowledge", "", "Rust ships today", embed=False)
        if action == "skip":
            node, passage = node.with_props({"skipped": True}), passage._replace(space=SKIPPED)
        store.apply([Patch(id, nodes=[node], passages=[passage], edges=[Edge(id, "LINKS_TO", "hidden")])])
    hits = search(engine, "rust")
    assert ids(hits) == ["b-kept", "c-fresh", "a-faded"] and hits[0]["score"] == hits[1]["score"]
    assert "hidden" not in found(engine, "rust", mode="dci")
    assert engine.call("findNodesByName", name="hidden")["nodes"] == []


def test_a_warm_process_sees_another_one_add_change_and_remove(library, location):
    assert found(library, "lighthouse", mode="keyword") == [] and "tower" not in found(library, "coastal beacon")
    other = open_engine(location)
    add(other, article("tower", "", "The lighthouse guides ships at night."))
    assert found(library, "lighthouse", mode="keyword")[0] == found(library, "coastal beacon")[0] == "tower"
    add(other, article("tower", "", "The windmill grinds wheat."))
    assert found(library, "lighthouse", mode="keyword") == [] and found(library, "windmill")[0] == "tower"
    other.store.apply([Patch("tower")])
    assert "tower" not in found(library, "windmill")
    other.close()


@embedded_only
def test_searching_makes_no_store(engine):
    assert "ingest" in engine.call("graph_search", query="anything")["note"]
    assert not engine.has_store


def test_semantic_tool_keeps_related_hits_only(library):
    answer = library.call("SemanticSearchTool", query="spreading out repeated requests after a server failure")
    assert set(ids(answer["results"])) == {"jitter", "budget"} and answer["total"] == 2 and answer["latency_ms"] > 0
    assert len(library.call("SemanticSearchTool", query="retries", min_score=0)["results"]) > 2
    assert ids(library.call("SemanticSearchTool", query="retries", sources=["papers.example"])["results"]) == ["budget"]


def test_hybrid_tool_weighs_links_to_named_entities(library):
    def best(query, **options):
        return ids(library.call("HybridSearchTool", query=query, **options)["results"])[0]

    assert best("retry budgets by Sample Author", graph_weight=0) == "budget"
    assert best("a cap on requests, by Sample Author", semantic_weight=0.2, graph_weight=0.8) == "jitter"
    assert best("a cap on the share of requests") == "budget"
    assert best("a cap on the share of requests", entity_boost=["sample author"]) == "jitter"
