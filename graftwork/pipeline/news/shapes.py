"""What goes into the assessment of dependency news, and what comes out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from graftwork.code.dependencies import Dependency

Change = Literal["advisory", "removal", "deprecation", "behaviour"]
Verb = Literal["removes", "deprecates", "renames", "moves", "replaces", "changes"]
IDEA_WORTH = 0.6
"""A finding that is worth less is shown with its item, but is no idea."""


@dataclass(frozen=True)
class NewsItem:
    title: str
    text: str
    source: str = ""
    props: Mapping[str, Any] = field(default_factory=dict)


class Place(NamedTuple):
    path: str
    line: int
    symbol_id: str = ""


class Quiet(NamedTuple):
    """A span of the text that is dependency news, but does not touch the project."""

    start: int
    end: int
    why: str


@dataclass(frozen=True)
class Finding:
    """One entry of the news, with the lines of the project that it touches."""

    key: str
    """Distinct within the item, and the same whatever happens to the code."""
    identity: str
    """Equal in two items only for the same advisory, or the same change of the same API."""
    name: str
    start: int
    end: int
    package: str
    version: str
    """The project's version of the package, or its declared range, or nothing."""
    change: Change
    replacement: str
    worth: float
    urgent: bool
    why: str
    places: list[Place]
    """Every use, tests last, and the manifest where the version matters."""
    aliases: tuple[str, ...] = ()
    """Identities that another item may give this advisory. Two advisories that only share an alias are not one."""


@dataclass(frozen=True)
class News:
    about: Dependency | None = None
    """The dependency that the item is news of."""
    findings: list[Finding] = field(default_factory=list)
    """The best first."""
    quiet: list[Quiet] = field(default_factory=list)
    why_quiet: str = ""
    foreign: bool = False
    """The item is release notes or an advisory of a package that the project does not use."""
    watch: bool = False
    """The item is dependency news of some package, so a change of the code or of a version may change the answer."""
