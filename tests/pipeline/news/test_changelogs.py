"""A dependency's changelog: whose it is, which of its entries stay quiet, and when each came out."""

import pytest

from graftwork.pipeline.candidates.release_dates import date_at
from graftwork.pipeline.sources.deps import changelog
from graftwork.pipeline.sources.deps.wanted import Wanted

PAST = "Add a gauge for the water level"
HISTORY = f"""2.5.0 / 2030-03-01
==================

* {{}}

2.4.0 / 2030-02-01
==================

* {PAST}

2.3.0 / 2030-01-01
==================

* Add a lid
"""
LINK = "https://github.com/someone/kettle/security/advisories/1"
APIS = "Speed up `boil_water`, `wait_seconds` and `OldLid`"


def is_quiet(news, text, words):
    return any(span.start <= text.index(words) < span.end for span in news.quiet)


@pytest.mark.parametrize("entry", [APIS, f"See {LINK} and {LINK}" + " and so on" * 1200], ids=["APIs", "links"])
def test_a_history_that_names_no_package_is_known_by_what_it_tells_of(orchard, entry):
    text = HISTORY.format(entry)
    news = orchard.news(text, "/notes/HISTORY.md")
    assert news.about.name == "kettle"
    assert is_quiet(news, text, PAST)


@pytest.mark.parametrize(
    "text",
    [
        HISTORY.format("Speed up `boil_water`"),
        HISTORY.format(f"{APIS}, with kettle@2.4.0"),
        HISTORY.format(APIS).replace("2.4.0", "2.2.0"),
        HISTORY.format("A Ladle, a Ladle, a Ladle. Needs ladle@1.3, ladle@1.4 and then ladle@1.5"),
    ],
)
def test_the_history_of_a_product_that_is_built_on_the_package_is_not_taken_for_it(orchard, text):
    news = orchard.news(text, "/notes/HISTORY.md")
    assert (news.about, news.foreign, news.quiet) == (None, False, [])


@pytest.mark.parametrize(
    ("notes", "quiet"),
    [
        ("* [BUGFIX] spouts: Add a missing lock.", True),
        ("* refactor(lid): simplify the hinge", True),
        ("* deps:\n  * `stove@^3.0.1`", True),
        ("This release is made to be compatible with the new stove.", True),
        ("### Dependency Updates\n\nThis release just contains updates.", True),
        ("* [New] `steep`: a `strength` option", False),
        ("The kettle now supports induction stoves.", False),
        ("## Induction\n\nA coil heats the water twice as fast.", False),
    ],
)
def test_a_later_release_is_quiet_but_for_what_it_adds(orchard, notes, quiet):
    news = orchard.news(f"# kettle 2.5.0\n\n{notes}", package="kettle", ecosystem="pypi", version="2.5.0")
    assert bool(news.quiet) == quiet


@pytest.mark.parametrize(
    ("heading", "date"),
    [
        ("## [2.5.0] - 2030-03-01", "2030-03-01"),
        ("2.5.0 / 2030-03-01\n=====", "2030-03-01"),
        ("## v2.5.0 (March 1st, 2030)\n\n### Added", "2030-03-01"),
        ("## 2.5.0 (1 Mar 2030)", "2030-03-01"),
        ("Version 2.5.0\n-------------\n\nReleased 2030-03-01", "2030-03-01"),
        ("## 2.5.0\n\nThe old lid goes on 2031-01-01, as announced.", None),
        ("## 2.5.0 (2030-13-45)", None),
        ("## Unreleased", None),
    ],
)
def test_an_entry_has_the_date_of_its_own_release(heading, date):
    text = f"## 2.6.0 (2030-04-01)\n\n- Another.\n\n{heading}\n\n- The entry."
    assert date_at(text, text.index("The entry")) == date
    assert changelog.dates(text, Wanted("pypi", "kettle", "2.4")).get("2.5.0") == date
