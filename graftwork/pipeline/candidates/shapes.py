"""A candidate as it is stored: its ids, its states, and the decisions that are recorded on it."""

from typing import Any, Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from graftwork.classifiers.verdict import WHOLE, ClaimVerdict, Kind
from graftwork.graph.model import Node, digest
from graftwork.pipeline.excerpts import repository_of

CANDIDATE = "EvolutionCandidate"
Status = Literal[
    "pending", "analyzed", "merged", "set_aside", "faded", "closed", "accepted", "dismissed", "implemented"
]
OPEN: tuple[Status, ...] = "pending", "analyzed"
DECIDED: tuple[Status, ...] = "accepted", "dismissed", "implemented"
Choice = Literal["accept", "dismiss", "implemented"]
CLAIM_MARK = "#claim:"
FIXED_IN = "fixed in "


class Decision(TypedDict):
    decision: Choice
    reason: str
    at: str


class Entry(TypedDict):
    """A line of an idea's record. An `undo` takes back the last decision that still stands."""

    decision: Choice | Literal["undo"]
    reason: str
    at: str
    undoes: NotRequired[str]
    """Once records have been merged: the time and choice of the decision that this takes back."""
    delegated: NotRequired[bool]
    """It came from an agent, or from a remote caller without the admin right."""


class Address(NamedTuple):
    """Which claim of which item an idea is."""

    item: str
    key: str = WHOLE

    @property
    def idea_id(self) -> str:
        return f"idea:{digest(*(self if self.key else [self.item]))[:12]}"

    @property
    def record_key(self) -> str:
        """Where its decisions are recorded."""
        return f"{self.item}{CLAIM_MARK}{self.key}" if self.key else self.item

    @classmethod
    def of_record(cls, record_key: str) -> "Address":
        item, _, key = record_key.partition(CLAIM_MARK)
        return cls(item, key)


class Identity(NamedTuple):
    """One of the names by which a flaw of a package is known. As text it is a claim's `identity`, or an alias."""

    ecosystem: str
    package: str
    name: str
    """An advisory's id, or FIXED_IN and a release."""

    @property
    def is_release(self) -> bool:
        return self.name.startswith(FIXED_IN)

    def __str__(self) -> str:
        return f"advisory:{self.ecosystem}:{self.package}:{self.name}"

    @classmethod
    def parse(cls, text: str) -> "Identity":
        _, ecosystem, rest = text.split(":", 2)
        package, _, name = rest.rpartition(":")
        return cls(ecosystem, package, name)


class Candidate(NamedTuple):
    """An EvolutionCandidate node, read by its fields."""

    id: str
    props: dict[str, Any]

    @classmethod
    def of(cls, node: Node) -> "Candidate":
        return cls(node.id, node.props)

    @property
    def address(self) -> Address:
        return Address(self.props["item"], self.props.get("claim_key", WHOLE))

    @property
    def item(self) -> str:
        return self.address.item

    @property
    def status(self) -> Status:
        status: Status = self.props["status"]
        return status

    @property
    def kind(self) -> Kind:
        kind: Kind = self.props.get("kind", "technique")
        return kind

    @property
    def score(self) -> float:
        return float(self.props["evolution_score"])

    @property
    def claim(self) -> ClaimVerdict | None:
        """None for an item that is a candidate as a whole, without a claim of its own."""
        claim: ClaimVerdict | None = self.props.get("claim")
        return claim

    @property
    def lead(self) -> str | None:
        """The candidate that it was merged into."""
        lead: str | None = self.props.get("merged_into")
        return lead

    @property
    def upgrade(self) -> str | None:
        """For an advisory that has a fix: the package and the version of it that the project must leave."""
        upgrade: str | None = self.props.get("upgrade")
        return upgrade

    @property
    def origin(self) -> str:
        """The dependency that it is about, else its outside repository, else its item."""
        return str(self.props.get("package", repository_of(self.item)))

    @property
    def is_decided(self) -> bool:
        return self.status in DECIDED

    @property
    def is_urgent(self) -> bool:
        return bool(self.props.get("urgent"))

    @property
    def is_compared(self) -> bool:
        """Whether it has been compared with the others, for merging."""
        return "compared" in self.props


def plan_id(idea_id: str) -> str:
    return f"plan:{idea_id}"
