"""Reading an outside repository in depth: from a folder, by git, and from a stand-in for GitHub."""

from base64 import b64encode
from dataclasses import replace

import pytest

from graftwork.graph.model import where
from graftwork.pipeline import sources
from graftwork.pipeline.excerpts import excerpt_in
from graftwork.pipeline.ingest import ingest_found
from graftwork.pipeline.sources.repository import licences, modules, selection
from graftwork.pipeline.sources.repository.snapshot import File, version_of
from graftwork.tools import execute
from tests.conftest import write_files
from tests.evolution.test_comparing import RIVAL, commit
from tests.pipeline.sources.samples import counts, take

PAGE = "# Proxies\n\nRequests may go through a pool of proxies in turn.\n"


def excerpts(engine):
    found = [excerpt_in(node.props) for node in engine.store.select(where("Article"))]
    return {excerpt.path: excerpt for excerpt in found}


def poll(engine, target):
    ref = replace(sources.discover(engine, target), discovered=True, watch="watch:invented")
    return ingest_found(engine, [ref], embed=False)


def test_a_watch_reads_only_what_changed_and_prunes_what_is_gone(engine, tmp_path):
    folder = write_files(tmp_path / "courier", RIVAL)
    first = commit(folder)
    assert counts(poll(engine, folder.as_uri())) == {"added": 5}
    (folder / "docs/breaker.md").unlink()
    second = commit(write_files(folder, {"docs/proxies.md": PAGE}))
    assert counts(poll(engine, folder.as_uri())) == {"added": 1, "updated": 1, "unchanged": 3}
    cited = {path: excerpt.commit for path, excerpt in excerpts(engine).items()}
    unchanged = dict.fromkeys(["CHANGELOG.md", "circuit_breaker.go", "docs/hedging.md"], first)
    assert cited == unchanged | {"docs/proxies.md": second}


def test_a_watch_does_not_bring_back_a_forgotten_repository_by_its_new_files(engine, tmp_path):
    folder = write_files(tmp_path / "courier", RIVAL)
    poll(engine, str(folder))
    execute(engine, "forget", {"target": str(folder)})
    poll(engine, str(write_files(folder, {"docs/proxies.md": PAGE})))
    assert engine.store.tally() == {}


def test_a_file_that_is_not_committed_is_cited_at_no_commit(engine, tmp_path):
    folder = write_files(tmp_path / "courier", RIVAL)
    head = commit(folder)
    take(engine, write_files(folder, {"docs/breaker.md": PAGE}))
    assert excerpts(engine)["docs/breaker.md"].commit is None
    assert excerpts(engine)["docs/hedging.md"].commit == head


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_are_those_of_the_file_however_it_was_saved(engine, tmp_path, encoding):
    folder = write_files(tmp_path / "courier", {"go.mod": "", "README.md": "# Courier", "docs/a.md": ""})
    page = f"---\nid: a\n---\n\n```\ncode\n```\n\n{PAGE}"
    (folder / "docs/a.md").write_bytes(page.replace("\n", "\r\n").encode(encoding))
    take(engine, folder)
    (item,) = engine.store.select(where("Article"))
    text = item.props["text"]
    assert text == PAGE.strip() and excerpt_in(item.props).line_at(text, text.index("Requests")) == 11


@pytest.fixture
def github(web, monkeypatch):
    def serve(name, files, head):
        about = {"full_name": name, "default_branch": "main", "pushed_at": head, "license": {"spdx_id": "MIT"}}
        tree = [
            {"path": path, "type": "blob", "size": len(text), "sha": version_of(text.encode())}
            for path, text in files.items()
        ]
        base = f"/repos/{name}"
        web.routes[base] = about
        web.routes[f"{base}/readme"] = {"content": b64encode(files["README.md"].encode()).decode()}
        web.routes[f"{base}/git/trees/main"] = web.routes[f"{base}/git/trees/{head}"] = {"sha": head, "tree": tree}
        for path, text in files.items():
            web.routes[f"/raw/{name}/{head}/{path}"] = text
            web.routes[f"{base}/contents/{path}"] = {"content": b64encode(text.encode()).decode()}
        web.requests.clear()
        return about

    monkeypatch.setenv("GRAFTWORK_GITHUB_API", web.url())
    monkeypatch.setenv("GRAFTWORK_GITHUB_RAW", web.url("/raw"))
    return serve


def raw_files(web):
    return sorted(request.path.split("/", 5)[-1] for request in web.requests if request.path.startswith("/raw/"))


def test_github_is_asked_only_for_the_files_that_changed(engine, web, github):
    url = "https://github.com/invented/courier"
    github("invented/courier", RIVAL, "a" * 40)
    assert counts(poll(engine, url)) == {"added": 5}
    page = engine.store.node("repository:github.com/invented/courier::docs/hedging.md")
    assert page.props["url"] == f"{url}/blob/{'a' * 40}/docs/hedging.md"
    web.requests.clear()
    assert counts(poll(engine, url)) == {"unchanged": 5} and len(web.requests) == 1
    github("invented/courier", RIVAL | {"docs/proxies.md": PAGE}, "b" * 40)
    assert counts(poll(engine, url)) == {"added": 1, "updated": 1, "unchanged": 4}
    assert raw_files(web) == ["docs/proxies.md"]
    execute(engine, "forget", {"target": url})
    assert engine.store.tally() == {}


def test_a_private_repository_is_read_through_the_api_alone(engine, web, github):
    github("invented/courier", RIVAL, "a" * 40)["private"] = True
    assert counts(take(engine, "https://github.com/invented/courier")) == {"added": 5} and raw_files(web) == []


def test_what_a_search_finds_is_read_in_depth_only_if_its_readme_is_promising(engine, web, github):
    execute(
        engine, "interests", {"action": "add", "texts": ["HTTP clients: retries, circuit breakers and response caches"]}
    )
    pastry = {"README.md": "# Pastry\n\nRecipes for croissants with chilled butter.", "docs/dough.md": PAGE}
    hits = [github("invented/courier", RIVAL, "a" * 40), github("invented/pastry", pastry, "b" * 40)]
    web.routes["/search/repositories"] = {"total_count": 2, "items": hits}
    execute(engine, "ingest", {"targets": ["github:anything"]})
    assert raw_files(web) == ["CHANGELOG.md", "circuit_breaker.go", "docs/breaker.md", "docs/hedging.md"]


def test_reading_is_bounded_and_says_what_it_left_out():
    files = {f"docs/page{n}.md": File(100) for n in range(70)} | {f"src/m{n}.py": File(500_000) for n in range(20)}
    ignored = "docs/fr/page.md tests/test_a.py examples/a.py lib/other/LICENSE lib/other/a.py CONTRIBUTING.md"
    chosen = selection.select(files | dict.fromkeys(ignored.split(), File(900)) | {"docs/big.md": File(2_000_000)})
    assert len(chosen.roles) == 60 + 11 and chosen.roles.keys() <= files.keys()
    assert chosen.left_out == [
        "Not read: files of more than 1 MB (1).",
        "Not read: modules beyond 6 MB in all (9).",
        "Not read: pages of docs beyond the first 60 (10).",
    ]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", 'def shown():\n    """DOC"""\n    def inner():\n        """DOC"""\ndef _hidden():\n    """DOC"""\n'),
        ("a.go", "package a\n// DOC\nfunc Shown() {}\n// DOC\nfunc hidden() {}\n"),
        ("a.rs", "/// DOC\npub fn shown() {}\n/// DOC\npub(crate) fn hidden() {}\n"),
        ("a.js", "/** DOC */\nfunction shown() {}\n/** DOC\n * @private */\nfunction hidden() {}\n"),
        ("A.java", "/** DOC */\npublic class Shown {\n/** DOC */\nprivate void hidden() {}\n}\n"),
    ],
)
def test_only_the_public_names_of_a_module_are_read(path, source):
    doc = "Spreads the load over several servers."
    pieces = modules.of_module(path, source.replace("DOC", doc))
    assert [piece.text.lower() for piece in pieces] == ["## `shown`", doc.lower()]


@pytest.mark.parametrize(
    ("text", "ours", "name", "warns"),
    [
        ("Permission is hereby granted, free of charge, to any person", None, "MIT", False),
        ("GNU AFFERO GENERAL PUBLIC LICENSE Version 3", "MIT", "AGPL-3.0", True),
        ("GNU GENERAL PUBLIC LICENSE Version 3", "GPL-3.0", "GPL-3.0", False),
        ("GNU LESSER GENERAL PUBLIC LICENSE Version 3", "MIT", "LGPL-3.0", True),
        ("Apache License Version 2.0, subject to the Commons Clause", None, "Commons-Clause", True),
        ("All rights reserved.", None, None, True),
    ],
)
def test_a_licence_is_named_and_warned_of(text, ours, name, warns):
    assert licences.recognise(text) == name
    assert bool(licences.warning(name, True, ours)) == warns
