import pytest

from graftwork.core.items import Item
from graftwork.errors import NotFound, UsageError
from graftwork.graph.model import where
from graftwork.pipeline.ingest import ingest_found
from tests.classifiers.conftest import LOCKING, add, items_of, want
from tests.conftest import embedded_only

CHATTER = "omg pizza again tonight lol"


def found(engine, query):
    return [hit["document_id"] for hit in engine.call("graph_search", query=query, mode="keyword")["results"]]


@embedded_only
def test_the_command_keeps_interests_pillars_and_the_threshold(cli):
    cli("interest", "add", "file locks", " File  Locks ", "parsers")
    cli("interest", "add", "Parsers", "type inference", "--pillar", "Compilers")
    cli("interest", "threshold", "0.7")
    assert cli.json("interest", "list") == {
        "interests": ["file locks", "parsers", "type inference"],
        "pillars": {"Compilers": ["parsers", "type inference"]},
        "threshold": 0.7,
    }
    cli("interest", "remove", "parsers")
    assert cli("interest", "pillars").stdout == "Compilers:\n  type inference\n"


@embedded_only
@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"action": "add", "texts": [" "]}, UsageError),
        ({"action": "remove"}, UsageError),
        ({"action": "remove", "texts": ["parsers", "lexers"]}, NotFound),
        ({"action": "remove", "pillar": "Compilers"}, NotFound),
        ({"action": "set_threshold"}, UsageError),
        ({"action": "set_threshold", "threshold": 60}, UsageError),
        ({"texts": ["lexers"]}, UsageError),
    ],
)
def test_a_wrong_request_changes_nothing(engine, arguments, error):
    before = want(engine, "parsers")
    with pytest.raises(error):
        engine.call("interests", **arguments)
    assert engine.call("interests") == before


@embedded_only
def test_the_threshold_decides_what_is_a_candidate(library):
    add(library, LOCKING)
    for threshold, count in (1, 0), (0.6, len(LOCKING)):
        library.call("interests", action="set_threshold", threshold=threshold)
        assert library.store.count(where("EvolutionCandidate")) == count


def test_a_skipped_item_is_listed_and_can_be_restored_for_good(library):
    assert add(library, [CHATTER, LOCKING[0]], discovered=True)["skipped"] == 1
    [entry] = library.call("skipped")["items"]
    assert (entry["id"], entry["name"], entry["source"]) == ("note:0", CHATTER, "notes.jsonl")
    assert "says little" in entry["reason"]
    assert found(library, "pizza") == []
    assert [item["id"] for item in library.call("inbox")["items"]] == ["note:1"]
    library.call("restore", id="note:0")
    want(library, "parsers")
    assert (found(library, "pizza"), library.call("skipped")["items"]) == (["note:0"], [])
    library.call("restore", id="note:0", undo=True)
    assert found(library, "pizza") == []
    assert [item["id"] for item in library.call("skipped")["items"]] == ["note:0"]


def test_a_skipped_item_returns_when_it_scores_higher(library):
    add(library, [CHATTER], discovered=True)
    library.call("interests", action="set_threshold", threshold=0.001)
    assert found(library, "pizza") == ["note:0"]


@embedded_only
def test_what_is_handed_in_is_searchable_in_any_language(library):
    add(library, [CHATTER, "Dateisperren schützen vor gleichzeitigem Schreiben.", "文件锁可以防止并发写入。"])
    assert [found(library, query) for query in ("pizza", "Dateisperren", "文件锁")] == [
        ["note:0"],
        ["note:1"],
        ["note:2"],
    ]


@embedded_only
def test_a_repost_is_not_scored_and_stays_out_of_the_inbox(library):
    repost = Item("social:x:2", "SocialPost", "@a reposted @filelocks", "", "posts.jsonl", "x_post")
    repost.props["post_type"] = "repost"
    assert ingest_found(library, [repost, *items_of(LOCKING[:1])])["added"] == 2
    want(library, "file locks")
    assert library.store.node(repost.id).props.items() >= {"evolution_potential": 0, "concepts": []}.items()
    assert [item["id"] for item in library.call("inbox")["items"]] == ["note:0"]
    library.call("review", id=repost.id, decision="dismiss")
    library.call("inbox")
    assert not any(passage.vector for passage in library.store.passages([repost.id])), "it has nothing to learn from"
