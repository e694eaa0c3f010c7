"""Dependency news from end to end: it becomes an idea, and closes when the code or the version moves."""

import pytest

from graftwork.pipeline.scoring import staleness
from tests.conftest import embedded_only, write_files

PIN = '[project]\nname = "orchard"\ndependencies = ["kettle=={}"]\n'
POURING = 'import kettle\n\n\ndef brew():\n    """Make tea."""\n    return kettle.pour()\n'
TIPPING = POURING.replace("pour", "tip")
NOTES = "# Kettle 3.0\n\n## Deprecated\n\n- `kettle.pour()` is deprecated. Use `kettle.tip()` instead.\n"
ADVISORY = "# CVE-2030-{0}: {1} in kettle\n\nKettle before 2.4.{0} lets an attacker read the tea leaves.\n"


class Maintainer:
    def __init__(self, engine, folder):
        self.engine = engine
        self.folder = folder

    def start(self, code):
        self.edit({"pyproject.toml": PIN.format("2.4.0"), "orchard/brew.py": code})
        self.engine.init(path=str(self.folder / "project"))

    def edit(self, files):
        write_files(self.folder / "project", files)

    def read(self, **texts):
        reading = write_files(self.folder / "reading", {f"{name}.md": text for name, text in texts.items()})
        self.engine.ingest(targets=[str(reading / f"{name}.md") for name in texts])

    def ideas(self, **filters):
        self.engine.evolve()
        return self.engine.ideas(kind="dependency", **filters)["ideas"]


@pytest.fixture
def maintainer(engine, tmp_path):
    return Maintainer(engine, tmp_path)


def lines_of(idea):
    return [(target["path"], target["line"]) for target in idea["plan"]["targets"]]


def test_an_idea_quotes_the_entry_follows_its_uses_and_closes_with_the_last(maintainer):
    maintainer.start(POURING)
    maintainer.read(notes=NOTES)
    (idea,) = maintainer.ideas()
    assert idea["name"] == "kettle 3.0 deprecates kettle.pour(): use kettle.tip()"
    assert idea["plan"]["evidence"][0]["quote"] in NOTES and lines_of(idea) == [("orchard/brew.py", 6)]

    maintainer.edit({"orchard/brew.py": TIPPING, "orchard/serve.py": f"\n{POURING}"})
    (moved,) = maintainer.ideas()
    assert (moved["id"], lines_of(moved)) == (idea["id"], [("orchard/serve.py", 7)])

    maintainer.edit({"orchard/serve.py": TIPPING})
    assert maintainer.ideas() == []
    assert maintainer.engine.show(id=idea["id"])["status"] == "closed"


@embedded_only
def test_stored_news_says_why_it_is_quiet_and_becomes_an_idea_when_a_use_appears(maintainer):
    maintainer.start(TIPPING)
    maintainer.read(notes=NOTES)
    assert maintainer.ideas() == []
    (item,) = maintainer.engine.inbox()["items"]
    assert "not seen to use" in str(maintainer.engine.show(id=item["id"]))

    maintainer.edit({"orchard/brew.py": POURING})
    assert len(maintainer.ideas()) == 1


@embedded_only
def test_an_accepted_advisory_closes_when_the_version_moves_past_its_fix(maintainer):
    maintainer.start(POURING)
    maintainer.read(first=ADVISORY.format(1, "A leak"))
    (first,) = maintainer.ideas()
    maintainer.engine.review(id=first["id"], decision="accept")
    maintainer.read(second=ADVISORY.format(2, "A stall"))
    (second,) = maintainer.ideas()

    maintainer.edit({"pyproject.toml": PIN.format("2.4.1")})
    assert [idea["id"] for idea in maintainer.ideas()] == [second["id"]]
    assert maintainer.ideas(status="accepted") == []


@embedded_only
def test_dismissing_one_advisory_leaves_its_look_alike(maintainer):
    maintainer.start(POURING)
    maintainer.read(first=ADVISORY.format(1, "A leak"))
    (first,) = maintainer.ideas()
    maintainer.engine.review(id=first["id"], decision="dismiss")

    maintainer.read(second=ADVISORY.format(1, "A leak").replace("2030-1", "2030-9"))
    assert [idea["name"][-12:] for idea in maintainer.ideas()] == ["(CVE-2030-9)"]


@embedded_only
def test_one_flaw_in_an_advisory_and_a_release_counts_once_and_two_flaws_stay_two(maintainer):
    maintainer.start(POURING)
    maintainer.read(
        first=ADVISORY.format(1, "A leak"),
        second=ADVISORY.format(1, "A stall").replace("2030-1", "2030-9"),
        release="# Kettle 2.4.1\n\n## Security\n\n- Cover the leaves.\n",
    )
    (idea,) = maintainer.ideas()
    assert len(idea["upgrade"]["advisories"]) == 2


@embedded_only
def test_an_urgent_advisory_leads_the_ideas_and_the_digest(maintainer):
    maintainer.start(POURING + "\n\nkettle.steep()\n")
    maintainer.read(notes=NOTES, flaw="# CVE-2030-1\n\nKettle before 2.5 runs any code given to `kettle.steep`.\n")
    assert [idea["name"].split()[0] for idea in maintainer.ideas()] == ["Upgrade", "kettle"]
    digest = str(maintainer.engine.digest())
    assert digest.index("Upgrade kettle") < digest.index("kettle 3.0 deprecates")


@embedded_only
def test_the_digest_names_a_few_places_and_quotes_without_markup(maintainer):
    maintainer.start(POURING + "\n" + "kettle.pour()\n" * 7)
    maintainer.read(notes=NOTES.replace("`kettle.pour()`", ":func:`kettle.pour`").replace("`kettle.tip()`", "``tip``"))
    (idea,) = maintainer.ideas()
    markdown = maintainer.engine.digest()["markdown"]
    assert markdown.count("orchard/brew.py") == 3
    assert f"and {len(idea['plan']['targets']) - 3} more places" in markdown
    assert "> `kettle.pour` is deprecated." in markdown


@pytest.mark.parametrize("every", [0, 200])
def test_news_that_was_read_on_another_branch_is_checked_again_on_this_one(maintainer, monkeypatch, every):
    monkeypatch.setattr(staleness, "EVERY", every)
    maintainer.start(POURING)
    maintainer.read(first=ADVISORY.format(1, "A leak"))
    assert len(maintainer.ideas()) == 1

    maintainer.edit({"orchard/brew.py": TIPPING})
    maintainer.engine.ingest(targets=[str(maintainer.folder / "project")])
    maintainer.read(notes=NOTES)
    maintainer.edit({"orchard/brew.py": POURING})
    assert any("kettle.pour()" in idea["name"] for idea in maintainer.ideas())
