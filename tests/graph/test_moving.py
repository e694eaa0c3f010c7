"""A project that is renamed, or opened in another clone, is still the project, and what lies in it is stored once."""

import shutil

import pytest

from graftwork.core import project
from graftwork.errors import UsageError
from graftwork.graph.model import where
from graftwork.graph.moving import rebased
from tests.conftest import Cli, write_files
from tests.engines import open_engine

FILES = {
    "README.md": "# Jobq\n\nA task queue with leases.\n",
    "jobq/retry.py": "import time\n\n\ndef retry(task):\n    time.sleep(1)\n    return task()\n",
    "jobq/lease.py": "def renew(worker, task):\n    task.expires = worker.now() + 20\n",
    "papers/jitter.md": "# Jitter\n\nJitter spreads the retries of failed tasks.\n",
    "papers/private.md": "# Private\n\nSalary review notes for the platform team.\n",
    "papers/notes.jsonl": '{"id": "sieve", "title": "Sieve", "text": "Sieve evicts with one bit."}\n',
}


def sources(engine):
    return sorted(node.props["source"] for node in engine.store.select(where("Article", "Repository")) if is_item(node))


def is_item(node):
    return node.id != project.PROJECT_ID


def started(folder, location):
    engine = open_engine(location)
    engine.init(str(write_files(folder, FILES)), embed=False)
    engine.ingest([str(folder / "papers")], embed=False)
    engine.watch("add", str(folder / "papers"), every="1h")
    engine.forget(str(folder / "papers/private.md"))
    return engine


def assert_at_home(engine, folder):
    papers = str(folder / "papers")
    assert project.load(engine).root == str(folder)
    assert [watch["target"] for watch in engine.watch()["watches"]] == [papers]
    engine.watch("add", papers, every="2h")
    engine.watch("run")
    assert len(engine.watch()["watches"]) == 1
    assert sources(engine) == [f"{papers}/jitter.md", f"{papers}/notes.jsonl"]
    engine.forget(papers)
    assert sources(engine) == []


def test_a_store_moves_with_its_folder_again_and_again(tmp_path):
    started(tmp_path / "a", tmp_path / "a/.graftwork").close()
    (tmp_path / "a").rename(tmp_path / "b")
    with open_engine(tmp_path / "b/.graftwork") as engine:
        assert project.load(engine).root == str(tmp_path / "b")
    (tmp_path / "b").rename(tmp_path / "c")
    with open_engine(tmp_path / "c/.graftwork") as engine:
        assert_at_home(engine, tmp_path / "c")


def test_a_store_that_lies_elsewhere_follows_a_renamed_project(location, tmp_path):
    with started(tmp_path / "a", location) as engine:
        (tmp_path / "a").rename(tmp_path / "b")
        engine.init(str(tmp_path / "b"), embed=False)
        assert_at_home(engine, tmp_path / "b")


def test_in_another_clone_the_clone_is_the_project(location, tmp_path, monkeypatch):
    with started(tmp_path / "a", location) as engine:
        clone = shutil.copytree(tmp_path / "a", tmp_path / "clone")
        write_files(clone, {"jobq/cache.py": "def evict():\n    pass\n"})
        monkeypatch.chdir(clone)
        engine.ingest([".", "papers/jitter.md"], embed=False)
        assert engine.store.node("file:jobq/cache.py")
        assert len(sources(engine)) == 2
        engine.init(str(tmp_path / "a"), embed=False)
        monkeypatch.chdir(tmp_path)
        assert project.load(engine).root == str(tmp_path / "a")


def test_an_export_that_is_imported_in_a_clone_takes_that_clone(tmp_path):
    started(tmp_path / "a", "theirs").close()
    clone = shutil.copytree(tmp_path / "a", tmp_path / "clone")
    Cli("theirs")("export", "backup.jsonl")
    Cli(str(clone / ".graftwork"))("import", "backup.jsonl", "--no-embed")
    with open_engine(clone / ".graftwork") as engine:
        assert_at_home(engine, clone)


def test_another_project_with_the_same_file_names_is_no_clone(tmp_path, monkeypatch):
    with started(tmp_path / "a", tmp_path / "store") as engine:
        monkeypatch.chdir(write_files(tmp_path / "other", {name: f"other = {name!r}\n" for name in FILES}))
        assert project.load(engine).root == str(tmp_path / "a")
        with pytest.raises(UsageError, match="--replace"):
            engine.init(".", embed=False)


def test_paths_move_between_systems():
    assert rebased(r"C:\work\app\papers\a.md", r"C:\work\app", "/srv/app") == "/srv/app/papers/a.md"
    assert rebased("/srv/app/papers/a.md", "/srv/app", r"C:\work\app") == r"C:\work\app\papers\a.md"
    assert rebased("/srv/apple/a.md", "/srv/app", "/new") is None
