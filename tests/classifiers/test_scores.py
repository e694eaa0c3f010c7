import os

import pytest

from graftwork.classifiers.embedder import Embedder
from graftwork.classifiers.verdict import NO_PROFILE, Verdict, action_of
from tests.classifiers.conftest import ELSEWHERE, LOCKING, NOTES, POSTS, add, potential, verdict, want
from tests.conftest import embedded_only, write_files
from tests.engines import open_engine

IDLE = POSTS["chatter"] + POSTS["promotion"]


@embedded_only
def test_notes_on_the_code_pass_and_others_do_not(library):
    assert [note for note in LOCKING if verdict(library, note)["relevance"] < 0.6] == []
    assert [note for note in ELSEWHERE + IDLE if potential(library, note) >= 0.6] == []


@embedded_only
def test_chatter_and_promotion_on_the_very_subject_do_not_pass(library):
    for post in "ugh, file locks. I hate them so much lol", "Master file locking! 80% off, sign up now 👇":
        assert potential(library, post) < 0.6


@embedded_only
def test_an_interest_alone_is_enough(engine):
    want(engine, "faster incremental indexing")
    assert all(potential(engine, note) >= 0.6 for note in NOTES["interests"]["faster incremental indexing"])
    assert max(potential(engine, text) for text in IDLE + NOTES["projects"]["jwt"]) < 0.6


@embedded_only
def test_the_reasoning_names_the_code_the_interest_and_the_words(library):
    want(library, "recovering from crashed processes", "speech recognition")
    found = verdict(library, LOCKING[2])
    assert found["matching_kg_topics"][:2] == [
        "recovering from crashed processes",
        "SoftLatch.break_stale (latch/soft.py)",
    ]
    assert all(topic in found["evolution_reasoning"] for topic in found["matching_kg_topics"])
    assert "stale" in found["evolution_reasoning"].partition("Matching words:")[2]
    assert "tests/" not in found["evolution_reasoning"]
    assert verdict(library, "Prune roses in March.")["matching_kg_topics"] == []


@embedded_only
def test_a_project_with_only_docs_has_a_profile(engine, tmp_path):
    readme = "# latch\n\nFile locks with flock and fcntl, and soft lock files that a crashed process leaves stale.\n"
    engine.call("init", path=str(write_files(tmp_path / "latch", {"README.md": readme})))
    assert potential(engine, LOCKING[2]) > 0.6 > potential(engine, ELSEWHERE[0])


@embedded_only
def test_without_a_profile_potential_is_zero_and_nothing_is_stored(engine, location):
    found = verdict(engine, LOCKING[0])
    assert (found["evolution_potential"], found["evolution_reasoning"]) == (0, NO_PROFILE)
    assert found["action"] == "ingest"
    assert not os.path.exists(location)


@embedded_only
def test_importance_follows_substance(engine):
    weights = {kind: [verdict(engine, post)["importance_score"] for post in posts] for kind, posts in POSTS.items()}
    assert min(weights["findings"]) >= 0.4 > max(weights["promotion"])
    assert sum(weight < 0.4 for weight in weights["chatter"]) >= 25
    terse = verdict(engine, "bcrypt silently truncates passwords at 72 bytes.")
    hype = verdict(engine, " ".join(POSTS["promotion"][:12]), metadata={"likes": 90_000})
    assert terse["importance_score"] > 0.6 > 0.2 > hype["importance_score"]
    assert terse["source_quality"] > 0.6 > 0.2 > hype["source_quality"]


@embedded_only
@pytest.mark.parametrize(
    "text", ["", " \n", "https://example.com/file-locks/flock-stale-lock", "@a @b", "\x00", "🔥" * 900]
)
def test_a_text_without_words_scores_nothing(library, text):
    found = verdict(library, text)
    assert (found["importance_score"], found["concepts"], found["action"]) == (0, [], "skip")


@embedded_only
def test_a_long_document_is_scored_by_its_best_part_and_its_whole(library):
    section = " ".join(LOCKING)
    filler = ["\n\n".join(ELSEWHERE[:25]), "\n\n".join(ELSEWHERE[25:])]
    partly = verdict(library, "\n\n".join([filler[0], section, filler[1]]))
    assert verdict(library, "\n\n".join([section] * 6))["relevance"] > partly["relevance"] >= 0.6
    assert verdict(library, "\n\n".join(filler))["relevance"] < 0.6
    assert "Best part: line " in partly["relevance_reasoning"]


def test_verdicts_do_not_depend_on_the_batch_or_the_process(library, location):
    want(library, "reliable task queues")
    add(library, LOCKING[:1] + ELSEWHERE[:1], first=100)
    library.call("review", id="note:100", decision="accept")
    library.call("review", id="note:101", decision="dismiss")
    texts = LOCKING + ELSEWHERE + IDLE[:10]
    add(library, texts)
    with open_engine(location) as other:
        for number, text in reversed(list(enumerate(texts))):
            stored = library.store.node(f"note:{number}").props
            assert verdict(other, text) == {key: stored[key] for key in Verdict.__required_keys__}


def test_a_new_process_embeds_no_profile(library, location, monkeypatch):
    want(library, "stale locks")
    expected = verdict(library, LOCKING[0])
    encoded, encode = [], Embedder.encode
    monkeypatch.setattr(Embedder, "encode", lambda self, text: encoded.append(text) or encode(self, text))
    with open_engine(location) as other:
        assert verdict(other, LOCKING[0]) == expected
    assert encoded[0] == LOCKING[0]
    assert "stale locks" not in encoded and len(encoded) < 5


def test_the_action_follows_from_the_scores():
    cases = [(0.1, 0.1, 0.6), (0.4, 0.1, 0.1), (0.1, 0.3, 0.1), (0.2, 0.1, 0.1), (0.1, 0.1, 0.1)]
    assert [action_of(*case, 0.6) for case in cases] == ["ingest_and_evolve", "ingest", "ingest", "decay", "skip"]
