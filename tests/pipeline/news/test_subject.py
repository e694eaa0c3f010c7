import pytest


@pytest.mark.parametrize(
    ("text", "source", "name"),
    [
        ("# Announcing Rich 14.0\n\nTables.", "", "rich"),
        ("# PyYAML 6.0 (2021-10-13)\n\nWheels.", "", "pyyaml"),
        ("# kettle-python v3.0.0\n\nMore.", "", "kettle"),
        ("# Migrating from Kettle V2\n\nMore.", "", "kettle"),
        ("# Kettle 3.0 drops the stove\n\nMore.", "", "kettle"),
        ("# Go 1.23 is released\n\nIterators.", "", "go"),
        ("# pics v0.5.0\n\nMore.", "", "example.com/x/pics"),
        ("# Broth 2.0 release notes\n\nMore.", "", "org.broth:broth"),
        ("# v3.0.0\n\nMore.", "https://github.com/someone/kettle/releases/tag/v3.0.0", "kettle"),
        ("# Changelog\n\nMore.", "/notes/kettle-CHANGES.md", "kettle"),
        ("# Changelog\n\n## 2.4.0\n\nKettle is faster. Kettle is lighter. Kettle hums.", "", "kettle"),
        ("# Deprecated APIs\n\nNode.js has some. Node.js warns. Node.js moves on.", "", "node"),
    ],
)
def test_the_package_is_found_where_a_name_stands(orchard, text, source, name):
    news = orchard.news(text, source)
    assert (news.about.name, news.watch, news.foreign) == (name, True, False)


@pytest.mark.parametrize(
    "text",
    [
        "# Get rich in 2.5 years\n\nSave.",
        "# Rich text editors\n\nThere are many.",
        "# Migrating from Kettle\n\nOur product is better.",
        "# Changelog\n\n## 0.3\n\n- Needs Kettle 2.0\n\n## 0.2\n\n- Needs Kettle 1.9\n\n## 0.1\n\n- Needs Kettle 1.0",
        "# kettle-typescript 3.0.0\n\nMore.",
        "# Vulnerability management\n\nScan often.",
    ],
)
def test_a_name_elsewhere_is_no_match(orchard, text):
    assert orchard.news(text).about is None


def test_notes_of_another_package_are_foreign_and_watched(orchard):
    news = orchard.news("# Samovar 2.1.0\n\n- Added a tap.\n- Removed `kettle.pour`.")
    assert (news.foreign, news.watch, news.findings, news.quiet) == (True, True, [], [])
    assert news.why_quiet == "It is news of Samovar, which the project does not use."


def test_unrelated_text_is_not_watched(orchard):
    assert not orchard.news("# A walk\n\nThe trees were bare.").watch


def test_an_items_own_properties_say_its_package(orchard):
    news = orchard.news("# Notes\n\n- Removed `pour`.", package="kettle", ecosystem="pypi", version="3.0")
    assert [finding.name for finding in news.findings] == ["kettle 3.0 removes pour"]
