"""What a release stored opens whole in every later one."""

import json
import lzma
from pathlib import Path

import pytest

from graftwork import WorkflowStore
from graftwork.graph.transfer import export_rows
from tests.conftest import write_files
from tests.engines import open_engine

RELEASES = sorted(Path(__file__).parent.glob("format-*"))
REWRITTEN = {
    "format-1": [],
}
"""The rows that a migration changes, by the start of what `name_of` calls them. Each step has a test of its own."""
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def unpacked(release, name):
    return lzma.decompress((release / f"{name}.xz").read_bytes())


def name_of(row):
    """Such as `node article:1`, `edge ABOUT article:1 concept:x`, `owner article:1` or `watch 0a1b2c3d`."""
    row = row.get("edge", row)
    if "state" in row:
        return f"{row['state']} {row['key']}"
    return f"node {row['id']}" if "id" in row else f"edge {row['type']} {row['source']} {row['target']}"


def untouched(rows, release):
    rewritten = ("end ", *REWRITTEN.get(release.name, ()))
    return {name_of(row): row for row in rows[1:] if not name_of(row).startswith(rewritten)}


def assert_whole(engine, release):
    before = [json.loads(line) for line in unpacked(release, "export.jsonl").splitlines()]
    after = json.loads(json.dumps(list(export_rows(engine.store))))
    assert untouched(after, release) == untouched(before, release)
    assert engine.graph_search("jitter", top_k=1)["results"][0]["metadata"]["record_id"] == "jitter"
    assert engine.graph_search("spreading out attempts over time", mode="semantic")["results"]
    assert engine.ideas()["ideas"][0]["plan"]["targets"][0]["path"] == "workers/retry.py"
    assert len(engine.ideas("dismissed")["ideas"]) == len(engine.watch()["watches"]) == 1
    assert "Tuesdays" in engine.memory_search_tool("when do we ship")["results"][0]["content"]
    assert WorkflowStore(engine).load_workflow("find").steps[0].tool == "graph_search"


@each_release
def test_the_stores_file_opens(release, tmp_path):
    with open_engine(write_files(tmp_path / "store", {"graph.db": unpacked(release, "graph.db")})) as engine:
        assert_whole(engine, release)
        assert [job["status"] for job in engine.jobs()["jobs"]] == ["queued"]


@each_release
def test_the_export_imports(release, cli, engine):
    cli("import", "-", stdin=unpacked(release, "export.jsonl").decode())
    assert_whole(engine, release)
