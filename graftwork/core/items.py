"""What readers yield. All of it is plain data, so that it can wait in a queue.

A reader is a module in `sources/` with `read(ref, engine) -> Iterator[Found]`. It raises SourceError or
TransientError when the whole reference fails, and yields an Outcome when one part of it does. It may read the store,
but it yields whatever is to be written, so a dry run needs nothing of it.
"""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from enum import IntFlag
from functools import cache
from typing import Any, Literal, NamedTuple

from graftwork.errors import TransientError, reason
from graftwork.graph.model import Edge, Node, Patch, Props, digest

Status = Literal["added", "updated", "unchanged", "skipped", "failed"]
LONGEST_TITLE = 1000
NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Ref:
    """Something to read, and how to read it."""

    kind: str
    """The reader's module under `sources/`, such as `records` or `x.lines`."""
    location: str
    remote: bool = False
    """Reading it waits on the network."""
    discovered: bool = False
    """A watch, crawl or search found it; the user did not hand it in."""
    data: dict[str, Any] = field(default_factory=dict)
    """JSON values that only its own reader understands. What several readers share is a field below."""
    _: KW_ONLY
    read_as: str = ""
    """The kind that the user says it is."""
    via: str | None = None
    """None for a URL that was typed. For any other, robots.txt applies, and only this host and port may be private."""
    leaf: bool = False
    """It was found in a folder or behind a link, so the lists of links in it are not followed."""
    group: str = ""
    """The pack, feed or list that it came through."""
    watch: str = ""
    """The id of the watch whose target it is."""
    fresh: bool = False
    """Read it even if it has not changed."""
    note: str = ""
    """What to tell the user about how it is read."""
    crawl: bool = False
    """It is a page of a crawl, so its links are wanted too."""
    offered: bool = False
    """It is the feed that a page named."""
    modified: str | None = None
    """For a page in a sitemap: when it last changed, or empty where the sitemap does not say exactly."""
    cited_by: tuple[str, str] | None = None
    """The id of the item that links to it, and the type of that edge."""
    first_path: str = ""
    """For a file in a project that has moved: where it was in the project's first folder."""

    @property
    def known_as(self) -> str:
        """The location that its items' ids are made from."""
        return self.first_path or self.location

    def to_json(self) -> dict[str, Any]:
        """As it is stored: the options that are set stand among the reader's own data."""
        data = dict(self.data)
        for key, option in _STORED_OPTIONS.items():
            value = getattr(self, option.name)
            if value != option.default:
                data[key] = value
        return {
            "kind": self.kind,
            "location": self.location,
            "remote": self.remote,
            "discovered": self.discovered,
            "data": data,
        }

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> "Ref":
        data = dict(row["data"])
        options = {option.name: data.pop(key) for key, option in _STORED_OPTIONS.items() if key in data}
        if "cited_by" in options:
            options["cited_by"] = tuple(options["cited_by"])
        return cls(row["kind"], row["location"], row["remote"], row["discovered"], data, **options)


_STORED_OPTIONS = {option.name.removeprefix("read_"): option for option in fields(Ref) if option.kw_only}


class Rank(IntFlag):
    """How good a copy of an item is. Of two copies the higher wins, so each flag outweighs all those before it."""

    HANDED_IN = 1
    """The user named it; no watch, crawl or search found it."""
    FIRST_HAND = 2
    """It was read from its own source, not relayed by a feed or a model."""
    WHOLE = 4


@cache
def _rank(whole: bool, first_hand: bool, handed_in: bool) -> Rank:
    """Cached, since joining flags is slow and every item's rank is read several times."""
    rank = Rank(0)
    if whole:
        rank |= Rank.WHOLE
    if first_hand:
        rank |= Rank.FIRST_HAND
    if handed_in:
        rank |= Rank.HANDED_IN
    return rank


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
        self.title = one_line(self.title)
        self.text = clean(self.text).strip()
        if len(self.title) > LONGEST_TITLE:
            self._move_title_to_text()

    def _move_title_to_text(self) -> None:
        """Every passage carries the title, so a text that stands in its place keeps only its opening there."""
        if not self.text.startswith(self.title):
            self.places = [(start + len(self.title) + 2, name) for start, name in self.places]
            self.text = f"{self.title}\n\n{self.text}".strip()
        self.title = f"{self.title[:150].rstrip()}…"

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "edges": [list(edge) for edge in self.edges],
            "shared": [list(node) for node in self.shared],
            "follow": [ref.to_json() for ref in self.follow],
        }

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Item":
        parts: dict[str, Any] = {
            "edges": [Edge(*edge) for edge in row["edges"]],
            "shared": [Node(*node) for node in row["shared"]],
            "places": [tuple(place) for place in row["places"]],
            "follow": [Ref.from_json(ref) for ref in row["follow"]],
        }
        return cls(**row | parts)

    @property
    def url(self) -> str | None:
        """Where a person can read it."""
        return self.props.get("url")

    @url.setter
    def url(self, url: str | None) -> None:
        self.props["url"] = url

    @property
    def published_at(self) -> str | None:
        """As `clock.stamp` writes it."""
        return self.props.get("published_at")

    @published_at.setter
    def published_at(self, stamp: str | None) -> None:
        self.props["published_at"] = stamp

    @property
    def rank(self) -> Rank:
        return _rank(self.whole, self.first_hand, not self.discovered)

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
    """Zero makes it a note to the user. A note of a failure says that only a part of an item could be read."""
    transient: bool = False

    @classmethod
    def of_error(cls, item: str, error: Exception) -> "Outcome":
        return cls("failed", item, reason(error), transient=isinstance(error, TransientError))


class Listing(NamedTuple):
    """Everything that a group now holds. Its other owners are pruned."""

    group: str
    owners: list[str]


class Checkpoint(NamedTuple):
    """State to save, such as a cursor, once the items and references that its reader yields are safely in the store."""

    kind: str
    key: str
    value: Any


class Remember(NamedTuple):
    """State to save at once, which does no harm if the run is then lost."""

    kind: str
    key: str
    value: Any


class Neighbours(NamedTuple):
    """Which posts stand next to each other in a thread. They are added to those that the store knows."""

    by_post: Mapping[str, set[str]]


class Links(NamedTuple):
    """What one version of a stored item links to. It is read if the item is promising."""

    item: str
    fingerprint: str
    refs: list[Ref]


class Forget(NamedTuple):
    """Items that their source has withdrawn. They are erased, as by `forget`."""

    ids: list[str]


Write = Patch | Listing | Forget | Remember | Neighbours
Found = Item | Ref | Outcome | Checkpoint | Links | Write


def file_item_id(path: str, record_id: str = "") -> str:
    """The id of the item that is read from a file, or from one record in it."""
    return f"article:{digest('file', path, record_id)}"


def one_line(text: str) -> str:
    """A title or a name as it is stored. Ids are made from it, so it must not change."""
    return " ".join(clean(text).split())


def clean(text: str) -> str:
    """Without the characters that no store or JSON file can hold."""
    return NOT_TEXT.sub("", text) if "\x00" in text or not text.isascii() else text
