"""The shapes of plans and ideas, as they are stored and as the tools return them."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from graftwork.classifiers.verdict import DependencyChange, Kind, Mention
from graftwork.evolution.attempts.shapes import Attempt
from graftwork.pipeline.candidates.joining import Upgrade
from graftwork.pipeline.candidates.shapes import Entry, Status


class Evidence(TypedDict):
    item: str
    quote: str
    source: str
    date: str | None
    place: str
    """The page, section or line of a long text."""
    line: NotRequired[int]
    """Where the quote starts in the item's text."""


class Symbol(TypedDict):
    id: str
    name: str
    path: str
    line: int


class Target(Symbol):
    end_line: int
    excerpt: str
    excerpt_line: int
    """Where the excerpt starts."""


class Prior(TypedDict):
    """Signs that the project does this already, or depends on something that does."""

    found: list[Mention]
    missing: list[str]
    dependencies: list[str]
    likely: bool
    """The project has it already, as the first of `found` shows."""


class Step(TypedDict):
    symbol: Symbol
    change: str


class Draft(TypedDict):
    """What an LLM proposed, less whatever failed verification."""

    summary: str
    steps: list[Step]
    risks: list[str]
    acceptance_tests: list[str]
    dropped: int


class Findings(TypedDict):
    """What a Plan node stores. It holds words of its own item only, so they go when that item does."""

    evidence: list[Evidence]
    headline: str
    """The one quote for a list; empty where there is no evidence."""
    targets: list[Target]
    dependents: list[Symbol]
    """The nearest few."""
    dependent_count: int
    tests: list[Symbol]
    """The nearest few."""
    test_count: int
    counts_cut: bool
    """The two counts are lower bounds."""
    blind_spots: list[str]
    """What the code graph cannot see, so that the dependents may be more."""
    prior: Prior
    checks: list[str]
    draft: Draft | None
    planned_at: str
    part: NotRequired[str]
    """In a monorepo, the part that its first target is in."""


class Plan(Findings):
    markdown: str
    stale: bool
    """Its code or its source has changed since; the next `evolve` refreshes it."""


class Origin(TypedDict):
    item: str
    name: str
    """In an idea it says the change; elsewhere it is the item's own."""
    source: str
    """The URL where there is one, else the file."""
    author: str | None
    date: str | None
    relayed: bool
    """A model supplied the text, so it is never quoted."""


class Idea(Origin):
    id: str
    status: Status | None
    """Null for an item that is no candidate."""
    kind: Kind
    title: str
    """The item's name."""
    quote: str
    """The sentence that states the claim; empty if there is none that may be quoted."""
    evolution_score: float
    relevance: float
    novelty: float
    substance: float
    urgent: bool
    part: str | None
    """In a monorepo, the folder of the part that it is for; `.` for the one at the top."""
    dependency: DependencyChange | None
    upgrade: Upgrade | None
    """Set where one upgrade settles several advisories. A decision on the first of them is one on them all."""
    why: str
    support: int
    """How many further items carry the same idea, reposts included."""
    merged_into: str | None
    set_aside_because: str | None
    closed_because: str | None
    plan: Plan | None


class Ideas(TypedDict):
    ideas: list[Idea]
    truncated: bool
    better_waiting: int
    """How many ideas with no plan yet rank above some that are listed."""


class Reached(Symbol):
    role: Literal["target", "dependent", "test"]
    depth: int


class Dependency(TypedDict):
    """`source` depends on `target`."""

    source: str
    target: str


class BlastRadius(TypedDict):
    nodes: list[Reached]
    edges: list[Dependency]
    truncated: bool


class Sibling(TypedDict):
    """Another claim of the same item."""

    id: str | None
    """Null for a claim that is no idea."""
    name: str
    status: Status | None
    evolution_score: float
    why: str


class Shown(Idea):
    other_claims: list[Sibling]
    text: str
    text_truncated: bool
    concepts: list[str]
    supporters: list[Origin]
    """The first few of `support` that have a text of their own."""
    decisions: list[Entry]
    attempts: list[Attempt]
    """The oldest first."""
    blast_radius: BlastRadius
    markdown: str
    """An issue body."""
    prompt: str
    """A brief for a coding agent, with the outside text fenced as untrusted."""


class Cycle(TypedDict):
    """One run of `evolve`: the ids of the candidates, by what became of them."""

    cycle: str
    analyzed: list[str]
    refreshed: list[str]
    merged: list[str]
    set_aside: list[str]
    faded: list[str]
    waiting: int
    """How many ideas still have no plan."""
    notes: list[str]
