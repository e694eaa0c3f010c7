"""The ingest path's rules."""

import os
from dataclasses import replace
from itertools import permutations

import pytest

from graftwork.core.items import Item, Ref
from graftwork.errors import UsageError
from graftwork.graph.model import where
from graftwork.pipeline import landing
from graftwork.pipeline.ingest import ingest_found
from graftwork.pipeline.patches import item_patch, passages_of
from graftwork.pipeline.scoring import verdicts
from tests.conftest import embedded_only, graph_of, write_files, write_lines
from tests.engines import open_engine
from tests.jobs.posts import write_posts

FINDING = "Group commit cut fsync calls from 4,000 to 90 a second in our write-ahead log."


def counts(report):
    return {key: value for key in ("added", "updated", "unchanged", "skipped", "failed") if (value := report[key])}


def note(id, text=FINDING, **options):
    return Item(f"article:{id}", "Article", "", text, id, **options)


def test_an_update_gives_the_graph_of_a_clean_build(engine):
    rows = [{"id": "a", "text": FINDING}, {"id": "b", "text": "Bloom filters spare most disk reads."}]
    file = write_lines("notes.jsonl", rows)
    assert counts(engine.call("ingest", targets=[file])) == {"added": 2}
    before = engine.store.revision()
    assert counts(engine.call("ingest", targets=[file])) == {"unchanged": 2}
    assert engine.store.revision() == before
    write_lines(file, [rows[0], {"id": "b", "text": "Skip lists keep the memtable sorted."}])
    assert counts(engine.call("ingest", targets=[file])) == {"updated": 1, "unchanged": 1}
    clean = open_engine("clean")
    clean.call("ingest", targets=[file])
    assert graph_of(engine.store) == graph_of(clean.store)


def test_a_later_run_completes_what_no_embed_left(engine):
    file = write_posts("posts.jsonl", 5)
    engine.call("ingest", targets=[file], embed=False)
    assert engine.store.count(where("Concept")) == 0
    assert engine.call("graph_search", query="run")["results"]
    engine.call("ingest", targets=[file])
    clean = open_engine("clean")
    clean.call("ingest", targets=[file])
    assert graph_of(engine.store) == graph_of(clean.store)


@embedded_only
def test_the_best_copy_wins_in_any_order(engine):
    copies = [note("x", "cut", whole=False), note("x", "relayed", first_hand=False), note("x", discovered=True)]
    for number, order in enumerate(permutations(copies)):
        for copy in order:
            ingest_found(engine, [replace(copy, id=f"article:{number}")], embed=False)
        assert engine.store.node(f"article:{number}").props["text"] == FINDING


@embedded_only
def test_one_bad_item_does_not_sink_its_batch(engine):
    report = ingest_found(engine, [note("a"), note("bad", props={"odd": object()}), note("c", "Other \x00text\ud800.")])
    assert counts(report) == {"added": 2, "failed": 1}
    assert report["errors"][0]["item"] == "bad (article:bad)"
    assert engine.store.node("article:c").props["text"] == "Other text."


@embedded_only
def test_links_of_a_promising_item_are_read_even_if_the_first_run_stopped_before_them(engine, tmp_path):
    engine.call("init", path=str(write_files(tmp_path / "p", {"README.md": FINDING})), interests=[FINDING])
    linked = str(write_files(tmp_path, {"linked.md": "More on group commit."}) / "linked.md")
    item = note("a", follow=[Ref("document", linked)])
    assert landing.land(engine, [item]).follow
    assert counts(ingest_found(engine, [item])) == {"unchanged": 1, "added": 1}
    assert counts(ingest_found(engine, [item])) == {"unchanged": 1}
    assert engine.store.select(where(source=linked))


@embedded_only
def test_bad_input_is_named_and_the_rest_is_ingested(cli, tmp_path):
    files = {
        "good.md": FINDING,
        "empty.md": "",
        "binary.txt": b"\xff\x00\xfe" * 9,
        "r.jsonl": '{"text": "fine"}\n{oops\n',
    }
    write_files(tmp_path, files)
    report = cli.json("ingest", *files, "missing.md", status=1)
    assert counts(report) == {"added": 2, "failed": 4}
    named = " ".join(error["item"] for error in report["errors"])
    assert all(part in named for part in ("empty.md", "binary.txt", "line 2", "missing.md"))
    assert not any("\n" in error["reason"] for error in report["errors"])


@embedded_only
def test_a_dry_run_stores_nothing(cli, location):
    assert cli.json("ingest", write_posts("posts.jsonl", 3), "--dry-run")["added"] == 3
    assert not os.path.exists(location)


@embedded_only
def test_a_store_that_cannot_be_written_is_a_one_line_error(cli, tmp_path):
    (tmp_path / "file").write_text("")
    error = cli("ingest", write_posts("posts.jsonl", 1), "--store", "file/store", status=1).stderr
    assert error.count("\n") == 1
    assert "file/store cannot be written" in error


@embedded_only
def test_a_document_named_as_a_target_leaves_the_project(engine, tmp_path):
    root = write_files(tmp_path / "p", {"README.md": "A log.", "log.py": "def sync(): ...", "paper.md": FINDING})
    engine.init(str(root))
    assert engine.store.node("file:paper.md")
    assert counts(engine.ingest([str(root / "paper.md")])) == {"added": 1}
    assert [hit["metadata"]["label"] for hit in engine.graph_search("fsync", mode="keyword")["results"]] == ["Article"]


@embedded_only
def test_a_batch_in_flight_during_a_reindex_is_refused(engine, monkeypatch):
    item, classify = note("a"), verdicts._classify

    def overtaken(*arguments):
        classified = classify(*arguments)
        monkeypatch.setattr(verdicts, "_classify", classify)
        other = open_engine(engine.location, model_tokens=128)
        other.ingest([write_lines("notes.jsonl", [{"text": "Other vectors."}])])
        return classified

    monkeypatch.setattr(verdicts, "_classify", overtaken)
    with pytest.raises(UsageError, match="reindex"):
        verdicts.land(engine, [item_patch(item, passages_of(item), "now")], embed=True)
    assert engine.store.node(item.id) is None
