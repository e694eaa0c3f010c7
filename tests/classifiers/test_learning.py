import pytest

from graftwork.classifiers.embedder import Embedder
from graftwork.graph.model import where
from graftwork.pipeline.candidates.shapes import Address
from graftwork.pipeline.scoring import staleness, verdicts
from tests.classifiers.conftest import ELSEWHERE, LIBRARY, LOCKING, NOTES, POSTS, add, potential, verdict, want
from tests.conftest import embedded_only, write_files
from tests.engines import open_engine

TOKENS = NOTES["projects"]["jwt"]


def review(engine, decision, *numbers):
    for number in numbers:
        engine.call("review", id=f"note:{number}", decision=decision)


def candidates(engine):
    return {node.props["item"] for node in engine.store.select(where("EvolutionCandidate"))}


def test_every_process_learns_at_once_and_undo_unlearns(library, location):
    add(library, TOKENS[:4] + ELSEWHERE[:10])
    with open_engine(location) as other:
        before = potential(other, TOKENS[4])
        review(library, "accept", 0, 1, 2, 3)
        after = verdict(other, TOKENS[4])
        assert after["evolution_potential"] > before + 0.1
        assert "accepted" in after["evolution_reasoning"]
        review(library, "undo", 0, 1, 2, 3)
        assert potential(other, TOKENS[4]) == before


@embedded_only
def test_three_dismissals_do_not_wreck_it(library):
    add(library, LOCKING[:3])
    before = [potential(library, note) for note in LOCKING[3:]]
    review(library, "dismiss", 0, 1, 2)
    assert all(0.6 <= potential(library, note) < old for note, old in zip(LOCKING[3:], before, strict=True))


@embedded_only
def test_accepting_does_not_open_the_door_to_everything(library):
    add(library, LOCKING + TOKENS)
    review(library, "accept", *range(10))
    others = NOTES["projects"]["rich"] + NOTES["projects"]["sphinx"] + POSTS["chatter"] + POSTS["promotion"]
    assert [text for text in others if potential(library, text) >= 0.6] == []


def test_the_inbox_is_ranked_and_leaves_out_what_was_reviewed(library):
    add(library, LOCKING[:2] + ELSEWHERE[:3], props={"published_at": "2026-05-01T00:00:00Z"})
    first = library.call("inbox", limit=2)
    assert ({item["id"] for item in first["items"]}, first["truncated"]) == ({"note:0", "note:1"}, True)
    assert first["items"][0].items() >= {"source": "notes.jsonl", "published_at": "2026-05-01T00:00:00Z"}.items()
    assert "latch/" in first["items"][0]["reason"]
    review(library, "dismiss", 0, 3)
    rest = library.call("inbox", limit=3)
    assert (rest["items"][0]["id"], len(rest["items"]), rest["truncated"]) == ("note:1", 3, False)
    assert rest["items"][0]["evolution_potential"] == potential(library, LOCKING[1])


def test_a_new_interest_rescores(library, monkeypatch):
    add(library, [LOCKING[0], TOKENS[3], TOKENS[4]])
    assert candidates(library) == {"note:0"}
    encoded, encode = [], Embedder.encode
    monkeypatch.setattr(Embedder, "encode", lambda self, text: encoded.append(text) or encode(self, text))
    want(library, "JSON Web Tokens")
    assert candidates(library) == {"note:0", "note:1", "note:2"}
    assert encoded[0] == "JSON Web Tokens"
    review(library, "dismiss", 1)
    library.call("interests", action="remove", texts=["json web tokens"])
    assert candidates(library) == {"note:0", "note:1"}
    assert library.store.node(Address("note:1").idea_id).props["status"] == "dismissed"


@embedded_only
def test_changed_code_rescores(library, tmp_path):
    add(library, TOKENS[3:4])
    code = (
        '"""Sign and verify JSON Web Tokens."""\ndef verify(token):\n    """Verify an ECDSA or Ed25519 signature."""\n'
    )
    library.call("ingest", targets=[str(write_files(tmp_path / "latch", LIBRARY | {"latch/tokens.py": code}))])
    assert "latch/tokens.py" in library.call("inbox")["items"][0]["reason"]


@embedded_only
def test_a_new_interest_reaches_every_item_of_a_large_store(library, monkeypatch):
    monkeypatch.setattr(staleness, "EVERY", 20)
    add(library, TOKENS[3:] + POSTS["findings"] + POSTS["chatter"] + POSTS["promotion"] + LOCKING)
    want(library, "JSON Web Tokens")
    assert {"note:0", "note:1"} <= candidates(library)
    assert len(library.store.tally(verdicts.SCORED, "profile_version")) == 1
    for item in library.call("inbox", limit=60)["items"]:
        assert item["evolution_potential"] == potential(library, library.store.node(item["id"]).props["text"])


@embedded_only
def test_rescoring_after_a_review_does_not_load_the_model(library, location, monkeypatch):
    add(library, LOCKING)
    review(library, "accept", 0)
    monkeypatch.setattr(Embedder, "__init__", lambda *_: pytest.fail("the model was loaded"))
    with open_engine(location) as other:
        assert "accepted" in other.call("inbox")["items"][0]["reason"]


@embedded_only
def test_edits_leave_most_items_of_a_large_store_alone_until_the_project_has_grown(library, tmp_path, monkeypatch):
    def versions_after_adding(functions):
        code = "".join(f"def added_{number}(): ...\n" for number in range(functions))
        write_files(tmp_path / "latch", {"latch/soft.py": LIBRARY["latch/soft.py"] + code})
        library.call("evolve")
        return len(library.store.tally(verdicts.SCORED, "profile_version"))

    monkeypatch.setattr(staleness, "EVERY", 20)
    add(library, POSTS["chatter"] + LOCKING)
    assert [versions_after_adding(functions) for functions in range(1, 7)] == [2] * 6
    assert versions_after_adding(150) == 1
