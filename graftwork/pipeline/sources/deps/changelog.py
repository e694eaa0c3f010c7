"""Finds a repository's changelog, and cuts it into releases."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from graftwork.pipeline.candidates.release_dates import UNDERLINE, date_of_heading, is_heading
from graftwork.pipeline.sources.deps.wanted import Wanted
from graftwork.text.fences import fenced_lines

USUAL_PATHS = {
    "pypi": "CHANGELOG.md CHANGES.rst CHANGELOG.rst HISTORY.md CHANGES.md docs/changelog.rst docs/changelog.md",
    "npm": "CHANGELOG.md History.md HISTORY.md changelog.md",
    "go": "CHANGELOG.md CHANGES.md",
    "cargo": "CHANGELOG.md RELEASES.md",
    "maven": "CHANGELOG.md CHANGES.md",
}
WORDS = r"(?:change[-_]?log|changes|history|news|releases|release[-_]?notes|whats?[-_]?new)"
CHANGELOG = re.compile(rf"(?i)(?:^|/){WORDS}(?:\.(?:md|markdown|rst|txt))?$")
ONE_RELEASE = re.compile(rf"(?i)(?:^|/){WORDS}(?:/[\w.]+/|/)?[a-z]*[-_]?(\d+(?:\.\d+)+)(?:-notes)?\.(?:md|rst|txt)$")
DOCS_FOLDER = re.compile(r"(?i)(?:docs?|documentation)(?:/[\w-]+){0,2}|")
VERSION = r"(?P<version>\d+\.\d+(?:\.\d+)*(?:[-.+]?[A-Za-z][\w.]*)?)"
NEW_IN = r"(?:changes|(?:what\W?s )?new) (?:in|with|for)(?: [a-z-]+(?= ))?"
LEAD = rf"(?:(?:version|release|{NEW_IN}|\d{{4}}-\d\d-\d\d|NAME)[\s:,@-]*){{0,2}}"
"""What may stand before the version in a release's heading."""


def likely_paths(package: Wanted, links: Iterable[str]) -> Iterator[str]:
    """Where to look before paying for a listing of the repository's files."""
    linked = re.compile(rf"(?i)github\.com/{re.escape(package.repository)}/blob/[^/\s]+/([\w./-]*\w)")
    paths = [path for link in links for path in linked.findall(link) if CHANGELOG.search(path)]
    yield from [path for path in dict.fromkeys(paths) if _belongs(package, path)][:2]
    if package.folder:
        yield f"{package.folder}/CHANGELOG.md"
        return
    if not package.is_namesake or package.ecosystem in ("npm", "cargo"):
        holder = {"npm": "packages/", "cargo": "crates/"}.get(package.ecosystem)
        yield from (f"{above}{package.short_name}/CHANGELOG.md" for above in dict.fromkeys([holder or "", ""]))
    yield from USUAL_PATHS[package.ecosystem].split()


def listed_paths(package: Wanted, paths: Iterable[str]) -> list[str]:
    """The package's changelogs among a repository's files, with those in its own folder first."""
    found = [path for path in paths if CHANGELOG.search(path) and _belongs(package, path)]
    return sorted(found, key=lambda path: (not is_in_own_folder(package, path), path.count("/"), path))[:3]


def release_paths(package: Wanted, paths: Iterable[str]) -> dict[str, str]:
    """By version, where a project keeps a file for each release, as in `docs/releases/4.2.txt`."""
    matches = filter(None, map(ONE_RELEASE.search, paths)) if package.is_namesake else ()
    return {found[1]: found.string for found in matches}


def is_in_own_folder(package: Wanted, path: str) -> bool:
    folder = path.rpartition("/")[0].lower()
    return folder == package.folder if package.folder else package.short_name.lower() in folder.split("/")


def sections(text: str, package: Wanted) -> dict[str, str]:
    """Each release's notes, by the version as its heading spells it."""
    lines = text.split("\n")
    starts = _headings(lines, package)
    found_sections: dict[str, str] = {}
    for (start, version), (end, _) in pairwise([*starts, (len(lines), "")]):
        body = lines[start + 1 : end]
        if body and UNDERLINE.fullmatch(body[0]):
            body = body[1:]
        found_sections.setdefault(version, _trimmed(body))
    return found_sections


def dates(text: str, package: Wanted) -> dict[str, str | None]:
    """Each release's day, under the same keys."""
    lines = text.split("\n")
    return {version: date_of_heading(lines, number) for number, version in reversed(_headings(lines, package))}


def _headings(lines: list[str], package: Wanted) -> list[tuple[int, str]]:
    """The line at which each release begins, and its version."""
    lead = LEAD.replace("NAME", re.escape(package.short_name))
    heading = re.compile(rf"(?i)[\s#=*_`\[]*{lead}[*_`\[]*v?{VERSION}(?![\w.]*\w)")
    candidates = [(number, found["version"]) for number, line in _prose(lines) if (found := heading.match(line))]
    if marked := [(number, version) for number, version in candidates if is_heading(lines, number)]:
        return marked
    # In plain text a release begins at the margin, after an empty line.
    return [(n, version) for n, version in candidates if lines[n][0] != " " and not lines[n - 1].strip()]


def _belongs(package: Wanted, path: str) -> bool:
    is_general = DOCS_FOLDER.fullmatch(path.rpartition("/")[0]) is not None and not package.folder
    return is_general or is_in_own_folder(package, path)


def _prose(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not in a fenced block."""
    fenced = fenced_lines("\n".join(lines))
    for number, line in enumerate(lines):
        if number not in fenced:
            yield number, re.sub(r"</?\w[^>]*>", "", line[:300])


def _trimmed(body: list[str]) -> str:
    """Without the labels and rules that belong to the next heading."""
    while body and (not body[-1].strip() or UNDERLINE.fullmatch(body[-1]) or re.match(r"\.\. _.*:$|<a ", body[-1])):
        body.pop()
    return "\n".join(body).strip("\n")
