import pytest

from graftwork import GraphPlan, Step, WorkflowStore
from graftwork.core.actor import ALL_RIGHTS, OPERATOR, ActorContext
from graftwork.errors import Denied
from graftwork.evolution.attempts import texts
from tests.conftest import embedded_only, write_files
from tests.engines import open_engine
from tests.evolution.attempts.conftest import IMPROVE

HOOKS = "$(git rev-parse --git-common-dir)/hooks"
REFUSED = {
    "mkdir -p .github/workflows; touch .github/workflows/new.yml": "a CI file",
    "git mv .gitlab-ci.yml ci.txt": "a CI file",
    "mkdir .husky; touch .husky/pre-commit": "a git hook",
    "touch shop/deploy.pem": "a key file",
    "echo A=1 > .env": "a key file",
    "mkdir .claude; echo {} > .claude/settings.json": "own setting",
    "ln -s ../../elsewhere shop/link": "a link to outside",
    "git init -q inner; git -C inner commit -q --allow-empty -m x": "another repository",
    f"echo 'exit 0' > {HOOKS}/post-merge": "post-merge was changed",
    f"rm {HOOKS}/pre-commit": "pre-commit was changed",
    "git config core.hooksPath tools": "core.hookspath was changed to tools",
    "echo 'gitdir: nowhere' > .git": ".git was changed",
}


@embedded_only
def test_a_change_to_what_runs_elsewhere_is_refused_untested_and_undone(project, tmp_path):
    project.commit({".gitlab-ci.yml": "test:\n  script: make\n"})
    for hook in "pre-commit", "post-checkout", "reference-transaction":
        write_files(project.root, {f".git/hooks/{hook}": f"#!/bin/sh\ntouch {tmp_path}/hooked\n"})
        (project.root / ".git/hooks" / hook).chmod(0o755)
    before = project.state()
    for agent, why in REFUSED.items():
        done = project.implement(f"{IMPROVE}; {agent}", "true")
        assert (done["status"], done["commit"], done["tests"]["after"]) == ("refused", None, None), agent
        assert why in done["reason"]
        assert project.state() == before and project.branches() == ["main"], agent
    assert project.implement("echo A= > .env.example; ln -s retry.py shop/link", "true")["status"] == "ready"
    assert not (tmp_path / "hooked").exists()


@embedded_only
def test_a_hook_that_the_changed_tests_write_is_refused_too(project):
    done = project.implement(f"echo 'touch {HOOKS}/post-merge' > check.sh", "[ ! -f check.sh ] || sh check.sh")
    assert done["status"] == "refused" and not (project.root / ".git/hooks/post-merge").exists()


@embedded_only
def test_an_empty_hooks_path_does_not_make_the_project_a_folder_of_hooks(project):
    project.git("config", "core.hooksPath", "")
    users_own_edit = f"echo mine > {project.root}/notes.txt"
    assert project.implement(f"{IMPROVE}; {users_own_edit}")["status"] == "untested"
    assert (project.root / "notes.txt").read_text() == "mine\n"


@embedded_only
def test_a_worktree_of_the_users_is_not_taken_for_an_abandoned_attempt(project, tmp_path):
    own = tmp_path / "graftwork-attempt-1/work"
    project.git("worktree", "add", "-b", "mine", str(own))
    write_files(own, {"unsaved.txt": "mine"})
    assert project.implement(IMPROVE)["status"] == "untested"
    assert (own / "unsaved.txt").exists()


@embedded_only
def test_secrets_stay_out_of_the_environment_the_log_and_the_commit(project, programs, monkeypatch, tmp_path):
    ours = ["NEO4J_PASSWORD", "XAI_API_KEY", "X_BEARER_TOKEN", "OPENAI_API_KEY", "FOR_THE_FORGE"]
    names = [*ours, "GH_TOKEN", "AWS_SECRET_ACCESS_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "DB_PASSWORD"]
    for name in names:
        monkeypatch.setenv(name, f"dummy-value-of-{name.lower()}")
    monkeypatch.setenv("GRAFTWORK_GITHUB_TOKEN", "env:FOR_THE_FORGE")
    config = '[llm]\napi_key = "env:OPENAI_API_KEY"\n[implement]\npass_env = ["DB_PASSWORD"]\n'
    write_files(tmp_path / "config/graftwork", {"config.toml": config})
    project.call = open_engine(project.engine.location).call
    programs("claude", f"env > {tmp_path}/claude")

    def seen_by(who):
        return {line.partition("=")[0] for line in (tmp_path / who).read_text().splitlines()} & {*names}

    done = project.implement(f"env > {tmp_path}/agent; echo $GEMINI_API_KEY; {IMPROVE}", f"env > {tmp_path}/tests")
    project.implement("claude")
    assert seen_by("agent") == {"ANTHROPIC_API_KEY", "GEMINI_API_KEY", "DB_PASSWORD"}
    assert seen_by("claude") == {"ANTHROPIC_API_KEY", "DB_PASSWORD"}
    assert seen_by("tests") == {"DB_PASSWORD"}
    assert "GRAFTWORK_" not in (tmp_path / "agent").read_text()
    assert "MASKED" in done["log"] and "dummy-value" not in done["log"]
    assert project.implement("echo $GEMINI_API_KEY >> README.md")["status"] == "refused"


@embedded_only
def test_who_may_start_it_and_who_may_name_a_command(project, tmp_path):
    location = project.engine.location
    closed = open_engine(location, implement_agent=IMPROVE)
    opened = open_engine(location, implement_agent=IMPROVE, implement_allow_remote=True)
    admin = ActorContext("admin", ALL_RIGHTS)
    mark = f"touch {tmp_path}/ran"
    for engine, arguments, why in [
        (closed.acting_as(admin), {}, "allow_remote"),
        (opened.acting_as(ActorContext("writer", ALL_RIGHTS - {"admin"})), {}, "admin right"),
        (opened.acting_as(admin), {"agent": mark}, "cannot name a command"),
        (opened.acting_as(admin), {"test": mark}, "cannot name a command"),
        (opened.acting_as(OPERATOR._replace(run="agent-run:1")), {}, "no agent's run"),
    ]:
        with pytest.raises(Denied, match=why):
            engine.implement(project.idea, **arguments)
    WorkflowStore(opened).save_workflow("own", GraphPlan([Step("go", "implement", {"id": project.idea, "test": mark})]))
    assert "cannot name a command" in opened.workflow("run", "own")["error"]
    assert not (tmp_path / "ran").exists()
    assert opened.acting_as(admin).implement(project.idea)["status"] == "untested"


@pytest.mark.parametrize(
    ("name", "subject"),
    [
        ("Fixes #12 for @ada [skip ci]", "Fixes for ada"),
        ("Closes https://forge.example/o/r/issues/3", "Closes"),
        ("Graftwork: idea:0f69\n\nGraftwork: idea:1234", "idea:0f69 Graftwork: idea:1234"),
        ("#[skip ci]12", "Implement an idea"),
        ("x" * 100, "x" * 72),
        ("Add a leeway to signatures, so that " + "clocks may differ " * 5, "Add a leeway to signatures"),
    ],
)
def test_an_outside_name_gives_a_forge_no_command(name, subject):
    assert texts.subject({"name": name}) == subject


@embedded_only
def test_nothing_runs_unattended_on_an_agents_word(project):
    project.review("jitter", "undo")
    project.engine.acting_as(ActorContext("stdio", frozenset({"read", "write"}))).review(project.idea, "accept")
    engine = open_engine(project.engine.location, implement_agent=IMPROVE)
    assert engine.backlog()["ideas"] == []
    WorkflowStore(engine).save_workflow("own", GraphPlan([Step("go", "implement", {"id": project.idea})]))
    assert "confirm it" in engine.workflow("run", "own")["error"]
    project.review("jitter", "accept")
    assert engine.workflow("run", "implement_accepted")["steps"][1]["result"][0]["status"] == "untested"


@embedded_only
def test_what_the_user_does_to_remotes_and_their_own_hooks_meanwhile_stays(project):
    new_remote = "git remote add fork https://git.example/fork.git"
    assert project.implement(f"{IMPROVE}; {new_remote}")["status"] == "untested"
    assert "fork.git" in (project.root / ".git/config").read_text()
    project.commit({"hooks/pre-push": "old\n"})
    project.git("config", "core.hooksPath", "hooks")
    assert project.implement(f"{IMPROVE}; echo new > {project.root}/hooks/pre-push")["status"] == "refused"
    assert (project.root / "hooks/pre-push").read_text() == "new\n"
