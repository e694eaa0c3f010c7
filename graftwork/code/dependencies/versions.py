"""Compares versions and tests ranges, each by its ecosystem's own rules.

Libraries hold the rules: `packaging` for Python, `semver` and `node-semver` for npm, Cargo and Go, and `univers` for
Maven and RubyGems. They are imported when first needed.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

LITERAL = re.compile(r"\d+(?:![\d.]+)?(?:\.\d+)*(?:[-.]?(?![xX*])[A-Za-z][\w.]*|-\d[\w.]*)?")
GO_PRERELEASE = re.compile(r"(\d+\.\d+)(?:\.0)?(rc|beta|alpha)(\d+)")
MAVEN_PRERELEASE = re.compile(r"(?i)(?<![a-z])(?:alpha|beta|milestone|rc|cr|snapshot|preview|ea|[abm](?=\d))(?![a-z])")
EXACT = {
    "pypi": re.compile(r"(?:===?\s*)?v?(\d[\w.!+-]*)"),
    "npm": re.compile(r"[=v\s]*(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)"),
    "composer": re.compile(r"[=v\s]*(\d+\.\d+\.\d+(?:-[\w.]+)?)"),
    "cargo": re.compile(r"=\s*(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)"),
    "maven": re.compile(r"\[?(\d[\w.-]*)\]?"),
    "nuget": re.compile(r"\[?(\d[\w.-]*)\]?"),
    "gem": re.compile(r"=?\s*(\d[\w.]*)"),
}


class Span(NamedTuple):
    """The versions between two bounds. An empty bound is no bound."""

    lower: str = ""
    upper: str = ""
    includes_upper: bool = False
    includes_lower: bool = True


@lru_cache(maxsize=20_000)
def sort_key(ecosystem: str, version: str) -> Any:
    """A value that sorts as the version does, or None if the text is no version in this ecosystem."""
    version = version.strip().removeprefix("go").lstrip("vV=")
    if not version[:1].isdigit() or len(version) > 200:
        return None
    try:
        return _parsed(ecosystem, version)
    except ValueError:
        return None


def compare(ecosystem: str, first: str, second: str) -> int | None:
    """-1, 0 or 1 as `first` is older than, the same as or newer than `second`. None if either is no version."""
    left = sort_key(ecosystem, first)
    right = sort_key(ecosystem, second)
    if left is None or right is None:
        return None
    return int(left > right) - int(left < right)


def is_prerelease(ecosystem: str, version: str) -> bool:
    key = sort_key(ecosystem, version)
    if key is None:
        return False
    if ecosystem == "pypi":
        return bool(key.is_prerelease)
    if ecosystem in ("maven", "nuget", "gem"):
        return MAVEN_PRERELEASE.search(version) is not None
    return key.prerelease is not None


def within(ecosystem: str, version: str, span: Span) -> bool:
    """Whether a version lies in a span. It does not if it, or a bound, is no version."""
    above = compare(ecosystem, version, span.lower) if span.lower else 1
    below = compare(ecosystem, span.upper, version) if span.upper else 1
    if above is None or below is None or sort_key(ecosystem, version) is None:
        return False
    is_above = above > 0 or (above == 0 and span.includes_lower)
    is_below = below > 0 or (below == 0 and span.includes_upper)
    return is_above and is_below


@lru_cache(maxsize=20_000)
def satisfies(ecosystem: str, version: str, requirement: str) -> bool:
    """Whether a range, as a manifest writes it, admits a version. A range that cannot be read admits every version."""
    from graftwork.code.dependencies import ranges

    key = sort_key(ecosystem, version)
    if key is None:
        return False
    try:
        return not requirement.strip() or ranges.admits(ecosystem, key, requirement.strip())
    except (ValueError, AttributeError):  # a tag such as `latest`
        return True


def allows(ecosystem: str, requirement: str, span: Span) -> bool:
    """Whether a declared range admits some version in a span."""
    candidates = _turning_points(requirement, span)
    return any(within(ecosystem, v, span) and satisfies(ecosystem, v, requirement) for v in candidates)


def lower_bound(ecosystem: str, requirement: str) -> str:
    """The oldest version that a range admits, or nothing if it sets no such bound."""
    admitted = [v for v in _turning_points(requirement, Span()) if satisfies(ecosystem, v, requirement)]
    if not admitted or "0.0.0" in admitted:
        return ""
    return min(admitted, key=lambda version: sort_key(ecosystem, version))


def pinned(ecosystem: str, requirement: str) -> str:
    """The one version that a range admits, or nothing if it admits several."""
    exact = EXACT[ecosystem].fullmatch(requirement.strip()) if ecosystem in EXACT else None
    return exact[1] if exact and sort_key(ecosystem, exact[1]) is not None else ""


def _parsed(ecosystem: str, version: str) -> Any:
    if ecosystem == "pypi":
        from packaging.version import Version

        return Version(version)
    if ecosystem in ("maven", "nuget"):
        from univers import maven

        return maven.Version(version)
    if ecosystem == "gem":
        from univers.gem import GemVersion

        return GemVersion(version)
    import semver

    if prerelease := GO_PRERELEASE.fullmatch(version):
        version = f"{prerelease[1]}.0-{prerelease[2]}.{prerelease[3]}"
    return semver.Version.parse(version, optional_minor_and_patch=True)


def _turning_points(requirement: str, span: Span) -> Iterator[str]:
    """The versions at which a stretch of admitted versions can begin: each bound, and the releases just after it.

    If two sets of stretches overlap, the overlap begins at one of these. So the libraries need only test versions.
    """
    literals = LITERAL.findall(requirement)
    yield from literals
    yield "0.0.0"
    for bound in [*literals, span.lower]:
        if numbers := re.search(r"\d+(?:\.\d+)*", bound):
            release = [int(number) for number in numbers[0].split(".")]
            release += [0] * (3 - len(release))
            yield ".".join(map(str, release))
            for place, number in enumerate(release):
                later = [*release[:place], number + 1] + [0] * (2 - place)
                yield ".".join(map(str, later))
