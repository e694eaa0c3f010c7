import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from graftwork import cli as command_line
from graftwork.errors import UsageError
from graftwork.evolution.attempts import records
from graftwork.graph.model import where
from graftwork.graph.transfer import export_rows
from tests.conftest import embedded_only, write_files
from tests.engines import open_engine
from tests.evolution.attempts.conftest import BREAK, CHECK, IMPROVE, PYTEST


def attempts(project):
    return records.of_ideas(project.engine.store, [project.idea])


def test_an_accepted_idea_becomes_a_tested_branch_and_nothing_else_changes(project, tmp_path):
    write_files(project.root, {"README.md": "staged", "notes.txt": "untracked"})
    project.git("add", "README.md")
    before = project.state()
    done = project.implement(f"cat > {tmp_path}/brief; echo working; {IMPROVE}; echo x > new.txt", CHECK)

    assert (done["status"], done["files"], done["failed"]) == ("ready", ["new.txt", "shop/retry.py"], False)
    assert (done["tests"]["before"], done["tests"]["after"]) == ("passed", "passed")
    assert project.state() == before and "uncommitted" in done["notes"][0]
    assert project.git("rev-parse", done["branch"], f"{done['branch']}^", "HEAD").split() == [
        done["commit"],
        done["base"],
        done["base"],
    ]
    trailers = project.git("log", "-1", "--format=%an%n%(trailers)", done["commit"]).splitlines()
    assert trailers == ["Tester", "Source: https://notes.example/jitter, 2026-03-02", f"Graftwork: {project.idea}"]
    assert "full jitter" in (tmp_path / "brief").read_text() and "working" in done["log"]
    assert attempts(project) == [done]

    again = project.implement(IMPROVE)
    assert (again["status"], again["tests"], again["branch"]) == ("untested", None, f"{done['branch']}-2")


def test_an_attempt_goes_when_its_item_is_forgotten(project):
    project.implement(f"cat; {IMPROVE}")
    project.call("forget", target="article:jitter")
    assert project.engine.store.count(where("Attempt")) == 0
    assert "fail together" not in json.dumps(list(export_rows(project.engine.store)))


@embedded_only
class TestOutcomes:
    def test_a_new_failure_gets_one_more_try_with_the_output(self, project):
        test = "if grep -q broken shop/retry.py; then echo it is broken; touch report.xml; exit 1; fi"
        mends = f"if grep -q '^it is broken'; then git checkout -q shop; {IMPROVE}; else {BREAK}; fi"
        done = project.implement(mends, test)
        assert (done["status"], done["tries"], done["files"]) == ("ready", 2, ["shop/retry.py"])

        done = project.implement(BREAK, test)
        assert (done["status"], done["tries"], done["failed"]) == ("tests_failed", 2, True)
        assert done["branch"] in project.branches()

    def test_a_second_try_that_fails_leaves_the_first(self, project):
        done = project.implement(f"grep -q broken shop/retry.py && rm README.md && exit 3; {BREAK}", CHECK)
        assert (done["status"], done["files"]) == ("tests_failed", ["shop/retry.py"])

    def test_an_old_failure_is_not_blamed_on_the_change(self, project):
        project.commit({"tests/test_old.py": "def test_old():\n    assert False\n"})
        done = project.implement(IMPROVE, PYTEST)
        assert (done["status"], done["tries"]) == ("ready", 1)
        assert done["tests"]["old_failures"] == ["tests/test_old.py::test_old"]

        done = project.implement("sed -i.old s/0.5/0.7/ shop/retry.py", PYTEST)
        assert (done["status"], done["tests"]["new_failures"]) == ("tests_failed", ["tests/test_retry.py::test_delay"])

    def test_nothing_is_kept_of_an_agent_that_fails_or_does_nothing(self, project):
        assert project.implement("echo it is there already", "touch junk.txt")["status"] == "no_change"
        assert project.implement("mkdir __pycache__; touch __pycache__/a .aider.chat.md")["status"] == "no_change"
        assert project.implement("no-such-agent")["status"] == "agent_failed"
        done = project.implement(f"{IMPROVE}; exit 3")
        assert (done["status"], done["branch"], done["commit"]) == ("agent_failed", None, None)
        assert "+# jitter" in done["log"] and project.branches() == ["main"]

    def test_the_agents_own_commits_become_one(self, project):
        done = project.implement(f"{IMPROVE}; git commit -qam one; git mv README.md 'léeme ya.md'; git commit -qm two")
        assert done["files"] == ["README.md", "léeme ya.md", "shop/retry.py"]
        assert project.git("rev-list", f"main..{done['branch']}") == done["commit"]

    def test_the_tests_see_the_change_and_the_users_own_tools(self, project, monkeypatch):
        project.commit({"src/priced/__init__.py": "PRICE = 1\n"})
        runner = f"#!/bin/sh\n{sys.executable} -P -c 'import priced; exit(priced.PRICE - 1)'\n"
        write_files(project.root, {".venv/bin/check": runner, "node_modules/left-pad/index.js": ""})
        (project.root / ".venv/bin/check").chmod(0o755)
        done = project.implement("echo PRICE = 2 > src/priced/__init__.py", ".venv/bin/check")
        assert (done["status"], done["tests"]["before"]) == ("tests_failed", "passed")
        assert project.implement(IMPROVE, "test -f ../node_modules/left-pad/index.js")["status"] == "ready"
        assert (project.root / "node_modules/left-pad/index.js").exists()

    def test_a_project_below_the_top_of_its_repository(self, project, tmp_path):
        project.call("init", path=str(project.root / "shop"), replace=True)
        assert project.implement("echo '# jitter' >> retry.py", "test -f retry.py")["files"] == ["shop/retry.py"]

    def test_what_cannot_work_is_refused_before_the_agent_runs(self, project, monkeypatch):
        with pytest.raises(UsageError, match="name your coding agent"):
            project.implement("")
        with pytest.raises(UsageError, match="not a length of time"):
            project.implement(IMPROVE, timeout="soon")
        (project.root / ".git").rename(project.root / "away")
        with pytest.raises(UsageError, match="needs a git repository"):
            project.implement(IMPROVE)
        project.review("jitter", "undo")
        with pytest.raises(UsageError, match="only an accepted idea"):
            project.implement(IMPROVE)
        assert attempts(project) == []

    def test_the_command_streams_and_gives_its_exit_status(self, project, capfd):
        common = ["implement", project.idea, "--store", project.engine.location, "--json", "--test", CHECK]
        for agent, status in (IMPROVE, 0), (BREAK, 1), ("true", 1):
            assert command_line.run([*common, "--agent", f"printf 'thinking\\033[2J\\a'; {agent}"]) == status
            out, err = capfd.readouterr()
            assert {"status", "branch", "commit", "files", "tests", "log"} <= json.loads(out).keys()
            assert "\nthinking\n" in err


def is_running(pid_file):
    try:
        os.kill(int(pid_file.read_text()), 0)
    except ProcessLookupError:
        return False
    return True


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@embedded_only
class TestStopping:
    @pytest.fixture
    def daemon(self, tmp_path):
        """An agent that starts a process in a session of its own, and that process's id."""
        pid = tmp_path / "pid"
        sleeper = f"echo $$ > {pid}.new; mv {pid}.new {pid}; exec sleep 300"
        return f"setsid sh -c '{sleeper}' & until [ -f {pid} ]; do sleep 0.05; done", pid

    def test_nothing_outlives_the_agent_or_its_time(self, project, daemon):
        start, pid = daemon
        assert project.implement(f"{start}; {IMPROVE}")["status"] == "untested"
        assert not is_running(pid)
        pid.unlink()
        done = project.implement(f"{start}; sleep 300", timeout="1s")
        assert done["status"] == "agent_failed" and "time limit" in done["reason"]
        assert not is_running(pid)

    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
    def test_nothing_outlives_graftwork(self, project, cli, daemon, number):
        start, pid = daemon
        before = project.state()
        # A test run that was started in the background ignores Ctrl-C, and its children would too.
        options = {"stderr": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        with cli.start("implement", project.idea, "--agent", f"{start}; sleep 300", **options) as process:
            wait_until(pid.exists)
            assert [attempt["status"] for attempt in attempts(project)] == ["running"]
            process.send_signal(number)
            process.communicate()
        wait_until(lambda: not is_running(pid))
        assert [attempt["status"] for attempt in attempts(project)] == ["interrupted"]
        if number == signal.SIGKILL:
            project.implement("true")
        assert project.state() == before and project.branches() == ["main"]


@embedded_only
class TestPullRequest:
    @pytest.fixture
    def remote(self, project, tmp_path):
        project.git("init", "--bare", str(tmp_path / "remote.git"))
        project.git("remote", "add", "origin", str(tmp_path / "remote.git"))
        project.git("push", "origin", "main")
        return lambda: project.git("ls-remote", "--heads", "origin")

    def test_only_pr_pushes_and_opens_a_draft(self, project, remote, programs, tmp_path):
        programs("gh", f"printf '%s\\0' \"$@\" > {tmp_path}/asked; echo https://forge.example/pull/7")
        before = remote()
        project.implement(f"{IMPROVE}; git commit -qam wip; git push origin HEAD; true")
        assert project.implement(BREAK, CHECK, pr=True)["pr"] is None
        assert remote() == before and not (tmp_path / "asked").exists()

        done = project.implement(IMPROVE, CHECK, pr=True)
        assert done["pr"] == "https://forge.example/pull/7" and done["commit"] in remote()
        asked = (tmp_path / "asked").read_text().split("\0")
        assert asked[:5] == ["pr", "create", "--draft", "--head", done["branch"]] and asked[-3:-1] == ["--base", "main"]
        body = asked[asked.index("--body") + 1]
        for part in "full jitter", "<https://notes.example/jitter>", "shop/retry.py | 1 +", "passed after it":
            assert part in body
        assert body.endswith(f"Graftwork: {project.idea}\n")

    def test_a_failure_to_open_it_is_reported_and_loses_nothing(self, project, remote, programs):
        programs("gh", "echo not logged in >&2; exit 4")
        done = project.implement(IMPROVE, CHECK, pr=True)
        assert (done["status"], done["failed"]) == ("ready", True) and "not logged in" in done["notes"][0]
        assert done["branch"] in project.branches()


@embedded_only
def test_the_workflow_implements_each_accepted_idea_once_up_to_a_limit(project, tmp_path):
    project.accept("fusion")
    project.accept("admission")
    config = f'[implement]\nagent = "{IMPROVE}"\nlimit = 2\n[implement.tests]\n"{project.root}" = "{CHECK}"\n'
    write_files(Path("config/graftwork"), {"config.toml": config})
    with open_engine(project.engine.location) as engine:
        runs = [engine.workflow("run", "implement_accepted") for _ in range(3)]
    results = [run["steps"][1]["result"] for run in runs]
    assert [[attempt["status"] for attempt in result] for result in results] == [["ready", "ready"], ["ready"], []]
    assert {run["status"] for run in runs} == {"done"} and len(project.branches()) == 4


@embedded_only
def test_a_failed_attempt_fails_the_workflow_and_is_tried_once_more(project):
    with open_engine(project.engine.location, implement_agent="exit 1") as engine:
        runs = [engine.workflow("run", "implement_accepted") for _ in range(3)]
    assert [run["status"] for run in runs] == ["failed", "failed", "done"] and "agent_failed" in runs[0]["error"]
