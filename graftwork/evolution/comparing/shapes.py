"""The shape of a comparison, as the tool returns it."""

from typing_extensions import TypedDict

from graftwork.classifiers.verdict import Mention
from graftwork.core.report import Report
from graftwork.evolution.shapes import Symbol
from graftwork.pipeline.candidates.shapes import Status


class Citation(TypedDict):
    """A place where the outside repository tells of a feature."""

    item: str
    path: str
    line: int
    commit: str | None
    """Null for a folder that is no git checkout, and for a file with changes that are not committed."""
    url: str | None
    """That line at that commit, where the host has such addresses."""
    quote: str


class Feature(TypedDict):
    name: str
    quote: str
    sources: list[Citation]
    """The quoted one first."""


class Gap(Feature):
    """What they have and the project lacks. It is an idea, which `show` and `review` take by its id."""

    id: str
    status: Status
    evolution_score: float
    why: str
    where: Symbol | None
    """Where it would go in the project's code, if any place stands out."""
    part: str | None
    """In a project of several parts, the folder of the one that it is for."""


class Shared(Feature):
    """What both have."""

    evidence: Mention
    """Where the project has it."""


class Licence(TypedDict):
    name: str | None
    """Its SPDX id; null if there is none, or it is not recognised."""
    path: str | None
    warning: str | None
    """Set where their terms may forbid taking their code into the project."""


class Comparison(TypedDict):
    repository: str
    item: str
    """The repository's id, by which `forget` removes all of it."""
    source: str
    commit: str | None
    licence: Licence
    ideas: list[Gap]
    """Best first."""
    shared: list[Shared]
    truncated: bool
    left_out: list[str]
    """What was not read, and why, in sentences."""
    report: Report
    markdown: str
    """An issue body."""
