"""The advisories of one package are one idea, and none of them is lost in it."""

import json
import subprocess

import pytest

from graftwork.cli import idea_text
from graftwork.code.dependencies.fixed_versions import Flaw, lowest_clearing
from graftwork.code.dependencies.versions import Span
from graftwork.server.page.rendering import render
from tests.conftest import embedded_only, write_files
from tests.evolution.test_dependency_ideas import PIN, POURING, Maintainer, lines_of
from tests.pipeline.sources.dependency_services import advisory

LEAK = advisory("CVE-2030-1", "kettle", "2.4.1")
STALL = advisory("CVE-2030-2", "kettle", "2.6.0")
SCALD = advisory("CVE-2030-3", "kettle", "2.5.0") | {"details": "An attacker can make `kettle.pour` run any code."}


class Upgrader(Maintainer):
    def hear(self, *records):
        files = {f"{record['id']}.json": json.dumps(record) for record in records}
        folder = write_files(self.folder / "advisories", files)
        self.engine.ingest(targets=[str(folder / name) for name in files])

    def names(self, **filters):
        return [idea["name"] for idea in self.ideas(**filters)]


@pytest.fixture
def maintainer(engine, tmp_path):
    started = Upgrader(engine, tmp_path)
    started.start(POURING)
    return started


def test_one_idea_names_the_version_for_all_and_is_ranked_by_the_worst(maintainer):
    engine = maintainer.engine
    maintainer.hear(LEAK, STALL, SCALD)
    (unplanned,) = engine.ideas()["ideas"]
    assert engine.inbox()["items"][0]["claim"] == unplanned["name"]
    cycle = engine.evolve()
    assert (len(cycle["analyzed"]), cycle["waiting"]) == (1, 0)

    (idea,) = engine.ideas()["ideas"]
    assert (idea["name"], idea["urgent"]) == ("Upgrade kettle to 2.6.0 for 3 advisories", True)
    assert lines_of(idea) == [("orchard/brew.py", 6), ("orchard/brew.py", 1), ("pyproject.toml", 3)]
    assert not idea["plan"]["stale"]
    shown = engine.show(id=idea["id"])
    texts = [shown["markdown"], shown["prompt"], engine.digest()["markdown"], " ".join(idea_text.page(shown))]
    assert "(CVE-2030-1), fixed in 2.4.1</a>" in render(engine, "ideas", {})
    for text in texts:
        assert all(record["id"] in text for record in (LEAK, STALL, SCALD))
    assert "in the manifest and the lockfile" in shown["prompt"]
    assert idea["id"] in engine.show(id=idea["upgrade"]["advisories"][-1]["id"])["markdown"]


@embedded_only
@pytest.mark.parametrize("decision", ["dismiss", "implemented", "accept"])
def test_a_decision_covers_the_advisories_at_hand_and_no_later_one(maintainer, decision):
    engine = maintainer.engine
    maintainer.hear(STALL, SCALD)
    (idea,) = engine.ideas()["ideas"]
    decided = engine.review(id=idea["id"], decision=decision)
    assert decided["name"] == idea["name"]
    assert maintainer.names() == []

    maintainer.hear(LEAK)
    assert maintainer.names() == ["Upgrade kettle to 2.4.1: A flaw in kettle (CVE-2030-1)"]
    assert maintainer.names(status=decided["status"]) == [idea["name"]]
    engine.review(id=idea["id"], decision="undo")
    assert maintainer.names() == ["Upgrade kettle to 2.6.0 for 3 advisories"]


@embedded_only
def test_a_lesser_advisory_is_decided_alone(maintainer):
    engine = maintainer.engine
    maintainer.hear(LEAK, STALL, SCALD)
    (stall,) = [row for row in engine.inbox()["items"] if STALL["id"] in row["claim"]]
    assert engine.review(id=stall["idea"], decision="dismiss")["name"] == stall["claim"]
    assert maintainer.names() == ["Upgrade kettle to 2.5.0 for 2 advisories"]


@embedded_only
def test_a_decision_does_not_cover_a_graver_advisory_that_came_since_it_was_shown(maintainer):
    maintainer.hear(LEAK, STALL)
    (shown,) = maintainer.ideas()
    maintainer.hear(SCALD)
    maintainer.engine.review(id=shown["id"], decision="dismiss")
    (left,) = maintainer.ideas()
    assert left["urgent"]


@embedded_only
def test_an_undo_leaves_an_earlier_decision_and_a_new_advisory_is_new_to_the_digest(maintainer):
    engine = maintainer.engine
    maintainer.hear(SCALD, LEAK)
    (first,) = engine.digest(new=True)["ideas"]
    assert engine.digest(new=True)["ideas"] == []
    maintainer.hear(STALL)
    assert STALL["id"] in engine.digest(new=True)["markdown"]
    assert engine.digest(new=True)["ideas"] == []

    engine.review(id=first["id"], decision="dismiss", reason="not reached")
    maintainer.hear(advisory("CVE-2030-4", "kettle", "2.7.0"))
    (later,) = maintainer.ideas()
    engine.review(id=later["id"], decision="dismiss")
    engine.review(id=later["id"], decision="undo")
    assert maintainer.names() == [later["name"]]


@embedded_only
def test_a_commit_that_stops_short_leaves_what_it_does_not_fix(maintainer):
    maintainer.hear(LEAK, STALL, SCALD)
    (idea,) = maintainer.ideas()
    maintainer.edit({"pyproject.toml": PIN.format("2.5.0")})
    git = ["git", "-C", maintainer.folder / "project", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for arguments in ["init", "-b", "main"], ["add", "."], ["commit", "-m", f"Upgrade\n\nGraftwork: {idea['id']}"]:
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    assert maintainer.names() == ["Upgrade kettle to 2.6.0: A flaw in kettle (CVE-2030-2)"]
    assert maintainer.engine.show(id=idea["id"])["status"] == "implemented"


@embedded_only
def test_a_dismissed_release_note_does_not_swallow_a_later_advisory(maintainer):
    maintainer.read(release="# Kettle 2.5.0\n\n## Security\n\n- Cover the leaves.\n")
    (note,) = maintainer.ideas()
    maintainer.engine.review(id=note["id"], decision="dismiss")
    maintainer.hear(SCALD)
    assert maintainer.names() == ["Upgrade kettle to 2.5.0: A flaw in kettle (CVE-2030-3)"]


@embedded_only
def test_a_namesake_in_another_ecosystem_and_a_flaw_with_no_fix_stay_apart(maintainer):
    maintainer.edit({"package.json": '{"dependencies": {"kettle": "2.4.0"}}'})
    unfixed = advisory("CVE-2030-5", "kettle", "")
    unfixed["affected"][0]["ranges"][0]["events"].pop()
    maintainer.hear(LEAK, STALL, unfixed, advisory("CVE-2030-6", "kettle", "9.0.0", "npm"))
    assert sorted(name.partition(":")[0] for name in maintainer.names()) == [
        "Guard against a flaw in kettle",
        "Upgrade kettle to 2.6.0 for 2 advisories",
        "Upgrade kettle to 9.0.0",
    ]


@embedded_only
def test_the_version_is_past_a_branch_that_one_flaw_still_has(maintainer):
    on_two_branches = advisory("CVE-2030-7", "kettle", "2.4.2")
    on_two_branches["affected"] += advisory("", "kettle", "2.6.3")["affected"]
    on_two_branches["affected"][1]["ranges"][0]["events"][0] = {"introduced": "2.5.0"}
    maintainer.hear(on_two_branches, STALL)
    assert maintainer.names() == ["Upgrade kettle to 2.6.3 for 2 advisories"]


@embedded_only
def test_a_card_gives_the_line_of_an_import_and_quotes_without_markup(maintainer):
    maintainer.hear(LEAK | {"details": "An attacker can read the leaves through the spout."})
    card = "\n".join(idea_text.cards(maintainer.ideas()))
    assert "→ orchard/brew.py:1 and 1 more line" in card
    assert "“CVE-2030-1: A flaw in kettle. An attacker" in card


def test_where_no_version_clears_every_flaw_the_lowest_that_clears_most_is_named():
    returning = Flaw("1.1", ("1.1",), (Span("", "1.1"), Span("2.0")))
    late = [Flaw(fix, (fix,), (Span("", fix),)) for fix in ("2.1", "2.2")]
    assert lowest_clearing("pypi", [returning, *late]) == "2.2"
