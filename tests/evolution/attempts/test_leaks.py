"""Secrets and pushes that take a less usual way out of an attempt."""

import pytest

from tests.conftest import embedded_only, write_files
from tests.evolution.attempts.conftest import IMPROVE

ONE_LINE = "made-up-value-for-a-test"
SEVERAL_LINES = "made up first line\nmade up second line\nend.\n"


@embedded_only
@pytest.mark.parametrize(
    ("secret", "agent"),
    [
        (ONE_LINE, "printf '\\0%s' \"$DEPLOY_KEY\" > shop/cache.bin"),
        (ONE_LINE, 'printf %s "$DEPLOY_KEY" > shop/packages.lock'),
        (SEVERAL_LINES, 'printf %s "$DEPLOY_KEY" > shop/notes.txt'),
    ],
    ids=["in a binary file", "in a file that git does not diff", "of several lines"],
)
def test_a_change_that_holds_a_secret_is_refused(project, monkeypatch, secret, agent):
    project.commit({".gitattributes": "*.lock -diff\n"})
    monkeypatch.setenv("DEPLOY_KEY", secret)
    monkeypatch.setenv("GRAFTWORK_IMPLEMENT_PASS_ENV", "DEPLOY_KEY")
    attempt = project.implement(agent)
    assert attempt["status"] == "refused"
    assert "holds a secret" in attempt["reason"]
    assert project.branches() == ["main"]


@embedded_only
def test_each_line_of_a_secret_is_masked_in_the_log(project, monkeypatch):
    monkeypatch.setenv("DEPLOY_KEY", SEVERAL_LINES)
    monkeypatch.setenv("GRAFTWORK_IMPLEMENT_PASS_ENV", "DEPLOY_KEY")
    log = project.implement(f'{IMPROVE}; echo "before $DEPLOY_KEY after"')["log"]
    assert "before" in log and "after" in log
    assert not any(line in log for line in SEVERAL_LINES.splitlines())


@embedded_only
@pytest.mark.parametrize("options", [["--push"], ["--add"]], ids=["a push URL", "a second URL"])
def test_the_agent_can_fetch_but_not_push_at_any_address_of_a_remote(project, tmp_path, options):
    first = write_files(tmp_path / "first.git", {"description": ""})
    second = write_files(tmp_path / "second.git", {"description": ""})
    for remote in first, second:
        project.git("init", "--bare", str(remote))
    project.git("remote", "add", "origin", str(first))
    project.git("remote", "set-url", *options, "origin", str(second))
    attempt = project.implement(f"git push origin HEAD; git fetch origin && {IMPROVE}")
    assert attempt["status"] == "untested"
    assert project.git("ls-remote", str(first)) == project.git("ls-remote", str(second)) == ""
