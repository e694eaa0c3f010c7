import json

from graftwork.graph.model import where
from graftwork.tools import execute
from tests.conftest import write_files
from tests.pipeline.sources.samples import articles, counts, only, pdf, prose, related, take, why
from tests.web_server import Reply, html_page, in_turn

YAML = """
name: invented
domain: queues
version: 1.10
metadata: {reviewed: 2024-03-01}
nodes:
  - {id: 007, node_type: article, title: Leases, content: Leases lapse., country: no, year: 2024, tags: [a, b]}
  - {id: tool, node_type: software_project, name: Tool, description: A queue.}
  - {id: way, node_type: design pattern, name: Outbox}
edges:
  - {source: tool, target: 007, relationship: implements, metadata: {weight: 0.5}}
"""
JSON = {
    "name": "invented",
    "domain": "queues",
    "version": "1.10",
    "metadata": {"reviewed": "2024-03-01"},
    "nodes": [
        {"id": "007", "type": "Article", "title": "Leases", "content": "Leases lapse.", "country": "no"}
        | {"year": 2024, "tags": ["a", "b"]},
        {"id": "tool", "type": "SoftwareProject", "name": "Tool", "description": "A queue.", "url": None},
        {"id": "way", "type": "design_pattern", "name": "Outbox"},
    ],
    "edges": [{"source": "tool", "target": "007", "type": "IMPLEMENTS", "metadata": {"weight": 0.5}}],
}


def write_pack(folder, nodes, edges=()):
    return (
        write_files(folder, {"pack.json": json.dumps({"name": "p", "nodes": nodes, "edges": list(edges)})})
        / "pack.json"
    )


def test_both_spellings_give_the_same_classified_items(engine, tmp_path):
    write_files(tmp_path, {"a.yaml": YAML, "b.json": json.dumps(JSON)})
    assert counts(take(engine, "a.yaml", embed=True)) == {"added": 3}
    assert counts(take(engine, "b.json")) == {"unchanged": 3}
    leases, tool, pack = only(engine), only(engine, "Repository"), only(engine, "KnowledgePack")
    assert [leases.props[key] for key in ("record_id", "country", "year", "tags")] == ["007", "no", 2024, ["a", "b"]]
    assert all("evolution_potential" in node.props for node in (leases, tool, only(engine, "DesignPattern")))
    assert [(e.target, e.props) for e in engine.store.edges([tool.id], "out", ["IMPLEMENTS"])] == [
        (leases.id, {"weight": 0.5})
    ]
    assert (pack.props["version"], related(engine, pack, "CONTAINS")) == ("1.10", ["Leases", "Outbox", "Tool"])


def test_a_pack_prunes_but_only_after_a_complete_listing(engine, tmp_path):
    one, two = ({"id": id, "type": "article", "content": id} for id in ("one", "two"))
    take(engine, write_pack(tmp_path, [one, two]))
    assert "no node_type or type" in why(take(engine, write_pack(tmp_path, [one, {"id": "two"}])))
    assert sorted(articles(engine)) == ["one", "two"]
    take(engine, write_pack(tmp_path, [one]))
    assert sorted(articles(engine)) == ["one"]


def test_a_node_with_only_a_url_is_fetched_until_it_has_been_read(engine, web, tmp_path):
    web.routes["/a"] = in_turn(Reply(status=500), html_page("Fetched", prose(1)))
    path = write_pack(tmp_path, [{"id": "a", "type": "article", "url": web.url("/a")}])
    report = take(engine, path, embed=True)
    assert counts(report) == {"failed": 1} and "500" in why(report) and only(engine).name == "a"
    assert [counts(take(engine, path)) for _ in range(2)] == [{"updated": 1}, {"unchanged": 1}]
    assert prose(1) in only(engine).props["text"] and len(web.requests) == 2
    assert related(engine, only(engine, "KnowledgePack"), "CONTAINS") == ["Fetched"]


def test_a_folder_of_papers_with_or_without_a_pack_file(engine, tmp_path):
    folder = write_files(tmp_path / "papers", {"a.pdf": pdf(["Words."]), "more/b.md": "# B"})
    take(engine, folder, kind="pack")
    assert related(engine, only(engine, "KnowledgePack"), "CONTAINS") == ["An invented report", "B"]
    (folder / "a.pdf").unlink()
    take(engine, folder, kind="pack")
    assert list(articles(engine)) == ["B"]
    report = take(engine, write_files(tmp_path / "bundle", {"pack.yml": YAML, "c.md": "# C"}))
    assert counts(report) == {"added": 4} and "knowledge pack" in report["notes"][0]
    take(engine, "bundle/pack.yml")
    assert related(engine, engine.store.node("pack:invented"), "CONTAINS") == ["C", "Leases", "Outbox", "Tool"]


def test_a_broken_pack_file_does_not_sink_the_papers_beside_it(engine, tmp_path):
    write_files(tmp_path / "papers", {"pack.yaml": "name: p\nnodes: [", "a.md": "# A"})
    assert counts(take(engine, "papers")) == {"added": 1, "failed": 1}


def test_a_pack_cannot_pass_for_graftworks_own_records(engine, tmp_path):
    node = {"id": "a", "type": "evolution_candidate", "content": "x", "evolution_potential": 1, "source": "elsewhere"}
    path = write_pack(tmp_path, [node], [{"source": "a", "target": "idea:1", "type": "HAS_PLAN"}])
    assert "only Graftwork itself" in why(take(engine, path))
    stored = only(engine, "PackEvolutionCandidate").props
    assert (stored["source"], stored["pack_source"], "evolution_potential" in stored) == (str(path), "elsewhere", False)


def test_check_names_each_fault_and_stores_nothing(engine, cli, tmp_path):
    nodes = [{"id": "a", "type": "article"}, {"id": "a", "type": "article"}, {"type": "article"}]
    path = write_pack(tmp_path, nodes, [{"source": "a", "target": "b", "type": "CITES"}])
    errors = cli.json("pack", "check", path, status=1)["errors"]
    assert [(error["item"].rpartition(", ")[2], error["reason"]) for error in errors] == [
        ("node 2", "an earlier node has the same id, a"),
        ("node 3", "it has no id"),
        ("edge 1", "the pack has no node b"),
    ]
    assert not engine.has_store
    write_files(tmp_path, {"broken.yaml": "name: p\nnodes:\n  - id: a: b\n"})
    assert "line 3" in why(execute(engine, "pack", {"action": "check", "target": "broken.yaml"}))


def test_bundled_packs_are_listed_sound_and_ingested_by_name(engine):
    packs = execute(engine, "pack", {})["packs"]
    assert packs and not any(pack["ingested"] for pack in packs)
    for pack in packs:
        assert execute(engine, "pack", {"action": "check", "target": pack["target"]})["errors"] == []
    assert take(engine, packs[0]["target"])["added"] == packs[0]["items"] == engine.store.count(where("Article"))
    assert execute(engine, "pack", {})["packs"][0]["ingested"]
