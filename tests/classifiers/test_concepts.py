import pytest

from graftwork.classifiers.concepts import acronyms
from graftwork.classifiers.names import concept_name
from graftwork.graph.model import where
from tests.classifiers.conftest import add, verdict, want
from tests.conftest import embedded_only


@pytest.mark.parametrize(
    "spellings",
    [
        ("bloom filter", "Bloom Filters", "bloom-filter", "bloom_filter"),
        ("inverted index", "inverted indexes", "Inverted Indices"),
        ("cache", "caches"),
        ("batch", "batches"),
        ("query", "queries"),
        ("process", "processes"),
        ("database", "databases"),
        ("static analysis", "static analyses"),
        ("api", "APIs"),
        ("llm", "LLMs"),
        ("pretraining", "pre-training"),
        ("kubernetes", "Kubernetes"),
        ("time series", "Time-Series"),
    ],
)
def test_spellings_of_one_concept_merge(spellings):
    assert {concept_name(spelling) for spelling in spellings} == {spellings[0]}


@pytest.mark.parametrize(
    "pair", ["HTTP HTTPS", "window Windows", "IO iOS", "C C++", "C# C++", "Java JavaScript", "redi Redis", "new news"]
)
def test_look_alikes_stay_apart(pair):
    assert len({concept_name(word) for word in pair.split()}) == 2


def test_only_an_acronym_that_fits_its_words_is_defined():
    text = "Retrieval-augmented generation (RAG), our quality of service (QoS), language models (LMs), a tool (XYZ)."
    assert acronyms(text) == {
        "rag": "retrieval augmented generation",
        "qos": "quality of service",
        "lm": "language model",
    }


@embedded_only
def test_concepts_are_key_phrases(engine):
    text = "A Bloom filter in front of each SSTable avoids most disk reads in log-structured merge trees."
    assert {"bloom filter", "log structured merge tree"} <= set(verdict(engine, text)["concepts"])


@embedded_only
def test_generic_words_links_and_handles_are_not_concepts(engine):
    text = "Great new approach! The results of this paper are interesting, thanks @ferris https://example.com/bloom"
    assert verdict(engine, text)["concepts"] == []


def test_a_defined_acronym_is_an_alias_of_its_concept(engine):
    first = "Abstract syntax trees (ASTs) drive our linter. The AST is cached, and each AST is walked once."
    add(engine, [first, "An abstract syntax tree drops comments and whitespace."])
    assert engine.store.node("concept:abstract syntax tree").props["aliases"] == ["ast"]
    assert engine.store.node("concept:ast") is None
    assert len(engine.store.edges(["concept:abstract syntax tree"], "in")) == 2


def test_concepts_follow_the_pillars(engine):
    def pillars():
        query = "MATCH (c:Concept) WHERE c.pillar IS NOT NULL RETURN c.name AS name, c.pillar AS pillar"
        return {row["name"]: row["pillar"] for row in engine.call("graph_query", cypher=query)["rows"]}

    add(engine, ["Speech recognition on a phone needs a small acoustic model.", "Tomato plants need potting soil."])
    want(engine, "speech recognition", pillar="Voice")
    want(engine, "text search", pillar="Search")
    add(engine, ["Full-text search is answered from an inverted index."], first=2)
    assert pillars().items() >= {"speech recognition": "Voice", "full text search": "Search"}.items()
    assert "tomato plant" in {concept.name for concept in engine.store.select(where("Concept"))} - pillars().keys()
    engine.call("interests", action="remove", pillar="voice")
    assert set(pillars().values()) == {"Search"}


@embedded_only
def test_a_verb_is_not_part_of_a_concept(engine):
    concepts = verdict(engine, "A message relay publishes the outbox rows, and a killed process records nothing.")[
        "concepts"
    ]
    assert "message relay" in concepts
    assert not [name for name in concepts if "publish" in name or "record" in name]
