import fcntl
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graftwork.code import child, children, parsing, survey
from graftwork.code.facts import LINKS_GROUP
from graftwork.code.linking import patches, relink
from graftwork.code.messages import Job
from graftwork.code.sync import sync
from graftwork.code.uses import outside_uses
from graftwork.core import project
from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.graph.model import CODE, Edge, Node, Patch
from tests.conftest import embedded_only, graph_of, write_files
from tests.engines import open_engine

PYTHON = [
    "class A:\n def m(self): return B()",
    "class B(A):\n def m(self): super().m()\n def n(self): self.m().n()",
    "def f(): return A()",
    "def f(): return g()",
    "def g(): f().m().n()",
    "from a import *",
    "from p import A, f",
    "from p.b import B, g",
    "from .b import *",
    "import yaml, a\na.g()",
    "def broken(:",
    "import typing\nclass P(typing.Protocol):\n def m(self): ...",
    "import threading\nclass A(threading.Thread): ...",
]
GO = ["type T struct{ U }", "type U struct{}", "func (T) M() {}", "func (U) M() {}", "func F(t T) { t.M(); G() }"]
RUST = ["mod x;", "pub struct S;", "use crate::*;", "impl S { fn m(&self) {} }", "fn f(s: S) { s.m(); }"]
SCRIPT = ["export function f() {}", "export * from './b'", "import {f} from './a'; f()", "require('./b').f()"]
SCRIPT += ["import {f} from '@/a'; f()", "import {f} from 'b'; f()", "export const f = make()"]
C = ['#include "a.h"', '#include "b.h"', "int f(void);", "int f(void) {}", "static int f(void) {}", "void g() { f(); }"]
PIECES = {
    **dict.fromkeys(["a.py", "b.py", "p.py", "p/__init__.py", "p/a.py", "p/b.py"], PYTHON),
    **dict.fromkeys(
        ["g/a.go", "g/b.go", "g/h/c.go"],
        (*GO, "func G() {}", "type I interface{ M() }", 'import "g/h"\nfunc H() { h.G() }'),
    ),
    **dict.fromkeys(["src/lib.rs", "src/x.rs"], RUST),
    **dict.fromkeys(["w/a.ts", "w/b.ts", "w/b.js", "w/b/index.ts"], SCRIPT),
    "README.md": ["`f()`", "`A.m`", "`B`", "`p/b.py`"],
    "requirements.txt": ["pyyaml", "rich"],
    **dict.fromkeys(["c/a.c", "c/a.h", "d/a.c", "d/b.h"], C),
    "w/tsconfig.json": ['{"compilerOptions": {"paths": {"@/*": ["./*"]}}}'],
    "w/b/package.json": ['{"name": "b"}'],
    "g/go.mod": ["module g"],
}
TEXTS = {path: st.lists(st.sampled_from(pieces), max_size=5).map("\n".join) for path, pieces in PIECES.items()}
PATHS = st.sampled_from(sorted(PIECES))
EDIT = PATHS.flatmap(lambda path: st.tuples(st.just("write"), st.just(path), TEXTS[path]))
STEPS = st.one_of(EDIT, EDIT, EDIT, st.tuples(st.sampled_from(["rename", "delete"]), PATHS, PATHS))
FILES = {"a.py": "class A:\n def m(self): ...", "b.py": "from a import A\ndef make(): return A()"}
FILES["c.py"] = "from b import make\ndef run(): make().m()"


def snapshot(engine):
    return graph_of(engine.store), project.load(engine).code_version


def clean_build(root):
    with tempfile.TemporaryDirectory() as folder:
        engine = open_engine(folder)
        sync(engine, root)
        built = snapshot(engine)
        engine.close()
        return built


@settings(max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.fixed_dictionaries({}, optional=TEXTS), st.lists(STEPS, min_size=1, max_size=6))
def test_any_edits_give_the_clean_graph(files, steps):
    with tempfile.TemporaryDirectory() as folder:
        root, engine = write_files(Path(folder, "p"), files | {"LICENSE": ""}), open_engine(f"{folder}/store")
        sync(engine, root)
        for action, path, other in steps:
            if action == "write":
                write_files(root, {path: other})
            elif (root / path).exists() and (root / other).parent.exists():
                (root / path).rename(root / other) if action == "rename" else (root / path).unlink()
            sync(engine, root)
            assert snapshot(engine) == clean_build(root)
        engine.close()


def test_an_edit_relinks_distant_callers_and_nothing_else(repo, monkeypatch):
    repo.write(FILES | {"d.py": "def alone(): ..."})
    for file in repo.root.iterdir():
        os.utime(file, (1e9, 1e9))
    repo.ingest()
    assert "run > A.m" in repo.links()
    read, linked, links_of, parse = [], [], patches.links_of, parsing.parse
    monkeypatch.setattr(parsing, "parse", lambda job: read.append(job.path) or parse(job))
    monkeypatch.setattr(patches, "links_of", lambda *given: linked.append(given[1]) or links_of(*given))
    report = repo.ingest({"a.py": "class A:\n def n(self): ..."})
    assert (report["updated"], report["unchanged"], read, linked) == (1, 3, ["a.py"], ["a.py", "b.py", "c.py"])
    assert snapshot(repo.engine) == clean_build(repo.root)
    linked.clear()
    repo.ingest({"new.py": ""})
    assert linked == ["new.py"]


@embedded_only
def test_a_change_that_others_cannot_see_relinks_only_its_own_files(repo, monkeypatch):
    repo.ingest(FILES | {"requirements.txt": "rich==1"})
    linked = []
    links_of = patches.links_of
    monkeypatch.setattr(patches, "links_of", lambda *given: linked.append(given[1]) or links_of(*given))
    inside_a_function = {"a.py": "\nclass A:\n def m(self): print(1)"}
    new_folder = {"tool/__init__.py": "", "tool/b.py": "import a", "tool/pyproject.toml": '[project]\nname = "tool"'}
    repo.ingest(inside_a_function | new_folder | {"requirements.txt": "rich==2"})
    assert linked == ["a.py", "tool/__init__.py", "tool/b.py"]
    assert snapshot(repo.engine) == clean_build(repo.root)


@embedded_only
def test_a_file_that_cannot_be_linked_fails_alone_until_it_can(repo, monkeypatch):
    links_of = patches.links_of
    with monkeypatch.context() as patched:
        patched.setattr(patches, "links_of", lambda *given: 1 / 0 if given[1] == "b.py" else links_of(*given))
        reports = [repo.ingest(FILES), repo.ingest()]
    assert [(r["added"], r["unchanged"], r["failed"]) for r in reports] == [(2, 0, 1), (0, 2, 1)]
    assert "run > A.m" in repo.links()
    assert repo.ingest()["failed"] == 0
    assert snapshot(repo.engine) == clean_build(repo.root)


@embedded_only
def test_an_edit_that_keeps_size_and_time_is_seen(repo):
    for name in "old", "new":
        repo.write({"a.py": f"def {name}(): ..."})
        os.utime(repo.root / "a.py", (1e9, 1e9))
        repo.ingest()
    assert set(repo.symbols()) == {"new"}


def test_links_from_ideas_survive(repo):
    repo.ingest(FILES)
    edge = Edge("idea:1", "TARGETS", "code:a.py::A.m")
    repo.store.apply([Patch("idea:1", nodes=[Node("idea:1", "Plan", {"name": "x"})], edges=[edge])])
    repo.ingest({"a.py": "\n\n" + FILES["a.py"]})
    assert repo.store.edges(["idea:1"]) == [edge]


@embedded_only
@pytest.mark.parametrize("is_undone", [False, True])
def test_a_run_that_stops_at_any_write_is_finished_by_the_next(repo, monkeypatch, is_undone):
    monkeypatch.setattr(relink, "BATCH_EDGES", 1)
    apply = repo.store.apply
    for allowed in count():
        repo.ingest(FILES)
        calls = count()

        def failing(batch, calls=calls, allowed=allowed):
            if next(calls) >= allowed:
                raise StoreError("stopped")
            return apply(batch)

        with monkeypatch.context() as patched:
            patched.setattr(repo.store, "apply", failing)
            try:
                repo.ingest({"a.py": "def A(): ..."})
                break
            except StoreError:
                pass
        repo.ingest(FILES if is_undone else {})
        assert snapshot(repo.engine) == clean_build(repo.root)
    assert allowed >= 3


def test_two_runs_at_once(repo):
    repo.write(FILES)
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: sync(repo.engine, repo.root), range(2)))
    assert sum(outcome.times for run in runs for outcome in run if outcome.status == "added") == 3
    assert snapshot(repo.engine) == clean_build(repo.root)


@embedded_only
def test_child_processes_give_the_same_graph_and_import_nothing_of_the_project(repo, monkeypatch):
    traps = dict.fromkeys(["orjson.py", "tree_sitter.py", "sitecustomize.py"], "raise SystemExit(1)")
    repo.write(FILES | traps)
    expected = clean_build(repo.root)
    monkeypatch.setattr(children, "CHUNK_BYTES", 1)
    monkeypatch.setattr(children, "LEAST_LINKED_FILES", 1)
    monkeypatch.setattr(children, "CORES", 2)
    monkeypatch.setattr(parsing, "parse", None)
    monkeypatch.setattr(patches, "links_of", None)
    monkeypatch.setenv("PYTHONPATH", f"{repo.root}:.")
    monkeypatch.chdir(repo.root)
    assert repo.ingest()["added"] == 6
    assert snapshot(repo.engine) == expected


def test_children_start_where_large_pipes_are_refused(tmp_path, monkeypatch):
    real = fcntl.fcntl

    def refusing(file, command, *arguments):
        if command == fcntl.F_SETPIPE_SZ:
            raise PermissionError(1, "Operation not permitted")
        return real(file, command, *arguments)

    monkeypatch.setattr(fcntl, "fcntl", refusing)
    write_files(tmp_path, {"a.py": "def a(): ..."})
    job = Job(str(tmp_path), "project", "a.py", children.SAFE_BYTES, "")
    with closing(children.Children(str(tmp_path))) as pool:
        assert [bool(parsed.patch) for chunk in pool.parse([job]) for parsed in chunk] == [True]


def test_a_file_that_takes_too_long_fails_alone(tmp_path):
    write_files(tmp_path, {"a.py": "def a(): ...", "slow.py": "x = f(1)\n" * 50_000, "z.py": "def z(): ..."})
    hurried = int((0.02 - child.SECONDS) / child.SECONDS_PER_MEGABYTE * 1e6)  # a size that leaves it 20 ms
    sizes = {"a.py": 0, "slow.py": hurried, "z.py": children.SAFE_BYTES}
    jobs = [Job(str(tmp_path), "project", path, size, "") for path, size in sizes.items()]
    with closing(children.Children(str(tmp_path))) as pool:
        outcomes = [bool(parsed.failed) for chunk in pool.parse(jobs) for parsed in chunk]
    assert outcomes == [False, True, False]


@embedded_only
def test_what_cannot_be_read_keeps_its_stored_copy(repo, monkeypatch):
    def denied(root, path):
        raise PermissionError(13, "Permission denied")

    repo.ingest(FILES)
    before = snapshot(repo.engine)
    with monkeypatch.context() as patched:
        patched.setattr(parsing, "_read", denied)
        assert repo.ingest({"a.py": ""})["errors"][0]["reason"] == "Permission denied"
    shutil.rmtree(repo.root)
    assert repo.tool("ingest", targets=[str(repo.root)], embed=False)["failed"] == 1
    assert snapshot(repo.engine) == before


@embedded_only
def test_a_dry_run_counts_and_writes_nothing(repo):
    repo.ingest(FILES)
    revision = repo.store.revision()
    repo.write({"a.py": "", "new.py": ""})
    report = repo.tool("ingest", targets=[str(repo.root)], dry_run=True)
    assert (report["added"], report["updated"], report["unchanged"], repo.store.revision()) == (1, 1, 2, revision)


@embedded_only
def test_what_describes_the_code_has_a_vector_and_keeps_it(repo):
    code = 'class Cart: ...\ndef told():\n    "Says so."\ndef untold(): return {}'
    repo.ingest({"a.py": code.format(1), "test_a.py": code.format(1)}, embed=True)
    described = [(id, 0) for id in ("code:a.py::Cart", "code:a.py::told", "file:a.py", "file:test_a.py")]
    assert repo.store.vectors(CODE)[0] == described
    repo.ingest({"a.py": code.format(2)})
    assert repo.store.vectors(CODE)[0] == described


@embedded_only
def test_a_store_of_an_earlier_version_is_read_again(repo, monkeypatch):
    with monkeypatch.context() as earlier:
        for module in parsing, survey:
            earlier.setattr(module, "VERSION", 1)
        repo.ingest(FILES | {"d.py": "import cgi"})
    for table in tables.CODE_BODIES, tables.CODE_USES, tables.CODE_USED_NAMES:
        table.delete(repo.store, table.all(repo.store))
    links = repo.store.patches(repo.store.group(LINKS_GROUP))
    repo.store.apply([Patch(patch.owner, "old", group=patch.group, edges=patch.edges) for patch in links])
    assert repo.ingest()["updated"] == 4
    assert [use.path for use in outside_uses(repo.engine).of(["cgi"])] == ["d.py"]
    assert snapshot(repo.engine) == clean_build(repo.root)
