import pytest

from graftwork.code import index as code_index
from graftwork.code import sync
from graftwork.code.index import segments, upkeep
from graftwork.errors import StoreError
from graftwork.graph import tables
from tests.conftest import embedded_only
from tests.engines import open_engine

FILES = {f"pkg/m{number:02}.py": f"def shared():\n    return ownWord{number}\n" for number in range(40)}


def places(engine, term):
    index = code_index.current(engine)
    found = map(index.place, index.lines([term])[term].tolist())
    return [(index.paths[file], position + 1) for file, position in found]


@pytest.fixture
def built(monkeypatch):
    """The files of each segment that is built from here on."""
    calls = []
    monkeypatch.setattr(upkeep, "build", lambda texts, marks: calls.append(list(texts)) or segments.build(texts, marks))
    return calls


def test_every_use_is_listed_with_its_line(repo):
    repo.ingest({"a.py": "x = 'größe'\n\ndef f():\n    return fetchUser(user)\n", "README.md": "Users.\n", "b.py": ""})
    assert places(repo.engine, "user") == [("README.md", 1), ("a.py", 4), ("a.py", 4)]
    assert places(repo.engine, "fetchus") == [("a.py", 4)]
    assert places(repo.engine, "größe") == [("a.py", 1)]
    assert places(repo.engine, "absent") == []


@embedded_only
def test_an_edit_indexes_one_file_and_a_new_process_none(repo, location, built):
    repo.ingest(FILES)
    code_index.current(repo.engine)
    repo.ingest({"pkg/m07.py": "\n\ndef shared():\n    return zebra\n"})
    assert places(repo.engine, "zebra") == [("pkg/m07.py", 4)]
    assert places(open_engine(location), "word7") == []
    assert built == [sorted(FILES), ["pkg/m07.py"]]


@embedded_only
def test_many_edits_leave_few_segments_and_the_answers_of_a_clean_build(repo, location, monkeypatch):
    monkeypatch.setattr(segments, "USES_PER_SHARD", 20)
    repo.ingest(FILES)
    for number in range(0, 30, 2):
        (repo.root / f"pkg/m{number + 1:02}.py").unlink()
        repo.ingest({f"pkg/m{number:02}.py": "\n" * number + "def shared(): pass\n"})
        updated = places(repo.engine, "share")
    stored = tables.INDEX_SEGMENTS.all(repo.store)
    assert len(stored) <= 5
    assert len(tables.INDEX_SHARDS.all(repo.store)) == sum(row[-1] for row in stored.values())
    tables.INDEX_SEGMENTS.delete(repo.store, stored)
    assert len(updated) == 25
    assert places(open_engine(location), "share") == updated


@embedded_only
def test_a_large_change_is_indexed_at_once_in_several_segments(repo, monkeypatch, built):
    monkeypatch.setattr(sync, "MOST_UNINDEXED_BYTES", 1000)
    monkeypatch.setattr(upkeep, "SEGMENT_CHARACTERS", 500)
    repo.ingest(FILES)
    assert len(built) == 3
    assert places(repo.engine, "share") == [(path, 1) for path in sorted(FILES)]
    assert len(built) == 3


@embedded_only
def test_a_store_that_cannot_be_written_can_be_asked(repo, monkeypatch):
    def refuse(work):
        raise StoreError("it is read-only")

    repo.ingest(FILES)
    monkeypatch.setattr(repo.store, "atomically", refuse)
    assert places(repo.engine, "word3") == [("pkg/m03.py", 2)]


@embedded_only
def test_an_open_index_outlives_an_edit_that_another_process_saw_and_that_was_undone(repo, location):
    repo.ingest({"a.py": "zebra = 1\n"})
    server = open_engine(location)
    code_index.current(server)
    for text in "yak = 1\n", "zebra = 1\n":
        repo.ingest({"a.py": text, "b.py": text})
        code_index.current(repo.engine)
    (repo.root / "b.py").unlink()
    repo.ingest()
    assert places(server, "zebra") == [("a.py", 1)]
