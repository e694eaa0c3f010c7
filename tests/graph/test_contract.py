"""What both stores promise."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from graftwork.classifiers.vectors import pack, unit
from graftwork.graph.model import ANY, KNOWLEDGE, SKIPPED, Edge, Node, Passage, Patch, Where, where
from graftwork.text.words import terms
from tests.conftest import graph_of

TOPIC = Node("concept:topic", "Concept", {"name": "topic"})


def note(id, label="Article", text="", vector=None, space=KNOWLEDGE, edges=(), shared=(), rank=0, group="", **props):
    passages = [Passage(id, 0, space, "", text, vector=vector and pack(axis(*vector)))] if text else []
    nodes = [Node(id, label, {"name": id} | props)]
    return Patch(id, f"print of {id}", rank, group, nodes, list(shared), list(edges), passages)


def axis(*parts):
    return unit(np.array([*parts, *[0] * (384 - len(parts))], np.float32))


def about(id, alias=None):
    return note(id, edges=[Edge(id, "ABOUT", TOPIC.id, alias and {"alias": alias})], shared=[TOPIC])


def ids(nodes):
    return [node.id for node in nodes]


def found(matches):
    return [match.passage.node for match in matches]


def test_properties_come_back_as_they_were_written(store):
    props = {
        "name": 'É "x" \\ `y` 🙂',
        "whole": 2**53 + 1,
        "real": 1.0,
        "flag": False,
        "empty": [],
        "words": ["a", "b"],
        "mixed": [1, "a", None],
        "numbers": [1, 2.5],
        "nested": {"a": [{"b": 1}]},
        "looks_nested": '{"a": 1}',
        "odd key.": "",
    }
    edge = Edge("a", "odd type`", "a", {key: props[key] for key in ("nested", "whole", "words")})
    store.apply([Patch("a", nodes=[Node("a", "Odd `label", props)], edges=[edge])])
    assert store.node("a") == Node("a", "Odd `label", props)
    assert {key: type(value) for key, value in store.node("a").props.items()} == {k: type(v) for k, v in props.items()}
    assert store.edges(["a"], "both") == [edge]


def test_a_patch_replaces_what_its_owner_wrote_and_nothing_else(store):
    first = note("a", old=1, edges=[Edge("a", "LINKS_TO", "b")])
    first.nodes.append(Node("a2", "Article", {"name": "a2"}))
    first.state["source", "a"] = "text"
    store.apply([first, note("b", edges=[Edge("b", "LINKS_TO", "a")])])
    assert store.patches(["a"]) == [first]
    store.apply([note("a", "Memory", new=2)])
    assert store.nodes(["a", "a2"]) == {"a": Node("a", "Memory", {"name": "a", "new": 2})}
    assert store.edges(["a"], "both") == [Edge("b", "LINKS_TO", "a")]
    assert store.get("source", "a") is None
    assert store.tally() == {"Article": 1, "Memory": 1}


def test_an_edge_waits_for_its_missing_end(store):
    link = Edge("a", "REPLIES_TO", "b", {"n": 1})
    store.apply([note("a", edges=[link])])
    waiting = graph_of(store)
    assert store.edges(["a"]) == []
    assert store.degrees(["a"], "both") == {"a": 0}
    store.apply([note("b")])
    assert store.edges(["b"], "in") == [link]
    store.apply([Patch("b")])
    assert graph_of(store) == waiting
    store.apply([note("a"), note("b")])
    assert list(store.all_edges()) == []


def test_an_edge_lives_while_any_owner_has_it(store):
    link = Edge("a", "LINKS_TO", "b")
    store.apply([note("a", edges=[link]), note("b"), Patch("user", edges=[link])])
    assert list(store.all_edges()) == [(link, ["a", "user"], True)]
    store.apply([note("a")])
    assert store.edges(["a"]) == [link]
    store.apply([Patch("user")])
    assert store.edges(["a"]) == []


def test_a_shared_node_lives_while_referred_to_and_collects_aliases(store):
    store.apply([about("a", "topics"), about("b", "tpc"), about("c")])
    assert store.node(TOPIC.id).props["aliases"] == ["topics", "tpc"]
    store.apply([Patch("b")])
    assert store.node(TOPIC.id).props["aliases"] == ["topics"]
    store.apply([Patch("a")])
    assert store.node(TOPIC.id) == TOPIC
    store.apply([note("c")])
    assert store.node(TOPIC.id) is None


@pytest.mark.parametrize("ranks", [(1, 2), (2, 1)])
def test_the_higher_rank_wins_in_any_order(store, ranks):
    outranked = [store.apply([note("a", rank=rank, copy=rank)]) for rank in ranks]
    assert store.node("a").props["copy"] == 2
    assert outranked[1] == ({"a"} if ranks[1] == 1 else set())


def test_only_pinned_updates_outlast_the_owner(store):
    store.apply([note("a", gone=1)])
    store.update({"a": {"loose": 1, "gone": None}, "absent": {"loose": 1}})
    store.update({"a": {"pinned": 1}}, pin=True)
    assert store.nodes(["a", "absent"]) == {"a": Node("a", "Article", {"name": "a", "loose": 1, "pinned": 1})}
    store.apply([Patch("a")])
    store.apply([note("a")])
    assert store.node("a").props == {"name": "a", "pinned": 1}


def test_owners_and_groups(store):
    store.apply([note("b", group="g", rank=3), note("a", group="g"), note("c")])
    assert store.owners(["b", "absent"]) == {"b": ("print of b", 3, "g")}
    assert set(store.group("g")) == {"a", "b"}
    store.apply([Patch("a")])
    assert store.owner_ids() == ["b", "c"]


def test_select_filters_sorts_and_cuts(store):
    store.apply([note("a", n=2, s="x/1"), note("b", n=1, s="y", on=True), note("c", "Memory", n=2), note("d")])
    assert ids(store.select(ANY, "-n")) == ["a", "c", "b"]
    assert ids(store.select(where("Article"), "n", 1)) == ["b"]
    assert ids(store.select(where("Article", "Memory", n=2))) == ["a", "c"]
    assert ids(store.select(where(on=True))) == ["b"]
    assert ids(store.select(ANY.having("n", "!=", 2))) == ["b", "d"]
    assert ids(store.select(ANY.having("n", "missing"))) == ["d"]
    assert ids(store.select(ANY.having("s", "prefix", ["x/", "z"]))) == ["a"]
    assert ids(store.select(ANY.having("id", "in", ["d", "a"]).having("id", ">", "a"))) == ["d"]
    assert store.select(where(s="y"), fields=["n", "absent"]) == [Node("b", "Article", {"n": 1})]
    assert [ids(page) for page in store.scan()] == [["a", "b", "c", "d"]]
    assert store.tally(Where(), "n") == {1: 1, 2: 2}
    assert store.count(where("Article")) == 3


def test_edges_are_limited_per_node(store):
    store.apply([*(about(id) for id in "cab"), note("z", edges=[Edge("z", "LINKS_TO", TOPIC.id)])])
    assert [edge.source for edge in store.edges([TOPIC.id], "in", limit=2)] == ["a", "b"]
    assert [edge.source for edge in store.edges([TOPIC.id], "both", ["LINKS_TO"])] == ["z"]
    assert len(store.edges(["a", "b"], limit=1)) == 2
    assert store.degrees([TOPIC.id, "a"], "in", ["ABOUT"]) == {TOPIC.id: 3, "a": 0}


def test_names_match_in_any_case(store):
    store.apply([note("a", name="Grand École"), note("b", name="école normale"), note("c", "Memory", name="ÉCOLE")])
    assert ids(store.search_name("éCo")) == ["c", "b", "a"]
    assert ids(store.search_name("éco", where("Article"), 1)) == ["b"]
    assert store.named(["école"]) == [Node("c", "Memory", {"name": "ÉCOLE"})]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("indexes", ["a"]),
        ("install.sh | bash", ["b"]),
        ("c++", ["b"]),
        ('"unclosed AND (', ["b"]),
        ("http response", ["c"]),
        ("数据库", ["d"]),
        ("???", []),
    ],
)
def test_queries_are_searched_as_words(store, query, expected):
    texts = "We index things", "run install.sh in C++, unclosed", "parseHTTPResponse", "这是数据库的说明"
    store.apply([note(id, text=text) for id, text in zip("abcd", texts, strict=True)])
    assert found(store.search_text(terms(query), [KNOWLEDGE], ANY, 5)) == expected


def test_search_filters_before_the_cut_and_forgets_removed_passages(store):
    near = [note(f"n{i}", text="apple apple", vector=(1, i / 1000)) for i in range(40)]
    hidden = note("hidden", text="apple", vector=(1,), space=SKIPPED)
    store.apply([*near, hidden, note("far", "Memory", text="apple and much else besides", vector=(1, 1))])
    assert found(store.search_text(["apple"], [KNOWLEDGE], where("Memory"), 1)) == ["far"]
    assert found(store.search_vector(axis(1), [KNOWLEDGE], where("Memory"), 1)) == ["far"]
    assert found(store.search_vector(axis(1), [SKIPPED], ANY, 5)) == ["hidden"]
    store.apply([Patch(patch.owner) for patch in near])
    assert found(store.search_text(["apple"], [KNOWLEDGE], ANY, 5)) == ["far"]
    [match] = store.search_vector(axis(1), [KNOWLEDGE], ANY, 3)
    assert match.score == pytest.approx(0.707, abs=0.01)


def test_vectors_can_come_later(store):
    store.apply([note("a", text="one"), note("b", text="two")])
    waiting = sorted(store.unembedded(10))
    assert store.unembedded(10, [SKIPPED]) == []
    store.apply([note("b", text="changed")])
    store.set_vectors([passage._replace(vector=pack(axis(3, 4))) for passage in waiting])
    assert [passage.text for passage in store.unembedded(10)] == ["changed"]
    assert store.passages(["a"])[0].vector == pack(axis(3, 4))
    keys, vectors = store.vectors(KNOWLEDGE)
    assert (keys, vectors.shape) == ([("a", 0)], (1, 384))
    assert found(store.search_vector(axis(1), [KNOWLEDGE], ANY, 5)) == ["a"]
    store.clear_vectors()
    assert len(store.unembedded(10)) == 2
    assert store.search_vector(axis(1), [KNOWLEDGE], ANY, 5) == []


def test_state_is_json_by_kind_and_key(store):
    store.put("cursor", {"b2": {"x": [1, None]}, "a": "text", "b1": 0})
    assert list(store.states("cursor", "b").items()) == [("b1", 0), ("b2", {"x": [1, None]})]
    assert store.states("cursor", limit=1) == {"a": "text"}
    store.put("cursor", {"a": None})
    assert store.get_many("cursor", ["a", "b1"]) == {"b1": 0}
    assert "cursor" in store.kinds()
    assert store.count() == 0


def test_a_failed_transaction_leaves_nothing(store):
    def work():
        store.apply([note("a", text="words")])
        store.put("cursor", {"a": 1})
        raise KeyError

    with pytest.raises(KeyError):
        store.atomically(work)
    assert (store.count(), store.get("cursor", "a"), store.revision()) == (0, None, 0)


def test_concurrent_writers_lose_nothing(store):
    def work(number):
        store.apply([about(f"n{number}")])
        return store.increment("cursor", "count")

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(work, range(40))) == list(range(1, 41))
    assert store.degrees([TOPIC.id], "in") == {TOPIC.id: 40}


def test_a_reader_beside_a_writer_never_sees_half_a_row(store):
    names = [f"n{number}" for number in range(150)]

    def write():
        for _ in range(12):
            store.apply([note(id, text="words", edges=[Edge(id, "ABOUT", TOPIC.id)], shared=[TOPIC]) for id in names])
            store.put("cursor", dict.fromkeys(names, 1))
            store.apply([Patch(id) for id in names])
            store.put("cursor", dict.fromkeys(names))

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        while not writer.done():
            assert set(store.states("cursor").values()) <= {1}
            assert all(node.props == {"name": node.id} for node in store.nodes(names).values())
            assert all(node.props == {"name": node.id} for node in store.select(where("Article"), fields=["name"]))
            assert all(owner.fingerprint for owner in store.owners(names).values())
            assert all(passage.text == "words" for passage in store.passages(names))
            assert all(edge.source for edge in store.edges([TOPIC.id], "in"))
        writer.result()
