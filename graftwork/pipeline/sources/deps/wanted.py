"""Which of a package's releases to read, and which tag is which release. It does no I/O."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from graftwork.code.dependencies import versions

WITH_NO_BOUND = 5
"""How many of the newest releases are read where the manifest admits any version."""
TAG = re.compile(r"(?P<prefix>.*?)(?:^|[-_/@ ]|(?<![a-z])[vr]\.?)(?P<version>\d+(?:[._]\d+)+(?:[-+.]?[\w.-]+)?)", re.I)
PLAIN_PREFIXES = {"", "v", "rel", "release", "releases", "version"}


@dataclass(frozen=True)
class Wanted:
    """The releases of one package that are newer than the project's. It waits in a queue as JSON."""

    ecosystem: str
    name: str
    floor: str
    """The project's version, or else the oldest that its range admits. Empty if it admits any."""
    published: dict[str, str] = field(default_factory=dict)
    """When each newer version came out. Empty if no one has said which there are."""
    is_current: bool = False
    repository: str = ""
    """`owner/name` on GitHub."""
    links: list[str] = field(default_factory=list)
    """Files that the package's own metadata links to, of which one may be its changelog."""

    def newer(self, candidates: Iterable[str], newest: str = "") -> list[str]:
        """The stable versions above the floor, newest first. `newest` is the one that the registry installs."""
        span = versions.Span(self.floor, newest, includes_upper=True, includes_lower=False)
        found = [version for version in candidates if versions.within(self.ecosystem, version, span)]
        stable = [version for version in found if not versions.is_prerelease(self.ecosystem, version)]
        stable.sort(key=lambda version: versions.sort_key(self.ecosystem, version), reverse=True)
        return stable if self.floor else stable[:WITH_NO_BOUND]

    def chosen(self, seen: Iterable[str], most: int) -> list[str]:
        """At most `most` versions. Major and minor releases go first, since it is they that remove and deprecate."""
        return sorted(self.newer(self.published or set(seen)), key=_depth)[:most]

    def spelling_of(self, version: str) -> str:
        """The version as the registry spells it. Empty if the registry's list lacks it."""
        if not self.published:
            return version
        return self._spellings.get(versions.sort_key(self.ecosystem, version), "")

    @cached_property
    def _spellings(self) -> dict[object, str]:
        return {versions.sort_key(self.ecosystem, version): version for version in self.published}

    @property
    def newest(self) -> str:
        return next(iter(self.newer(self.published)), "")

    @property
    def short_name(self) -> str:
        return re.split(r"[/:]", re.sub(r"/v\d+$", "", self.name))[-1]

    @property
    def folder(self) -> str:
        """Where a Go module lies in its repository."""
        inside = self.name.lower().partition(self.repository)[2] if self.ecosystem == "go" else ""
        return re.sub(r"/v\d+$", "", inside).strip("/")

    @property
    def is_namesake(self) -> bool:
        """Whether the repository is named for the package, whose releases its plain tags then are."""
        return not self.folder and _letters(self.short_name) in _letters(self.repository.partition("/")[2])

    def tagged(self, tags: Collection[str]) -> dict[str, tuple[str, bool]]:
        """For each of the package's tags: its version, and whether it names the package, as `pkg@1.2.3` does."""
        own = {_letters(self.folder)} if self.folder else {_letters(self.name), _letters(self.short_name)}
        found = {}
        for tag in tags:
            if not (parts := TAG.fullmatch(tag)):
                continue
            prefix = _letters(parts["prefix"])
            if prefix in own or (prefix in PLAIN_PREFIXES and not self.folder):
                found[tag] = parts["version"].replace("_", "."), prefix in own
        return found


def _depth(version: str) -> int:
    """0 for a major release, 1 for a minor one, and 2 for a patch."""
    numbers = [int(number) for number in re.findall(r"\d+", version)]
    return min(2, max((place for place, number in enumerate(numbers) if number), default=0))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
