import subprocess

import pytest

from graftwork.cli import run
from graftwork.errors import SourceError, UsageError
from graftwork.tools import execute
from tests.conftest import embedded_only, write_files
from tests.evolution.shop import FILES

README = """# Courier

Courier is the friendliest way to talk to servers.

## Features

- **Circuit breaker**: stops sending HTTP requests to a failing server until it recovers.
- **Response cache**: keeps responses in memory, with least recently used eviction.

## Installation

Run the installer, and then restart your shell.
"""
RIVAL = {
    "README.md": README,
    "LICENSE": "GNU GENERAL PUBLIC LICENSE\n  Version 3, 29 June 2007\n",
    "go.mod": "module courier\n",
    "CHANGELOG.md": "# Changelog\n\n## 1.1.0\n\n### Fixed\n\n- Fix a typo in a message\n\n### Added\n\n"
    "- Add `CircuitBreaker`, which stops sending requests to a failing server\n",
    "docs/breaker.md": "# Circuit breaker\n\nThe circuit breaker stops sending HTTP requests to a failing server.\n",
    "docs/hedging.md": "---\ntitle: Hedged requests\n---\n\nA hedged request is a second HTTP request that is sent "
    "while a slow one is still waiting. Hedged requests cut the delay of a retry.\n",
    "docs/tutorial.md": "# Your first download\n\nThis provides a way to download a page over QUIC.\n",
    "circuit_breaker.go": 'package courier\n\nimport "time"\n\n'
    "// CircuitBreaker stops sending HTTP requests to a failing server for a while.\n"
    "type CircuitBreaker struct {\n\tfailures int\n\topenedAt time.Time\n}\n\n"
    "// tally counts one more failure of a request to the server.\nfunc tally(b *CircuitBreaker) { b.failures++ }\n",
}


def commit(folder):
    who = ["-c", "user.name=Invented", "-c", "user.email=invented@example.test", "-c", "commit.gpgsign=false"]
    for command in ["init", "-q"], ["add", "-A"], [*who, "commit", "-qm", "Change"]:
        subprocess.run(["git", *command], cwd=folder, check=True)
    return subprocess.run(["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def rival(engine, tmp_path):
    execute(engine, "init", {"path": str(write_files(tmp_path / "shop", FILES))})
    return write_files(tmp_path / "courier", RIVAL)


def compare(engine, target):
    return execute(engine, "compare", {"target": str(target)})


def named(features, word):
    (found,) = [feature for feature in features if word in feature["name"].lower()]
    return found


def test_a_feature_told_in_four_places_is_one_idea_with_four_sources(engine, rival):
    head = commit(rival)
    found = compare(engine, rival.as_uri())
    assert len(found["ideas"]) == 2 and named(found["ideas"], "hedged")
    breaker = named(found["ideas"], "breaker")
    places = {source["path"]: source["line"] for source in breaker["sources"]}
    assert places == {"README.md": 7, "docs/breaker.md": 3, "CHANGELOG.md": 11, "circuit_breaker.go": 6}
    assert {source["commit"] for source in breaker["sources"]} == {head} == {found["commit"]}
    assert breaker["where"]["path"] in ("shop/retry.py", "shop/client.py")
    assert named(found["shared"], "cache")["evidence"]["path"] == "shop/memcache.py"
    assert found["licence"]["name"] == "GPL-3.0" and "forbids" in found["licence"]["warning"]
    assert "tutorials" in found["left_out"][0]
    execute(engine, "evolve", {})
    shown = execute(engine, "show", {"id": breaker["id"]})
    assert shown["support"] == 3 and shown["plan"]["evidence"][0]["place"] == f"docs/breaker.md:3 at {head[:7]}"


@embedded_only
def test_their_code_stays_out_of_the_project_and_forget_removes_all(engine, rival):
    before = engine.store.tally()
    compare(engine, rival)
    assert all(engine.store.tally()[label] == before[label] for label in ("File", "Class", "Function"))
    execute(engine, "forget", {"target": str(rival)})
    assert engine.store.tally() == before


@embedded_only
def test_the_products_own_name_is_no_gap_whatever_its_folder_is_called(engine, rival):
    page = "# Retries\n\nFailed HTTP requests are retried by Courier with exponential backoff.\n"
    found = compare(engine, write_files(rival, {"docs/retries.md": page}).rename(rival.with_name("checkout")))
    assert named(found["shared"], "retries")["evidence"]["path"] == "shop/retry.py"


@embedded_only
def test_a_decision_holds_in_the_next_comparison(engine, rival):
    found = compare(engine, rival)
    execute(engine, "review", {"id": named(found["ideas"], "breaker")["id"], "decision": "dismiss"})
    again = compare(engine, rival)
    assert [idea["id"] for idea in again["ideas"]] == [named(found["ideas"], "hedged")["id"]]
    assert again["report"]["unchanged"] == 5


@embedded_only
def test_the_command_prints_a_table_in_which_their_text_is_inert(engine, rival, capsys):
    (rival / "docs/hedging.md").write_text(RIVAL["docs/hedging.md"].replace("a second", "a | @someone second"))
    assert run(["compare", str(rival), "--format", "markdown", "--store", engine.location]) == 0
    printed = capsys.readouterr().out
    assert "\\| `@someone`" in printed and "`docs/hedging.md:5`" in printed and str(rival) not in printed
    assert run(["compare", str(rival), "--store", engine.location]) == 0
    assert "theirs: docs/hedging.md:5" in capsys.readouterr().out


@embedded_only
def test_what_cannot_be_compared_is_refused(engine, rival, tmp_path):
    with pytest.raises(UsageError, match="project itself"):
        compare(engine, tmp_path / "shop")
    with pytest.raises(UsageError, match="one repository"):
        compare(engine, "github:http client")
    with pytest.raises(SourceError, match="no such file"):
        compare(engine, tmp_path / "missing")
    with pytest.raises(SourceError, match="no README and no code"):
        compare(engine, write_files(tmp_path / "empty", {"data.bin": "1"}))
