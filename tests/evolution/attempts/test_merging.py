"""An idea is implemented when its commit reaches the default branch."""

import pytest

from graftwork import cli
from tests.conftest import ROOT, embedded_only
from tests.evolution.attempts.conftest import IMPROVE
from tests.evolution.shop import RETRY

pytestmark = embedded_only


def status(project):
    project.edit({})
    return project.call("show", id=project.idea)["status"]


def test_a_branch_that_is_not_merged_marks_nothing(project):
    branch = project.implement(IMPROVE)["branch"]
    project.commit({"shop/retry.py": f"# Another change.\n{RETRY}"})
    project.git("checkout", "-b", "try", branch)
    assert status(project) == "accepted"
    project.git("checkout", "main")
    assert status(project) == "accepted"
    project.git("merge", "try")
    assert status(project) == "implemented"


@pytest.mark.parametrize("message", [None, "Our own words", "{subject} (#12)"], ids=["git's", "lost", "a forge's"])
def test_a_squash_counts(project, message):
    attempt = project.implement(IMPROVE)
    project.commit({"shop/retry.py": f"# Another change.\n{RETRY}"})
    assert status(project) == "accepted"
    project.git("merge", "--squash", attempt["branch"])
    project.git("branch", "-D", attempt["branch"])
    if message != "Our own words":
        project.edit({"shop/retry.py": f"{RETRY}# Changed in review.\n"})
    project.git("commit", "--all", *(["-m", message.format(**attempt)] if message else ["--no-edit"]))
    assert status(project) == "implemented"
    project.review("jitter", "undo")
    project.commit({})
    assert status(project) == "accepted"


def test_the_remote_says_which_branch_is_the_default(project):
    project.git("update-ref", "refs/remotes/origin/stable", "HEAD")
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
    project.git("merge", project.implement(IMPROVE)["branch"])
    assert status(project) == "accepted"
    project.git("update-ref", "refs/remotes/origin/stable", "HEAD")
    assert status(project) == "implemented"


def test_a_trailer_may_name_a_note_of_a_pack(project):
    project.call("ingest", targets=[str(ROOT / "graftwork/knowledge_packs/retrieval.yaml")])
    item = next(found["id"] for found in project.call("inbox")["items"] if found["id"].startswith("pack:"))
    project.commit({}, f"Apply it\n\nGraftwork: {item}")
    project.edit({})
    assert project.call("show", id=item)["status"] == "implemented"


def test_show_lists_the_attempts_and_their_logs(project, capsys):
    project.implement("echo I see no need")
    branch = project.implement(IMPROVE)["branch"]
    for options, expected in ([], ["no_change", branch]), (["--format", "log"], ["I see no need"]):
        assert cli.run(["show", project.idea, "--store", project.engine.location, *options]) == 0
        printed = capsys.readouterr().out
        assert all(part in printed for part in expected)
