"""What readers yield. All of it is plain data, so that it can wait in a queue.

A reader is a module in `sources/` with `read(ref, engine) -> Iterator[Found]`. It raises SourceError or
TransientError when the whole reference fails, and yields an Outcome when one part of it does.
"""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from graftwork.graph.model import Edge, Node, Patch, Props, digest

Status = Literal["added", "updated", "unchanged", "skipped", "failed"]
NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Ref:
    """Something to read."""

    kind: str
    """The reader's module under `sources/`, such as `records` or `x.lines`."""
    location: str
    remote: bool = False
    """Reading it waits on the network."""
    discovered: bool = False
    """A watch, crawl or search found it; the user did not hand it in."""
    data: dict[str, Any] = field(default_factory=dict)
    """JSON values that the reader understands."""


@dataclass
class Item:
    """A text to classify and store. It owns its node, its edges and its passages."""

    id: str
    label: str
    title: str
    text: str
    source: str
    content_type: str = "document"
    """One of the classifier's source types."""
    props: Props = field(default_factory=dict)
    """Further JSON properties: url, record_id, published_at, name (where it differs from the title), ..."""
    edges: list[Edge] = field(default_factory=list)
    shared: list[Node] = field(default_factory=list)
    places: list[tuple[int, str]] = field(default_factory=list)
    """Where each page or section starts in the text, and its name."""
    whole: bool = True
    first_hand: bool = True
    discovered: bool = False
    group: str = ""
    follow: list[Ref] = field(default_factory=list)
    """Read these too, if the item turns out to be promising."""

    def __post_init__(self) -> None:
        self.title, self.text = " ".join(clean(self.title).split()), clean(self.text).strip()

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Item":
        parts: dict[str, Any] = {
            "edges": [Edge(*edge) for edge in row["edges"]],
            "shared": [Node(*node) for node in row["shared"]],
            "places": [tuple(place) for place in row["places"]],
            "follow": [Ref(**ref) for ref in row["follow"]],
        }
        return cls(**row | parts)

    @property
    def rank(self) -> int:
        """Of two copies the higher wins: whole over cut, first-hand over relayed, handed in over discovered."""
        return 4 * self.whole + 2 * self.first_hand + (not self.discovered)

    @property
    def forgotten_as(self) -> list[str]:
        """The ids that bar it once they are forgotten: its own and its authors'."""
        return [self.id, *(edge.target for edge in self.edges if edge.type == "CREATED_BY_PERSON")]

    @property
    def fingerprint(self) -> str:
        return digest(self.label, self.title, self.text, self.content_type, self.props, self.edges, self.places)


class Outcome(NamedTuple):
    status: Status
    item: str
    reason: str = ""
    times: int = 1
    transient: bool = False


class Listing(NamedTuple):
    """Everything that a group now holds. Its other owners are pruned."""

    group: str
    owners: list[str]


class Checkpoint(NamedTuple):
    """State to save, such as a cursor, once everything read so far is safely in the store."""

    kind: str
    key: str
    value: Any


class Forget(NamedTuple):
    """Items that their source has withdrawn. They are erased, as by `forget`."""

    ids: list[str]


Found = Item | Ref | Outcome | Patch | Listing | Checkpoint | Forget


def file_item_id(path: str, record_id: str = "") -> str:
    """The id of the item that is read from a file, or from one record in it."""
    return f"article:{digest('file', path, record_id)}"


def clean(text: str) -> str:
    """Without the characters that no store or JSON file can hold."""
    return NOT_TEXT.sub("", text) if "\x00" in text or not text.isascii() else text
