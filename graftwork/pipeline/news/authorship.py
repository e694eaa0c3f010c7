"""Whose changelog a text is, by its own words, where neither its title nor its address says so."""

import re
from collections import Counter

from graftwork.code.uses import parts_of
from graftwork.pipeline.news.packages import Package, Stack, oldest_of, series_of
from graftwork.pipeline.news.reading.outline import VERSION
from graftwork.pipeline.news.words import folded, is_telling

OPENING = 400
WORD_ALONE = re.compile(r"(?<![\w./-])[A-Za-z][\w-]*+(?:\.js)?+(?![ `]*(?:[<>=@~^]|v?\d))")
OWN_LINK = re.compile(r"github\.com/[\w.-]+/([\w.-]+)/(?:issues|pull|compare|commit|releases|security)/")
RELEASE_LINE = re.compile(rf"(?m)^(?:#+ |Version |Release )?[*\[]*v?({VERSION})\b")
LEAST_MENTIONS = 3
LEAST_RELEASES = 3
LEAST_LINKS = 2
LEAST_APIS = 3
FAR_AHEAD = 2
"""A product that is built on the project's packages names the APIs of several. A package names mostly its own."""


def author_of(text: str, stack: Stack) -> Package | None:
    return _most_named(text, stack) or _most_linked(text, stack) or _by_apis(text, stack)


def _most_named(text: str, stack: Stack) -> Package | None:
    """A changelog names other packages with a version beside them, and its own without."""
    by_package: Counter[Package] = Counter()
    own = 0
    for word, count in Counter(WORD_ALONE.findall(text)).items():
        if folded(word) == folded(stack.project_name):
            own += count
        elif stack.is_name(word) and (package := stack.named(word)):
            is_proper = word[0].isupper() or re.search(rf"{re.escape(word)}\.\w", text)
            by_package[package] += count if is_proper else 0
    for package, count in by_package.most_common(2):
        opens_with_it = re.search(rf"(?m)^{re.escape(package.label)} ", text[:OPENING])
        is_likely = opens_with_it or (not package.runtime and could_be_history_of(package, text))
        if count >= max(LEAST_MENTIONS, own + 1) and is_likely and _requirements_of(package, text) < LEAST_MENTIONS:
            return package
    return None


def _most_linked(text: str, stack: Stack) -> Package | None:
    for name, count in Counter(OWN_LINK.findall(text)).most_common(1):
        package = stack.named(name)
        if package and count >= LEAST_LINKS and _lists_our_series(package, text):
            return package
    return None


def _by_apis(text: str, stack: Stack) -> Package | None:
    """The package of which it names far more of the APIs that the project uses than of any other."""
    words = set(re.findall(r"\w+", text))
    named = Counter({each: len(_telling_apis(each, stack) & words) for each in stack.packages if not each.runtime})
    for package, count in named.most_common(1):
        is_far_ahead = all(count >= FAR_AHEAD * named[other] for other in named if other is not package)
        if count >= LEAST_APIS and is_far_ahead and _lists_our_series(package, text):
            return None if _requirements_of(package, text) else package
    return None


def could_be_history_of(package: Package, text: str) -> bool:
    """The history of a package lists the version that the project has."""
    releases = {_without_zeros(release) for release in RELEASE_LINE.findall(text)}
    ours = {_without_zeros(d.version.lstrip("v")) for d in package.dependencies if d.version}
    return len(releases) < LEAST_RELEASES or not ours or bool(ours & releases)


def _lists_our_series(package: Package, text: str) -> bool:
    """Whether it is a history, with a release of the project's major and minor version."""
    releases = RELEASE_LINE.findall(text)
    ours = {series_of(oldest_of(dependency)) for dependency in package.dependencies}
    return len(releases) >= LEAST_RELEASES and not ours.isdisjoint(map(series_of, releases))


def _requirements_of(package: Package, text: str) -> int:
    """How often it asks for a version of the package, as only one that depends on it does."""
    name = re.escape(package.label)
    return len(re.findall(rf"(?i)(?<![\w./-]){name}`? ?(?:[<>=@~^]+ ?|to )v?\d", text))


def _telling_apis(package: Package, stack: Stack) -> set[str]:
    used = [name for root in package.import_names for name in stack.uses.names_under(root)]
    parts = {part for name in used for part in parts_of(name)}
    in_its_name = {part for root in package.roots for part in root}
    return set(filter(is_telling, parts - in_its_name))


def _without_zeros(version: str) -> str:
    return re.sub(r"(?:\.0)+$", "", version)
