"""Reads from an advisory's prose which versions are affected."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from graftwork.code.dependencies import versions
from graftwork.code.dependencies.fixed_versions import branches, in_order
from graftwork.code.dependencies.versions import Span
from graftwork.text.fences import without_fences

OPENING = 300
NUMBER = r"\d+(?:\.\d+){1,3}(?:-?(?:a|b|rc|alpha|beta|dev|post|pre|M|RC)[.-]?\d*\b|\.Final|\.RELEASE|-\d[\w.-]*\w)?"
ONE = rf"(?:v|go)?{NUMBER}(?!\.?[\dx*])"
WORDS = r"(?:(?:the|following|versions?|releases?|of|(?P<product>[\w@./-]+))[:,]? +){0,4}?"
FURTHER = rf"(?:,? (?:and|or) |, ?| ?/ ?)(?:[\w-]+ )??(?:>= ?)?{ONE}(?! (?:before|through|prior to|up to)\b)"
LIST = rf"(?P<versions>{ONE}(?:{FURTHER}){{0,20}})"
FIXED = [
    re.compile(rf"(?i)\b(?:cherry.?pick|backport)\w*\b[\w ]{{0,30}}? (?:on|in|to) {WORDS}{LIST}"),
    re.compile(
        rf"(?i)\b(?:fix(?:ed|es)?|patch(?:ed|es)?|resolved|addressed|corrected)\b"
        rf"[\w ]{{0,30}}? (?:in|with|as of) {WORDS}{LIST}"
    ),
    re.compile(rf"(?i)\b(?:patched|fixed)(?: versions?)?\W{{1,6}}(?:>= ?)?{LIST}"),
    re.compile(rf"(?i)\b(?:upgrad|updat)\w+ (?:[\w-]+ )?to {WORDS}(?:>= ?)?{LIST}"),
    re.compile(
        rf"(?i)(?<![\w.]){LIST},? (?:\w+ ){{0,2}}?"
        r"(?:fix|patch|address|resolve|(?:contain|include)s? (?:a )?(?:fix|patch))"
    ),
]
BEFORE = re.compile(rf"(?i)(?:\b(?:before|prior to|(?:earlier|older|lower|less) than|below) {WORDS}|< ?(?!=)){LIST}")
THROUGH = [
    re.compile(rf"(?i)(?:\b(?:through|thru|up to(?:,? and including,?)?) {WORDS}|(?:<=|≤) ?){LIST}"),
    re.compile(
        rf"(?i)(?<![\w.]){LIST},? \(?(?:and|or) (?:all )?"
        r"(?:earlier|before|prior|below|older|lower)\b(?! (?:to|than) | v?\d)"
    ),
    re.compile(rf"(?i)(?<![\w.]){ONE} (?:to|-|–) {LIST}"),
    re.compile(rf"(?i)\bbetween (?:versions? )?{ONE} and {LIST}"),
]
INTRODUCED = [
    re.compile(rf"(?i)\b(?:from|since|starting (?:in|with|from|at)|introduced in|beginning (?:in|with)) {WORDS}{LIST}"),
    re.compile(rf"(?i)(?<![\w.]){LIST},? (?:and|or) (?:later|newer|above),? (?:and|but) "),
    re.compile(rf"(?i)(?<![\w.])(?P<versions>{ONE}) (?:before|through|thru|to|-|–|up to|prior to) (?:version )?v?\d"),
    re.compile(rf"(?i)\bbetween (?:versions? )?(?P<versions>{ONE})"),
    re.compile(rf"(?:>=?|≥) ?(?P<versions>{ONE}),? ?(?:and )?[<≤]"),
]
FOUND_IN = re.compile(rf"(?i)(?<=[\w,)] ){LIST}")
"""A report that only says where a flaw was found. Older versions are taken to have it too."""
BRANCH = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)?)\.[x*] (?:before|through|prior to)\b")
OTHER_PRODUCT = re.compile(
    r"(?i)\b(python|node(?:\.js)?|java|jdk|go|rust|php|ruby|tls|sslv?|openssl|http|cvss|windows)[ /v:]*$"
)
REQUIREMENTS = re.compile(r"(?m)^(patched|unaffected) *= *\[([^\]]*)\]")
LINK_TARGET = re.compile(r"\]\([^)\s]*\)|https?://\S+|[`*\[\]\"]")


class Range(NamedTuple):
    spans: tuple[Span, ...]
    fixed: tuple[str, ...]


def range_in(text: str, ecosystem: str, is_own_name: Callable[[str], bool], fixed: Iterable[str] = ()) -> Range | None:
    """None if the text states no versions. `fixed` are those that its title or headings give."""
    if listed := REQUIREMENTS.findall(text):
        return _outside(dict(listed), ecosystem)
    prose = " ".join(LINK_TARGET.sub("", without_fences(text)).split())

    def stated(patterns: list[re.Pattern[str]]) -> list[str]:
        return in_order(_versions_in(prose, patterns, is_own_name), ecosystem)

    fixes = in_order([*fixed, *stated(FIXED), *stated([BEFORE])], ecosystem)
    starts = in_order([*stated(INTRODUCED), *BRANCH.findall(prose)], ecosystem)
    if fixes:
        return Range(branches(fixes, starts, ecosystem), tuple(fixes))
    if lasts := stated(THROUGH) or in_order(_versions_in(prose[:OPENING], [FOUND_IN], is_own_name), ecosystem)[-1:]:
        spans = branches(lasts, starts, ecosystem)
        return Range(tuple(span._replace(includes_upper=True) for span in spans), ())
    return None


def _versions_in(prose: str, patterns: list[re.Pattern[str]], is_own_name: Callable[[str], bool]) -> list[str]:
    found = []
    for pattern in patterns:
        for match in pattern.finditer(prose):
            start = match.start("versions")
            other = OTHER_PRODUCT.search(prose, max(start - 12, 0), start)
            other = other or OTHER_PRODUCT.search(prose, max(match.start() - 12, 0), match.start())
            if not other or is_own_name(other[1]):
                found += re.findall(rf"(?<![\w.])(?:v|go)?({NUMBER})", match["versions"])
    return found


def _outside(requirements: dict[str, str], ecosystem: str) -> Range:
    """RustSec lists the versions that are safe. Between two of their bounds, all are safe or none is."""
    safe = re.findall(r'"([^"]+)"', " ".join(requirements.values()))
    bounds = in_order((bound for requirement in safe for bound in _bounds(requirement)), ecosystem)
    spans = []
    for lower, upper in zip(["0.0.0", *bounds], [*bounds, ""], strict=True):
        if not any(versions.satisfies(ecosystem, lower, requirement) for requirement in safe):
            spans.append(Span(lower, upper))
    return Range(tuple(spans), tuple(re.findall(rf"(?:>= ?|\^|\")({NUMBER})", requirements.get("patched", ""))))


def _bounds(requirement: str) -> list[str]:
    bounds = []
    for version in re.findall(rf"{NUMBER}|\d+", requirement):
        major, minor, patch = map(int, re.findall(r"\d+", f"{version}.0.0")[:3])
        bounds += [version, f"{major}.{minor}.{patch + 1}", f"{major}.{minor + 1}.0", f"{major + 1}.0.0"]
    return bounds
