import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pytest

from graftwork import graph
from graftwork.cli import run
from graftwork.core.settings import Settings
from graftwork.errors import UsageError
from tests.conftest import embedded_only, write_files, write_lines

HEAVY = {
    "numpy",
    "onnxruntime",
    "tokenizers",
    "httpx",
    "trafilatura",
    "celery",
    "neo4j",
    "mcp",
    "rich",
    "kglite",
    "yaml",
}
INTEREST = "retrying failed jobs in a task queue with exponential backoff"
PROJECT = {
    "README.md": "# Tasks\n\nA task queue that runs background jobs and retries the ones that fail.",
    "pipeline.py": "raise SystemExit('the project was imported')\n",
    "orjson.py": "raise SystemExit('the project was imported')\n",
    "workers/__init__.py": "raise SystemExit('the project was imported')\n",
    "workers/retry.py": 'def retry_job(job, delay):\n    """Retry a failed job after a backoff delay."""\n',
    "tests/test_retry.py": "from workers.retry import retry_job\n\ndef test_retry():\n    retry_job(1, 2)\n",
}
NOTE = (
    "Add random jitter to the exponential backoff delay when a task queue retries a failed job. "
    "Without jitter, jobs that failed together retry together and overload the service again."
)


@embedded_only
def test_the_main_job_in_a_project_with_clashing_names(cli, tmp_path, monkeypatch):
    notes = write_lines("notes.jsonl", [{"title": "Jitter", "text": NOTE}, {"text": "Lovely weather at the beach!"}])
    monkeypatch.chdir(write_files(tmp_path / "project", PROJECT))
    cli("init", ".", "--interest", INTEREST)
    cli("ingest", notes)
    cli("evolve")
    [idea] = cli.json("ideas")["ideas"]
    assert idea["plan"]["evidence"][0]["quote"] in NOTE
    assert idea["plan"]["targets"][0]["path"] == "workers/retry.py"
    assert "test_retry" in cli("show", idea["id"][:9]).stdout
    cli("dismiss", idea["id"])
    write_lines(notes, [{"title": "Jitter", "text": NOTE}])
    cli("enqueue", ".", notes)
    cli("worker", "--drain", "--fetchers", 0, "--processes", 1)
    cli("evolve")
    assert cli.json("ideas")["ideas"] == []
    assert max(map(len, cli("status").stdout.splitlines()[1:])) <= 80


@embedded_only
def test_quick_commands_import_nothing_heavy(cli, engine, tmp_path):
    engine.call("init", path=str(write_files(tmp_path / "project", PROJECT)))
    notes = write_lines("notes.jsonl", [{"text": NOTE}])
    engine.call("ingest", targets=[notes])
    engine.call("evolve")
    for command in ["--help"], ["status"], ["ideas"], ["impact", "retry_job"], ["jobs"], ["ingest", notes]:
        log = cli(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert not HEAVY & set(re.findall(r"\| +(\w+)$", log, re.MULTILINE)), command


@embedded_only
def test_tool_answers_each_line_and_goes_on_after_a_bad_one(cli):
    answers = cli("tool", "classify", "-", stdin='{"text": "a"}\n{oops\n{"txt": 1}\n{"text": "b"}\n', status=2).stdout
    assert ["error" in json.loads(line) for line in answers.splitlines()] == [False, True, True, False]
    assert "the tools are" in cli("tool", "nonesuch", "{}", status=2).stderr


def test_the_nearest_store_is_found(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / ".graftwork").mkdir()
    monkeypatch.chdir(tmp_path / "a/b")
    assert graph.find("") == str(tmp_path / ".graftwork")
    with pytest.raises(UsageError, match="NEO4J_PASSWORD"):
        graph.find("neo4j://user:secret@127.0.0.1")


@dataclass(frozen=True)
class Sample:
    SECTION: ClassVar[str] = "sample"
    one: int = 0
    two: bool = False
    three: tuple[str, ...] = ()
    seconds: float = 1


def test_settings_come_from_flags_then_variables_then_the_file(tmp_path, monkeypatch):
    config = write_files(
        tmp_path / "config/graftwork", {"config.toml": "[sample]\none = 1\ntwo = false\nthree = ['a']"}
    )
    monkeypatch.setenv("GRAFTWORK_SAMPLE_ONE", "2")
    monkeypatch.setenv("GRAFTWORK_SAMPLE_TWO", "yes")
    assert Settings({"sample_one": 3}).read(Sample) == Sample(3, True, ("a",))
    (config / "config.toml").write_text("[sample]\nfour = 4")
    with pytest.raises(UsageError, match="unknown setting four"):
        Settings().read(Sample)


def test_a_setting_is_never_bent_into_another_value():
    assert Settings({"sample_seconds": 0.5, "sample_three": "/a, "}).read(Sample) == Sample(three=("/a",), seconds=0.5)
    for wrong in {"sample_one": 2.7}, {"sample_one": True}, {"sample_seconds": "nan"}, {"sample_seconds": -1}:
        with pytest.raises(UsageError, match="the setting sample_"):
            Settings(wrong).read(Sample)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("status", 0),
        ("jobs", 0),
        ("watch run", 0),
        ("query RETURN(1)", 0),
        ("tool listAvailableGraphs", 0),
        ("accept x", 1),
        ("jobs cancel x", 1),
        ("watch remove x", 1),
        ("import /dev/null", 1),
        ("ingest caf\udce9", 1),
        ("enqueue caf\udce9", 1),
        ("jobs cancel caf\udce9", 2),
        ("watch add . --every never", 2),
        ("export backup.jsonl", 2),
        ("reindex", 2),
        ("jobs --limit many", 2),
    ],
)
def test_a_command_that_stores_nothing_leaves_nothing_and_answers_in_json(command, status, capfd):
    assert run([*command.split(), "--json"]) == status
    assert isinstance(json.loads(capfd.readouterr().out), dict)
    assert os.listdir() == []


def test_init_does_not_replace_another_project_unasked(engine, tmp_path):
    first, second = (write_files(tmp_path / name, {f"{name}.py": "x = 1\n"}) for name in ("first", "second"))
    engine.init(str(first), embed=False)
    with pytest.raises(UsageError, match="--replace"):
        engine.init(str(second), embed=False)
    assert engine.init(str(first.rename(Path("moved"))), embed=False)["unchanged"] == 1
    engine.init(str(second), embed=False, replace=True)
    assert engine.graph_query("MATCH (f:File) RETURN f.path AS path")["rows"] == [{"path": "second.py"}]


@embedded_only
def test_an_empty_inbox_or_evolve_makes_no_store(engine, tmp_path):
    assert engine.inbox()["items"] == engine.evolve()["analyzed"] == []
    assert not (tmp_path / "store").exists()


@embedded_only
def test_a_short_document_is_quoted_without_its_heading(engine, tmp_path):
    engine.init(str(write_files(tmp_path / "project", PROJECT)), [INTEREST])
    engine.ingest([str(write_files(tmp_path, {"jitter.md": f"# Jitter\n\n{NOTE}"}) / "jitter.md")])
    engine.evolve()
    assert engine.ideas()["ideas"][0]["plan"]["evidence"][0]["quote"] == NOTE


def test_an_option_may_stand_between_arguments(capsys):
    notes = write_files(Path("notes"), {"a.md": "Some words."})
    assert run(["watch", "add", "--every", "1d", str(notes), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["watches"][0]["every"] == "1d"
    assert run(["watch", "add", "--evry", "1d", str(notes)]) == 2
