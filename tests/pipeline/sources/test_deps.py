"""The target `deps`, and files of advisories."""

import json
import os
import re
import shutil
import time

import pytest
import yaml

from graftwork.code.dependencies import indexes, installed
from graftwork.graph.model import where
from graftwork.pipeline.sources.deps import changelog
from graftwork.pipeline.sources.deps.wanted import Wanted
from tests.conftest import embedded_only, write_files
from tests.pipeline.sources.dependency_services import Services, advisory, release
from tests.web_server import Reply


@pytest.fixture
def services(monkeypatch, tmp_path):
    """The stand-ins, on a machine whose package managers have no settings."""
    for name in list(os.environ):
        if re.match(r"(?i)pip_|uv_|pdm_|npm_|yarn_|go|appdata", name):
            monkeypatch.delenv(name)
    monkeypatch.setattr(indexes.Path, "home", lambda: tmp_path / "home")
    monkeypatch.setattr(indexes, "SYSTEM_FOLDERS", ())
    monkeypatch.setenv("GRAFTWORK_WEB_PAUSE", "0")
    for module in "advisories", "packages":
        monkeypatch.setattr(f"graftwork.pipeline.sources.deps.{module}.PAUSE", 0)
    with Services() as started:
        for name, address in started.variables.items():
            monkeypatch.setenv(name, address)
        yield started


@pytest.fixture
def app(engine, tmp_path, services):
    def make(files):
        root = write_files(tmp_path / "app", files)
        engine.init(str(root), embed=False)
        return root

    return make


def take(engine, **options):
    return engine.ingest(["deps"], embed=False, **options)


def articles(engine):
    return {node.name.partition(":")[0]: node.props for node in engine.store.select(where("Article"))}


def said(report):
    return "\n".join([*report["notes"], *(error["reason"] for error in report["errors"])])


def an_hour_passes(monkeypatch, services, now=time.time):
    monkeypatch.setattr(time, "time", lambda: now() + 3601)
    services.requests_left = 60


def test_advisories_and_the_releases_after_ours(engine, app, services):
    app({"requirements.txt": "left==1.1\nright>=2.0\ncurrent==3.0\nlost==1\nbare==1\nsilent==1"})
    services.page = 1
    services.advisories += [advisory(f"TEST-{fixed}", "left", fixed) for fixed in ("1.1", "1.2", "2.0")]
    services.advisories += [advisory("TEST-OLD", "right", "2.0"), advisory("TEST-NEW", "right", "2.1")]
    services.packages |= {
        "left": (["1.0", "1.1", "1.2", "2.0rc1", "2.0", "3.0a1"], "team/left"),
        "right": (["1.0", "2.0", "2.1"], "team/right"),
        "current": (["3.0"], "team/current"),
        "bare": (["1", "2"], ""),
        "silent": (["1", "2"], "team/silent"),
    }
    services.releases["team/left"] = [release("v2.0", "See the changelog."), *map(release, ["v2.0rc1", "v1.2", "v1.1"])]
    services.files["team/left"] = {"CHANGES.rst": "2.0\n---\n\n- Removed ``shift``.\n\n1.2\n---\n\n- Another text."}
    services.files["team/right"] = {"docs/releases/2.1.txt": "Deprecated the old way.", "docs/releases/2.0.txt": "Old"}

    report = take(engine)
    found = articles(engine)
    assert set(found) == {"TEST-1.2", "TEST-2.0", "TEST-NEW", "left 1.2", "left 2.0", "right 2.1"}
    assert re.fullmatch(r"# left 2\.0\n\n- Removed `+shift`+\.", found["left 2.0"]["text"])
    assert "release v1.2" in found["left 1.2"]["text"]
    assert [found["left 1.2"][key] for key in ("ecosystem", "package", "version")] == ["pypi", "left", "1.2"]
    assert found["TEST-2.0"]["advisory"]["affected"][0]["package"]["name"] == "left"
    assert set(re.findall(r"found no release notes of (\w+)", said(report))) == {"lost", "bare", "silent"}
    assert "team/current" not in services.heard()

    again = take(engine)
    assert (again["added"], again["unchanged"], again["failed"]) == (0, 6, 0)
    assert sorted(again["notes"]) == sorted(report["notes"])
    assert not re.search("/repos/|/HEAD/|/v1/query{", services.heard())

    engine.forget("deps")
    assert not articles(engine) and take(engine)["added"] == 6


def test_a_withdrawn_advisory_is_fetched_once_more(engine, app, services):
    app({"requirements.txt": "left==1.1"})
    services.advisories.append(advisory("TEST-1", "left", "2"))
    take(engine)
    services.advisories[0]["withdrawn"] = "2024-02-01T00:00:00Z"
    engine.watch("add", "deps")
    assert engine.watch("run")["jobs"][0]["report"]["updated"] == 1
    assert "has been withdrawn" in articles(engine)["TEST-1"]["text"]


def test_private_names_are_never_sent(engine, app, services, tmp_path, monkeypatch):
    monkeypatch.setenv("GOPRIVATE", "*.corp.test,forge.test/secret")
    monkeypatch.setenv("GRAFTWORK_DEPS_PRIVATE", "secret-by-*")
    write_files(tmp_path / "home", {".npmrc": "@secret-user:registry=https://npm.corp.test/\n_authToken=hunter2"})
    asked = [
        "open-js",
        "@open/js",
        "@secret-user/a",
        "@secret-project/a",
        "@secret-yarn/a",
        "@secret-own/a",
        "@secret-bun/a",
    ]
    asked = dict.fromkeys(asked, "1.0.0") | {"secret-file": "file:../x", "secret-git": "team/secret", "secret-w": "*"}
    app(
        {
            "package.json": json.dumps({"name": "@secret-own/app", "dependencies": asked}),
            "w/package.json": '{"name": "secret-w"}',
            ".npmrc": "@secret-project:registry=${REGISTRY}",
            ".yarnrc.yml": "npmScopes:\n  secret-yarn:\n    npmRegistryServer: https://npm.corp.test",
            "go.mod": "require (\nopen.test/go v1.0.0\ngit.corp.test/secret v1.0.0\nforge.test/secret/a v1.0.0\n)",
            "a/requirements.txt": "open-py==1\nsecret-by-setting==1\nsecret-url @ https://corp.test/a.whl\nsecret-both",
            "b/requirements.txt": "--extra-index-url https://corp.test/simple\nsecret-indexed==1\nsecret-both",
            "c/pyproject.toml": '[project]\ndependencies = ["secret-unsure"]',
            "c/uv.lock": "<<<<<<< ours\n",
            "Cargo.toml": '[dependencies]\nopen-rs = "1"\nsecret-rs = {version = "1", registry = "corp"}',
            "d/pyproject.toml": '[tool.uv.sources]\nsecret-shared = {index = "corp"}',
            "d/member/pyproject.toml": '[project]\ndependencies = ["secret-shared"]',
            "bunfig.toml": '[install.scopes]\nsecret-bun = {url = "https://npm.corp.test"}',
            "build.gradle": "implementation 'org.corp:secret:1.0'",
            "settings.gradle": "repositories { maven { url = uri('https://repo.corp.test') } }",
            "Gemfile": "gem 'secret-gem'",
        }
    )
    preview = take(engine, dry_run=True)
    assert services.heard() == ""
    listed = " ".join(note for note in preview["notes"] if "would send" in note)
    assert said(preview).count("secret") == 19 and "secret" not in listed
    take(engine)
    heard = services.heard()
    assert "secret" not in heard
    for name in "open-js", "@open/js", "open.test/go", "open-py", "open-rs":
        assert name in heard and name in listed


def test_a_mirror_is_private_until_the_user_says_otherwise(engine, app, services, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://robot:hunter2@mirror.corp.test/simple")
    app({"requirements.txt": "left==1"})
    report = take(engine)
    assert "the index mirror.corp.test" in said(report) and "hunter2" not in said(report)
    assert services.heard() == ""
    monkeypatch.setenv("GRAFTWORK_DEPS_PUBLIC_INDEXES", "mirror.corp.test")
    take(engine)
    assert "left" in services.heard()


INDEX = "--extra-index-url https://corp.test/simple\n"
REPOSITORY = "repositories { maven { url = uri('https://corp.test') } }"


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "-r base.pip\nsecret==1", "base.pip": INDEX},
        {"requirements.txt": '--requirement "a b.txt"\nsecret==1', "a b.txt": "-c c.cfg", "c.cfg": f"{INDEX}-r c.cfg"},
        {"a/requirements.txt": "-r ../b/requirements.txt\nsecret==1", "b/requirements.txt": INDEX},
        {"requirements.txt": "-r https://corp.test/base.txt\nsecret==1"},
        {"build.gradle": "implementation 'org.corp:secret:1.0'", "gradle/repositories.gradle": REPOSITORY},
        {"build.gradle": "implementation 'org.corp:secret:1.0'", "buildSrc/src/main/kotlin/a.gradle.kts": REPOSITORY},
    ],
)
@embedded_only
def test_an_index_in_an_included_file_counts(engine, app, services, files):
    app(files)
    assert "the index corp.test" in said(take(engine))
    assert services.heard() == ""


@embedded_only
def test_an_included_index_of_one_part_leaves_the_others_public(engine, app, services):
    private = {"a/requirements.txt": INDEX, "a/requirements-dev.txt": "-r requirements.txt\nsecret==1"}
    app(private | {"b/requirements.txt": "-r base.txt\nopen-py==1", "b/base.txt": "--pre"})
    take(engine)
    heard = services.heard()
    assert "open-py" in heard and "secret" not in heard


def many(app, services, count):
    names = [f"p{number}" for number in range(count)]
    app({"requirements.txt": "".join(f"{name}==1.0\n" for name in names)})
    services.packages |= {name: (["1.0", "1.1"], f"team/{name}") for name in names}
    return names


def test_fifty_dependencies_fit_in_the_limit_for_no_token(engine, app, services):
    names = many(app, services, 50)
    services.releases |= {f"team/{name}": [release("v1.1")] for name in names[25:]}
    report = take(engine)
    assert (report["added"], report["failed"]) == (25, 0)
    assert len(services.api.requests) < 60


def test_it_stops_at_githubs_limit_and_goes_on_from_there(engine, app, services, monkeypatch):
    names = many(app, services, 5)
    services.releases |= {f"team/{name}": [release("v1.1")] for name in names}
    services.requests_left = 3
    report = take(engine)
    assert (report["added"], report["skipped"], len(services.api.requests)) == (3, 2, 3)
    an_hour_passes(monkeypatch, services)
    report = take(engine)
    assert (report["added"], report["unchanged"], report["failed"], len(services.api.requests)) == (2, 3, 0, 5)


@pytest.mark.parametrize("status", [403, 429])
def test_a_secondary_limit_with_no_header_is_waited_out(engine, app, services, monkeypatch, status):
    many(app, services, 6)
    services.files["team/p3"] = {"CHANGELOG.md": "## 1.1\n\n- A change."}
    services.api.routes["*"] = Reply({"message": "You have exceeded a secondary rate limit."}, status)
    report = take(engine)
    assert (report["added"], report["skipped"], len(services.api.requests)) == (1, 5, 1)
    an_hour_passes(monkeypatch, services)
    assert "limit is reached for 120 s" in said(engine.ingest(["github:queue"], embed=False))


@pytest.mark.parametrize("reply", [Reply({}), Reply(b""), Reply(status=503), Reply({}, delay=1)])
def test_a_failing_service_is_never_a_clean_bill_and_holds_up_no_other(engine, app, services, monkeypatch, reply):
    monkeypatch.setenv("GRAFTWORK_WEB_TIMEOUT", "0.5")
    monkeypatch.setattr("graftwork.pipeline.ingest.PATIENCE_SECONDS", 0)
    many(app, services, 1)
    services.releases["team/p0"] = [release("v1.1")]
    services.osv.routes["*"] = reply
    report = take(engine)
    assert (report["added"], [error["item"] for error in report["errors"]]) == (1, ["deps: advisories"])


def test_installed_metadata_stands_in_for_deps_dev(engine, app, services, monkeypatch):
    monkeypatch.setattr("graftwork.pipeline.ingest.PATIENCE_SECONDS", 0)
    metadata = ".venv/lib/python3.12/site-packages/left-1.0.dist-info/METADATA"
    files = {".venv/pyvenv.cfg": "", metadata: "Project-URL: Source, https://github.com/team/left\n"}
    files |= {"node_modules/right/package.json": '{"repository": "team/right"}'}
    app(files | {"requirements.txt": "left==1.0", "package.json": '{"dependencies": {"right": "1.0.0"}}'})
    services.releases["team/left"] = list(map(release, ["1.2b1", "1.1", "1.0"]))
    services.files["team/right"] = {"History.md": "1.0.1 / 2024-01-01\n====\n\n * Fixed.\n\n1.0.0\n====\n\n * First."}
    services.insights.routes["*"] = Reply(status=503)
    assert "deps.dev failed" in said(take(engine))
    assert set(articles(engine)) == {"left 1.1", "right 1.0.1"}


def test_packages_of_one_repository_share_its_pages_of_releases(engine, app, services, monkeypatch):
    monkeypatch.setattr("graftwork.pipeline.sources.github.PAGE", 2)
    monkeypatch.setenv("GRAFTWORK_DEPS_RELEASES", "2")
    app({"package.json": '{"dependencies": {"@kit/a": "1.0.0", "@kit/b": "^1.0.0"}}'})
    services.packages["@kit/a"] = ["1.0.0", "1.1.0", "2.0.0", "2.0.1"], "team/kit"
    services.packages["@kit/b"] = ["1.0.0", "1.1.0"], "team/kit"
    tags = ["@kit/a@2.0.1", "@kit/a@2.0.0", "@kit/c@1.1.0", "b-v1.1.0", "@kit/a@1.1.0", "@kit/a@1.0.0", "old-v0.1.0"]
    services.releases["team/kit"] = list(map(release, tags))
    assert "@kit/a has 3 newer releases; 2 are read" in said(take(engine))
    found = articles(engine)
    assert set(found) == {"@kit/a 2.0.0", "@kit/a 1.1.0", "@kit/b 1.1.0"}
    assert "b-v1.1.0" in found["@kit/b 1.1.0"]["text"] and len(services.api.requests) == 3


def test_a_watch_follows_the_manifests_even_on_a_worker_without_the_folder(engine, app, services):
    root = app({"package.json": '{"dependencies": {"left": "1.0.0"}}'})
    services.advisories += [advisory(f"TEST-{name}", name, "2.0.0", "npm") for name in ("left", "right")]
    assert engine.watch("add", "deps")["watches"][0]["every"] == "1d"
    engine.watch("run")
    assert set(articles(engine)) == {"TEST-left"}
    write_files(root, {"package.json": '{"dependencies": {"right": "1.0.0", "@unsure/a": "1.0.0"}}'})
    engine.watch("run", even_early=True)
    assert set(articles(engine)) == {"TEST-left", "TEST-right"}
    assert "right" in {dependency.name for dependency in installed(engine)}
    shutil.rmtree(root)
    services.heard()
    engine.watch("run", even_early=True)
    heard = services.heard()
    assert "right" in heard and "unsure" not in heard


def test_the_name_needs_a_project_and_leaves_a_folder_reachable(engine, services, tmp_path):
    write_files(tmp_path, {"deps/note.md": "# A note\n\nOn something."})
    assert "graftwork init" in said(take(engine))
    assert engine.ingest(["./deps"], embed=False)["added"] == 1


def test_files_of_advisories(engine, tmp_path):
    first, second, third = (advisory(f"TEST-{number}", "left", "1.10") for number in "123")
    files = {"a.json": json.dumps(first), "b.yaml": yaml.dump(second), "c.json": json.dumps({"vulns": [third, 7]})}
    folder = write_files(tmp_path / "osv", files | {"d.yaml": "id: TEST-4\naffected:\n- [", "e.yaml": "other: 1"})
    assert engine.ingest([str(folder / "b.yaml")], embed=False)["added"] == 1
    report = engine.ingest([str(folder)], embed=False)
    assert [report[count] for count in ("added", "unchanged", "failed", "skipped")] == [2, 1, 2, 1]
    assert articles(engine)["TEST-2"]["text"].endswith("- `left` (pypi): before 1.10. Fixed in 1.10.")


@pytest.mark.parametrize(
    "heading",
    [
        "## [{}] - 2024-01-01",
        "# [{}](https://forge.test/compare/v0.1.0...v0.2.0) (2024-01-01)",
        "Version {}\n-------------",
        ".. _release:\n\nLeft {} (2024-01-01)\n=====",
        "### 2024-01-01, Version v{}",
        "{}, 2024-01-01",
    ],
)
def test_a_changelog_is_cut_at_its_releases(heading):
    newer = "### Dropped Python 3.8\n\n```\n# 9.9.9\n```\n- 1.5 times as fast."
    text = f"# Changes\n\n{heading.format('1.10.0')}\n\n{newer}\n\n{heading.format('1.9.0rc1')}\n\n- Older."
    assert changelog.sections(text, Wanted("pypi", "left", "")) == {"1.10.0": newer, "1.9.0rc1": "- Older."}


def test_which_tags_are_a_packages_own():
    tags = ["v1.2.3", "rel_1_2_4", "kit-1.2.5", "kit-extra-1.2.6", "s3/v1.2.7", "nightly", "Kit@1.2.8-rc.1"]
    found = Wanted("npm", "kit", "", repository="team/kit").tagged(tags)
    assert [version for version, _ in found.values()] == ["1.2.3", "1.2.4", "1.2.5", "1.2.8-rc.1"]
    assert list(Wanted("go", "github.com/Team/kit/s3/v2", "", repository="team/kit").tagged(tags)) == ["s3/v1.2.7"]
