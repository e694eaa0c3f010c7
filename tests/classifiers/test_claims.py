import pytest
from hypothesis import given
from hypothesis import strategies as st

from graftwork.classifiers.claims.naming import name_of
from graftwork.classifiers.claims.splitting import claims_of, whole_claim
from graftwork.text.markup import plain, readable

CHANGELOG = """# Changelog

See also the [releases](https://shop.example/releases).

![banner](https://shop.example/banner.png)

## 2.1.0

### Added

- Add `--jitter` to spread the retries
  of many clients ([#41](https://shop.example/41))
- New option to honour the `Retry-After` header by @someone in https://shop.example/42

### Fixed

- Fix a typo in the README.
"""
ABSTRACT = (
    "Caches have become common. Existing methods evict useful entries. To address this, we propose admitting an entry "
    "only if it is more frequent than its victim. The frequent entries are counted in a small sketch. Experiments "
    "show fewer evicted entries. We also introduce a new benchmark."
) + " Our code is public." * 20


def test_each_entry_is_a_claim_that_is_quoted_exactly_and_keeps_its_headings():
    claims = {claim.name: claim for claim in claims_of("Changelog", CHANGELOG) if claim.phrasing > 0}
    assert list(claims) == [
        "Add `--jitter` to spread the retries of many clients",
        "New option to honour the `Retry-After` header",
    ]
    jitter = next(iter(claims.values()))
    assert CHANGELOG[jitter.start : jitter.end].startswith("Add `--jitter` to spread the retries\n  of many clients")
    assert jitter.headings == ("Changelog", "2.1.0", "Added")


def test_a_claim_keeps_its_key_when_entries_are_added_above_it():
    grown = CHANGELOG.replace("## 2.1.0", "## 2.2.0\n\n- Add a cache of responses.\n\n## 2.1.0")
    assert {claim.key for claim in claims_of("", CHANGELOG)} < {claim.key for claim in claims_of("", grown)}


def test_an_abstract_makes_one_claim_which_is_its_method():
    (claim,) = claims_of("Frequency-based admission for caches that are small and busy", ABSTRACT)
    assert (claim.key, claim.name) == ("", "Admitting an entry only if it is more frequent than its victim")
    assert ABSTRACT[claim.context_start : claim.context_end].endswith("counted in a small sketch.")


@pytest.mark.parametrize(
    "text",
    [
        "![a picture of the dashboard](https://shop.example/a.png)",
        "PEP: 9999\nTitle: Faster carts for every shop\nStatus: Draft",
        "```\nadd support for everything\n```",
    ],
)
def test_pictures_headers_and_code_make_no_claim(text):
    assert claims_of("", text) == []
    assert whole_claim("", text).key == ""


@pytest.mark.parametrize(
    ("sentence", "topic", "name"),
    [
        ("This guide shows how to rotate keys without downtime.", "Introduction", "Rotate keys without downtime"),
        ("It halves the size of the index.", "Delta coding", "Delta coding: It halves the size of the index"),
        ("Add `.merge()` (#12)", "", "Add `.merge()`"),
        ("FEATURE #7: Add a `--quiet` flag.", "", "Add a `--quiet` flag"),
    ],
)
def test_a_name_says_the_change(sentence, topic, name):
    assert name_of(sentence, topic) == name


@pytest.mark.parametrize(
    "chore",
    ["Version bumped to match the server.", "Ship `LICENSE.txt` in the sdist.", "No functional changes since 2.0."],
)
def test_packaging_and_empty_releases_read_as_chores(chore):
    (claim,) = claims_of("Shop", f"## 2.1.0\n\n### Added\n\n- {chore}\n- Add `--jitter` to spread retries.\n")[:1]
    assert claim.words == chore and claim.phrasing < 0


def test_an_entry_that_recurs_with_each_release_counts_for_less():
    entries = [f"- Added or refreshed the price tables for {place}.\n" for place in ("Peru", "Chad", "Fiji", "Oman")]
    recurring = "".join(f"## 1.{number}.0\n\n{entry}\n" for number, entry in enumerate(entries))
    in_one_release = "## 1.0.0\n\n" + "".join(entries)
    assert all(claim.phrasing < 0 for claim in claims_of("Shop", recurring))
    assert [claim.phrasing > 0 for claim in claims_of("Shop", in_one_release)] == [True] * 4


@pytest.mark.parametrize(("heading", "is_change"), [("Saving data", False), ("2.1.0", True), ("New features", True)])
def test_an_imperative_in_a_guide_is_a_step_and_no_feature(heading, is_change):
    prose = "Once you have your results, you will want to keep them on your disk."
    text = f"# Shop\n\n{prose}\n\n## {heading}\n\n- Add a dataset for the results\n- Enable its compression\n"
    entries = [claim for claim in claims_of("Shop", text) if claim.is_entry]
    assert [(claim.is_change, claim.phrasing > 1) for claim in entries] == [(is_change, is_change)] * 2


def test_a_readable_quote_loses_its_markup_and_no_word():
    quote = "Use :func:`~shop.pay` or ``pay()`` for Vec<T> (:issue:`12`), as [the guide](https://shop.example/) says."
    assert readable(quote) == "Use `shop.pay` or `pay()` for Vec<T> (12), as the guide says."


def test_markup_is_read_as_words_but_code_stays():
    marked = "**Use** [the _new_ pool](https://a.example/(x)) or :class:`~shop.Pool`,\nnot ``a_b * c``."
    assert plain(marked) == "Use the new pool or `shop.Pool`, not `a_b * c`."


@given(st.lists(st.sampled_from([*CHANGELOG.split("\n"), ABSTRACT, "> quoted", "1. Add one. It is good."])))
def test_every_quote_lies_within_its_context_and_keys_differ(lines):
    text = "\n".join(lines)
    claims = claims_of("", text)
    assert all(0 <= c.context_start <= c.start < c.end <= c.context_end <= len(text) for c in claims)
    assert len({claim.key for claim in claims}) == len(claims)
