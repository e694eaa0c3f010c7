"""Each ecosystem's order of versions, and its ranges."""

from itertools import pairwise

import pytest

from graftwork.code.dependencies import versions
from graftwork.code.dependencies.versions import Span


@pytest.mark.parametrize(
    ("ecosystem", "ascending"),
    [
        ("pypi", "1.0.dev1 1.0a1 1.0rc1 1.0 1.0.post1 1.9 1.10 2024.1 1!0.1"),
        ("npm", "1.0.0-0 1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0 1.9.0 1.10.0"),
        ("go", "v0.0.0-20190101000000-abcdefabcdef 0.0.0-20210101000000-0123456789ab v0.1.0 v2.0.0+incompatible"),
        ("go", "1.20 1.20.1 1.21rc1 go1.21.0"),
        ("maven", "1.0-alpha-1 1.0-rc1 1.0-SNAPSHOT 1.0 1.0.1.RELEASE 1.0.1.1"),
        ("gem", "1.0.0.pre 1.0.0 1.0.0.1"),
    ],
)
def test_order(ecosystem, ascending):
    for older, newer in pairwise(ascending.split()):
        assert (versions.compare(ecosystem, older, newer), versions.compare(ecosystem, newer, older)) == (-1, 1)


def test_equal_spellings_and_texts_that_are_no_version():
    assert versions.compare("pypi", "1.0", "v1.0.0") == 0
    assert versions.compare("cargo", "1.0.0+build", "1.0.0") == 0
    assert versions.compare("npm", "latest", "1.0.0") is None
    assert not versions.within("pypi", "latest", Span())


@pytest.mark.parametrize(
    ("ecosystem", "requirement", "inside", "outside"),
    [
        ("pypi", ">=1.2,<2,!=1.5.*", "1.2 1.6rc1 1.99", "1.1 1.5.3 2.0"),
        ("pypi", "~=1.4.2", "1.4.9", "1.5"),
        ("pypi", "^0.2.3", "0.2.9", "0.3.0"),
        ("pypi", "^1.2 || ~3.1", "1.9 3.1.5", "2.0 3.2"),
        ("pypi", ">= 1.2 < 1.5", "1.4", "1.5"),
        ("pypi", "1.2.*", "1.2.7", "1.3"),
        ("npm", "^0.2.3 || 1.x || 3.0.0 - 3.2", "0.2.4 1.9.0 3.2.9", "0.3.0 2.0.0 3.3.0 1.5.0-beta"),
        ("npm", ">= 18", "22.1.0", "16.0.0"),
        ("npm", "latest", "9.0.0", ""),
        ("cargo", "1.2", "1.9.0", "1.1.0 2.0.0"),
        ("cargo", "0.0.3", "0.0.3", "0.0.4"),
        ("cargo", ">= 1.2, < 1.5", "1.4.0", "1.5.0"),
        ("cargo", "1.2.*", "1.2.4", "1.3.0"),
        ("go", ">=1.21", "1.21.0 1.22.3", "1.20.9"),
        ("maven", "[1.0,2.0),[3.0,)", "1.5 3.1", "2.0"),
        ("maven", "1.2.+", "1.2.9", "1.20"),
        ("gem", "~> 3.1, >= 3.1.2", "3.9", "3.1.1 4.0"),
        ("composer", "~1.2 | ^3.0", "1.9.0 3.1.0", "2.0.0"),
    ],
)
def test_ranges(ecosystem, requirement, inside, outside):
    admitted = [v for v in f"{inside} {outside}".split() if versions.satisfies(ecosystem, v, requirement)]
    assert admitted == inside.split()


@pytest.mark.parametrize(
    ("ecosystem", "requirement", "span", "allowed"),
    [
        ("pypi", ">=2.0", Span("", "2.0"), False),
        ("pypi", ">=2.0", Span("", "2.0", includes_upper=True), True),
        ("pypi", ">2.0", Span("", "2.1"), True),
        ("pypi", "<3", Span("3.0a1", "3.1"), False),
        ("pypi", ">=1,!=1.2.*", Span("1.2", "1.3"), False),
        ("pypi", "", Span("0.3", "0.4"), True),
        ("npm", "^1.2.0", Span("2.0.0-0", "2.1.0"), False),
        ("npm", "^1.2.0 || ^3", Span("2.0.0", "3.0.1"), True),
        ("cargo", "0.4", Span("0.0.0-0", "0.4.20"), True),
    ],
)
def test_whether_a_range_allows_a_span(ecosystem, requirement, span, allowed):
    assert versions.allows(ecosystem, requirement, span) is allowed


def test_lower_bounds_and_pins():
    assert [versions.lower_bound("pypi", each) for each in ("<4,>=2.1", "<4", "==1.*")] == ["2.1", "", "1"]
    assert versions.lower_bound("npm", "^3.1.0 || ~2.4.1") == "2.4.1"
    assert [versions.pinned("pypi", each) for each in ("==1.2", "==1.*", ">=1")] == ["1.2", "", ""]
    assert versions.pinned("pypi", "==v1.2") == "1.2"
    assert [versions.pinned(each, "1.2.3") for each in ("npm", "cargo", "maven")] == ["1.2.3", "", "1.2.3"]
