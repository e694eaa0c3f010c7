import subprocess

import pytest

from graftwork.core import project
from graftwork.errors import NotFound, UsageError
from graftwork.pipeline.candidates import decisions
from graftwork.pipeline.candidates.shapes import Address
from tests.conftest import embedded_only
from tests.evolution.shop import idea_id, note


def test_undo_is_a_further_entry_and_restores_what_was_before(shop):
    shop.evolve("jitter")
    steps = [shop.review("jitter", decision) for decision in ("accept", "dismiss", "undo", "undo")]
    assert steps == ["accepted", "dismissed", "accepted", "analyzed"]
    idea = shop.show("jitter")
    assert [entry["decision"] for entry in idea["decisions"]] == ["accept", "dismiss", "undo", "undo"]
    assert idea["plan"] and decisions.latest(shop.engine.store) == {}
    with pytest.raises(UsageError, match="no decision"):
        shop.review("jitter", "undo")


@embedded_only
def test_a_decision_outlasts_a_changed_text(shop):
    shop.evolve("jitter")
    shop.review("jitter", "dismiss", reason="not now")
    shop.evolve(note("jitter", "Jitter", "Randomise the retry delay."))
    assert shop.listed() == []
    assert decisions.latest(shop.engine.store)[Address("article:jitter")]["reason"] == "not now"


@embedded_only
def test_a_decision_on_a_supporter_decides_the_idea(shop):
    shop.evolve("jitter")
    shop.evolve("jitter-post")
    shop.review("jitter-post", "accept")
    assert shop.evolve()["analyzed"] == []
    assert (shop.listed(), shop.listed(status="accepted")) == ([], ["jitter"])
    assert shop.review("jitter-post", "undo") == "merged"
    assert shop.listed() == ["jitter"]


@embedded_only
def test_an_accepted_item_below_the_threshold_gets_a_plan(shop):
    project.change(shop.engine, threshold=1.1)
    shop.read("jitter")
    assert shop.show("jitter")["status"] is None
    shop.review("jitter", "dismiss")
    assert shop.review("jitter", "undo") is None
    shop.review("jitter", "accept")
    shop.evolve()
    assert (shop.show("jitter")["status"], bool(shop.show("jitter")["plan"])) == ("accepted", True)


@embedded_only
def test_any_unique_prefix_names_an_idea(shop):
    shop.read("jitter", "jitter-post")
    assert shop.call("show", id=idea_id("jitter")[5:11])["item"] == "article:jitter"
    for id, error in ("article:jit", UsageError), ("nothing", NotFound), ("file:shop/retry.py", UsageError):
        with pytest.raises(error):
            shop.call("review", id=id, decision="accept")


def git(shop, *arguments):
    identity = "-c", "user.name=Invented", "-c", "user.email=invented@example.org", "-c", "commit.gpgSign=false"
    return subprocess.run(["git", *identity, *arguments], cwd=shop.root, check=True, capture_output=True, text=True)


@embedded_only
def test_a_commit_trailer_marks_the_idea_implemented_once(shop):
    shop.evolve("jitter", "fusion")
    git(shop, "init")
    shop.edit({})  # no commit yet
    message = f"Add jitter\n\nNot Graftwork: {idea_id('fusion')}\n\nGraftwork: 0000ffff, {idea_id('jitter')[5:13]}"
    git(shop, "commit", "--allow-empty", "-m", message)
    shop.edit({})
    assert (shop.listed(status="implemented"), shop.listed()) == (["jitter"], ["fusion"])
    shop.review("jitter", "undo")
    shop.engine.store.put("local", {"last_commit": "f" * 40})  # as after a rewritten history
    shop.edit({})
    assert shop.listed(status="implemented") == []


@embedded_only
def test_reading_trailers_runs_nothing_that_the_repository_configures(shop, tmp_path):
    shop.evolve("jitter")
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", f"Add jitter\n\nGraftwork: {idea_id('jitter')}")
    script = tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch {tmp_path / 'ran'}\n")
    script.chmod(0o755)
    for key in "core.fsmonitor", "core.pager", "pager.rev-list", "gpg.program", "core.sshCommand":
        git(shop, "config", key, str(script))
    git(shop, "config", "log.showSignature", "true")
    shop.edit({})
    assert shop.listed(status="implemented") == ["jitter"]
    assert not (tmp_path / "ran").exists()
