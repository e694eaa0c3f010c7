"""What the readers of manifests and lockfiles return."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """One package, as one file names it. It never holds a URL, since a URL may hold a password."""

    name: str
    requirement: str = ""
    version: str = ""
    line: int = 0
    direct: bool = True
    dev: bool = False
    origin: str = ""
    """Empty for the public registry; see `origins`."""
    alias: str = ""
    """The name that the code imports it by, where the file gives it another."""
    runtime: bool = False
    needs: Sequence[str] = ()
    """In a lockfile, the names of the packages that this one brings in."""
    answers: Sequence[str] = ()
    """In a lockfile, the requests that this version answers, as `request_in` and `request_for` spell them."""
    inherited: bool = False
    """Whether the workspace's or the parent's manifest holds its range and origin."""
    traced: bool = False
    """Whether the file says which index served it. If not, an empty origin only means that none is named."""
    template: str = ""
    """Its version, where that has a variable which the file does not set: `${log.version}`."""


class Declaration(NamedTuple):
    ecosystem: str
    entries: Sequence[Entry] = ()
    name: str = ""
    description: str = ""
    aliases: Mapping[str, list[str]] = {}
    searched: str = ""
    """As an origin, the indexes that are searched for all of its packages, besides or instead of the public one."""
    groups: Sequence[str] = ()
    """The Maven groups that the project publishes under."""
    variables: Mapping[str, str] = {}
    """The versions that it gives a name, which the builds in the folders below may use."""


def request_in(folder: str, name: str) -> str:
    """A request for a package by the manifest in a folder, which is relative to the lockfile."""
    return f"{folder.strip('/') or '.'}:{name}"


def request_for(name: str, requirement: str) -> str:
    return f"{name}@{requirement}"


def runtime_entry(name: str, requirement: Any, line: int, version: str = "") -> list[Entry]:
    """The runtime as a dependency, if the manifest names a version of it."""
    if not string(requirement) and not version:
        return []
    return [Entry(name, string(requirement), version, line, runtime=True)]


def string(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def as_list(value: Any) -> list[Any]:
    """A list, or the lines of a text. Anything else holds nothing."""
    if isinstance(value, str):
        return value.splitlines()
    return value if isinstance(value, list) else []


def python_name(name: str) -> str:
    """The normal form of a distribution's name (PEP 503)."""
    return re.sub(r"[-_.]+", "-", name).lower()


class Lines:
    """Finds the line of something in a file whose parser does not tell."""

    def __init__(self, text: str) -> None:
        self.text = text

    def at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def of(self, *patterns: str, after: str = "") -> int:
        """The first line that matches, by the first pattern that does, from where `after` matches. Else 1."""
        section = re.search(after, self.text, re.M) if after else None
        for pattern in patterns:
            if found := re.compile(pattern, re.M).search(self.text, section.start() if section else 0):
                return self.at(found.end() - 1)
        return 1

    def of_key(self, key: str, after: str = "") -> int:
        """The line of a key in TOML, or of a table that is named for it."""
        return self.of(rf"""(?:^[ \t]*|\.)["']?{re.escape(key)}["']?[ \t]*[=.\]]""", after=after)

    def each(self, pattern: str) -> list[tuple[int, re.Match[str]]]:
        """Every match with its line, in one pass."""
        found = []
        line = 1
        counted = 0
        for match in re.finditer(pattern, self.text, re.M):
            line += self.text.count("\n", counted, match.start())
            counted = match.start()
            found.append((line, match))
        return found
