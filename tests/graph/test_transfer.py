"""Export and import."""

import json
import lzma

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graftwork.errors import SourceError, UsageError
from graftwork.graph import tables
from graftwork.graph.model import FORMAT, KNOWLEDGE, Edge, Node, Passage, Patch
from graftwork.graph.transfer import export_rows, import_lines
from tests import services
from tests.conftest import ROOT, Cli, embedded_only, graph_of, write_files
from tests.engines import open_engine
from tests.jobs.posts import write_posts

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=8)
SCALARS = st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False, allow_infinity=False) | TEXT
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=2), max_leaves=4
)
PROPS = st.dictionaries(st.sampled_from(["a", "title", "type", "odd key", "é"]), VALUES, max_size=3)
SHARED = [Node(f"concept:{name}", "Concept", {"name": name}) for name in "xy"]


@st.composite
def patches(draw):
    id = draw(st.sampled_from("abcd"))
    if draw(st.integers(0, 4)) == 0:
        return Patch(id)
    topics = draw(st.lists(st.sampled_from(SHARED), unique_by=lambda node: node.id))
    edges = [Edge(id, "ABOUT", topic.id, draw(st.none() | st.fixed_dictionaries({"alias": TEXT}))) for topic in topics]
    edges += [Edge(id, "LINKS_TO", other, draw(PROPS) or None) for other in draw(st.sets(st.sampled_from("abcd")))]
    node = Node(id, draw(st.sampled_from(["Article", "Note"])), draw(PROPS) | {"name": draw(TEXT)})
    passages = [Passage(id, 0, KNOWLEDGE, draw(TEXT), draw(TEXT))]
    return Patch(id, draw(TEXT), 0, "", [node], topics, edges, passages, {("source", id): [draw(VALUES)]})


def exported(store):
    return [orjson.dumps(row, option=orjson.OPT_SORT_KEYS) for row in export_rows(store)]


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(history=st.lists(st.lists(patches(), min_size=1, max_size=3), min_size=1, max_size=4))
def test_any_history_gives_the_export_of_a_clean_build_which_imports_whole(store, tmp_path_factory, history):
    store.apply([Patch(owner) for owner in store.owner_ids()])
    for batch in history:
        store.apply(batch)
    clean, copy = (open_engine(tmp_path_factory.mktemp("store")).store for _ in range(2))
    clean.apply(list({patch.owner: patch for batch in history for patch in batch}.values()))
    import_lines(copy, exported(store))
    assert exported(store) == exported(clean) == exported(copy)


def test_a_graph_moves_between_the_stores_with_nothing_lost(neo4j_url, tmp_path):
    code = {
        "README.md": "# Queue\nA job queue.",
        "a.py": "def f():\n    'Run a job.'\n",
        "b.py": "from a import f\nf()\n",
    }
    project, posts = write_files(tmp_path / "project", code), write_posts("posts.jsonl", 12)
    embedded, remote = open_engine("first"), open_engine(neo4j_url)
    for engine in embedded, remote:
        engine.call("init", path=str(project), interests=["job queue latency"])
        engine.call("ingest", targets=[posts])
    assert graph_of(embedded.store) == graph_of(remote.store)

    first, second = (item["id"] for item in embedded.call("inbox", limit=2)["items"])
    embedded.call("review", id=first, decision="accept")
    embedded.call("forget", target=second)
    embedded.call("watch", action="add", target=posts, every="1d")
    backup = Cli("first")("export", "-").stdout
    services.empty_neo4j(neo4j_url)
    Cli(neo4j_url)("import", "-", stdin=backup)
    Cli(neo4j_url)("export", "moved.jsonl")
    Cli("back")("import", "moved.jsonl")
    assert Cli("back")("export", "-").stdout == backup
    assert {"decision", "tombstone", "watch", "project"} <= {
        json.loads(line).get("state") for line in backup.splitlines()
    }
    assert open_engine("back").call("graph_search", query="latency") == embedded.call("graph_search", query="latency")
    remote.close()


@embedded_only
@pytest.mark.parametrize("line", [b"{oops", b"[]", b'{"id": 1, "label": "A", "properties": {}, "owners": []}'])
def test_a_broken_export_imports_nothing(store, line):
    good = b'{"id": "a", "label": "A", "properties": {}, "owners": []}'
    with pytest.raises(SourceError, match="line 3"):
        import_lines(store, [b'{"format": 1}', good, line])
    assert store.count() == 0


@embedded_only
def test_a_newer_format_is_refused(store, location):
    with pytest.raises(UsageError, match="upgrade Graftwork"):
        import_lines(store, [orjson.dumps({"format": FORMAT + 1})])
    store.set_format(FORMAT + 1)
    with pytest.raises(UsageError, match="upgrade Graftwork"):
        open_engine(location).call("status")


def test_an_import_overwrites_nothing_but_its_own_unfinished_work(store, monkeypatch):
    def export(text):
        node = {"id": "a", "label": "A", "properties": {"text": text}, "owners": []}
        return map(orjson.dumps, [{"format": 1}, node, {"state": "decision", "key": "a", "value": [text]}])

    def apply_and_stop(patches):
        type(store).apply(store, patches)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(store, "apply", apply_and_stop)
        import_lines(store, export("first"))
    with pytest.raises(UsageError, match="not empty"):
        import_lines(store, export("second"))
    import_lines(store, export("first"))
    store.put("decision", {"a": ["first", "later"]})
    with pytest.raises(UsageError, match="not empty"):
        import_lines(store, export("first"))
    assert (store.node("a").props["text"], store.get("decision", "a")) == ("first", ["first", "later"])


@embedded_only
def test_an_export_that_is_cut_anywhere_imports_nothing(store):
    whole = open_engine("whole").store
    whole.apply([Patch("a", nodes=[Node("a", "Note", {"name": "a"})], state={tables.SOURCE.at("a"): "text"})])
    tables.TOMBSTONES.put(whole, {"b": "2026-01-01"})
    data = b"\n".join(exported(whole))
    for size in range(len(data)):
        with pytest.raises(SourceError):
            import_lines(store, data[:size].splitlines())
    with pytest.raises(SourceError, match="its last row says"):
        import_lines(store, [line for line in data.splitlines() if b"tombstone" not in line])
    import_lines(store, data.splitlines())
    assert exported(store) == exported(whole)


@embedded_only
@pytest.mark.parametrize("share", [0.1, 0.6, 0.9, 0.97])
def test_a_cut_export_of_the_first_format_is_told_by_what_it_names(store, share):
    lines = lzma.decompress((ROOT / "tests/releases/format-1/export.jsonl.xz").read_bytes()).splitlines()
    with pytest.raises(SourceError, match="cut short"):
        import_lines(store, lines[: int(len(lines) * share)])


def test_the_tenant_goes_with_the_export(store):
    theirs = open_engine("theirs").store
    tables.TENANT.set(theirs, "acme")
    with pytest.raises(UsageError, match="another tenant"):
        import_lines(store, exported(theirs), tenant="other")
    import_lines(store, exported(theirs))
    assert tables.TENANT.get(store) == "acme"
    handed_over = open_engine("handed-over").store
    import_lines(handed_over, exported(theirs), tenant="other", change_tenant=True)
    assert tables.TENANT.get(handed_over) == "other"
