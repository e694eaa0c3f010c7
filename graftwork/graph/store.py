"""The storage contract. A store supplies the abstract methods, each a query or two; the rules stand here, once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from graftwork.errors import UsageError
from graftwork.graph import tables
from graftwork.graph.changes import Changes, Manifest, changes_for
from graftwork.graph.model import ANY, FORMAT, Direction, Edge, Match, Node, Ownership, Passage, Patch, Props, Where

if TYPE_CHECKING:
    from graftwork.classifiers.vectors import Vectors

T = TypeVar("T")
Key = str | tuple[str, str]
"""What a transaction locks: the id of a node or owner, or the address of a table's row."""


class Store(ABC):
    """Safe to use from several threads, and from several processes at once."""

    _accepts_retired_tables = False

    # Transactions

    @abstractmethod
    def atomically(self, work: Callable[[], T], keys: Collection[Key] | None = None) -> T:
        """Run `work` in one transaction. It may be run again, so it must be quick and touch nothing but the store.

        Without `keys`, no other writer runs meanwhile: whatever `work` reads still holds when it writes. With them,
        that is promised only of what they name, and writers with other keys may run beside it. Whatever it writes is
        locked as well, from then on.

        Calls nest. An inner call adds its keys, and one without keys makes the whole transaction exclusive.
        """

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[None]:
        """Reads inside the block see one state of the store, where it can promise that without holding up writers."""

    def frozen(self) -> AbstractContextManager[None]:
        """Reads inside the block see one state of the store, even if writers have to wait."""
        return self.snapshot()

    def lock(self, keys: Collection[Key] | None) -> None:  # noqa: B027
        """Add keys to the running transaction. A store that has one writer at a time need do nothing."""

    @abstractmethod
    def close(self) -> None: ...

    # The format

    @abstractmethod
    def format(self) -> int: ...

    @abstractmethod
    def set_format(self, number: int) -> None: ...

    def has_old_layout(self) -> bool:
        """Whether the store's own tables must be rewritten, by `renew_layout`, before anything else is done."""
        return False

    def renew_layout(self) -> None:  # noqa: B027
        pass

    @contextmanager
    def accepting_retired_tables(self) -> Iterator[None]:
        """For a migration, which meets rows that no table declares any more."""
        self._accepts_retired_tables = True
        try:
            yield
        finally:
            self._accepts_retired_tables = False

    # Writing the graph

    def apply(self, patches: Sequence[Patch]) -> set[str]:
        """Apply the patches in one transaction. Returns the owners that kept a copy of higher rank instead."""

        node_ids = [node.id for patch in patches for node in patch.nodes]
        shared_ids = {node.id for patch in patches for node in patch.shared}
        addresses = [address for patch in patches for address in patch.state]
        owners = {patch.owner for patch in patches}

        def write() -> set[str]:
            pins = tables.PINS.get_many(self, [*node_ids, *shared_ids])
            changes = changes_for(patches, self.manifests(owners), pins)
            for kind, rows in changes.state.items():
                self.put(kind, rows)
            self._count_change(changes.touched())
            self._write(changes)
            self._update_aliases(changes)
            return changes.outranked

        return self.atomically(write, {*owners, *node_ids, *addresses}) if patches else set()

    def update(self, changes: Mapping[str, Props], pin: bool = False) -> None:
        """Set properties on the nodes that exist; None removes one.

        They last until the node's owner writes it again. Pinned ones outlast that, and return if the node does.
        """

        def write() -> None:
            if pin:
                pins = tables.PINS.get_many(self, changes)
                tables.PINS.put(self, {id: pins.get(id, {}) | props for id, props in changes.items()})
            self._set_props([node.with_props(changes[id]) for id, node in self.nodes(changes).items()])
            self._count_change(changes)

        if changes:
            self.atomically(write, changes)

    def purge(self) -> None:  # noqa: B027
        """Leave no trace of what was deleted in the store's own files, where the store can see to that."""

    @abstractmethod
    def revision(self) -> int:
        """Grows with every change to nodes, edges or passages."""

    @abstractmethod
    def _count_change(self, ids: Collection[str]) -> None:
        """Raise the revision, for a change to these nodes or to the edges that start at them."""

    def _update_aliases(self, changes: Changes) -> None:
        """Most writes bring aliases that a popular concept has already, and those take no lock on it."""
        self.lock(changes.aliases_lost)
        outdated = self._renamed(changes, {*changes.aliases_lost, *changes.aliases_gained})
        if outdated:
            self.lock(outdated)
            self._set_props(list(self._renamed(changes, outdated).values()))

    def _renamed(self, changes: Changes, ids: Collection[str]) -> dict[str, Node]:
        """Those of these nodes whose aliases change, as they should be."""
        recounted = self._aliases(changes.aliases_lost.intersection(ids))
        renamed = {}
        for id, node in self.nodes(ids).items():
            before = node.props.get("aliases", [])
            kept = recounted.get(id, []) if id in changes.aliases_lost else before
            after = sorted({*kept, *changes.aliases_gained.get(id, ())})
            if not set(before) <= set(after):
                self.lock(None)  # another writer may be adding an edge that counts on the alias being there
            if after != before:
                renamed[id] = node.with_props({"aliases": after or None})
        return renamed

    @abstractmethod
    def _write(self, changes: Changes) -> None:
        """Carry out `changes`, but for its state and aliases, in the order of its fields."""

    @abstractmethod
    def _set_props(self, nodes: Sequence[Node]) -> None: ...

    @abstractmethod
    def _aliases(self, ids: Collection[str]) -> dict[str, list[str]]:
        """The distinct aliases on each node's incoming edges."""

    # Owners

    @abstractmethod
    def owners(self, ids: Collection[str]) -> dict[str, Ownership]: ...

    @abstractmethod
    def group(self, group: str) -> dict[str, Ownership]:
        """The owners in a group."""

    @abstractmethod
    def groups(self, prefix: str) -> list[str]:
        """The groups whose name starts with `prefix`."""

    @abstractmethod
    def owner_ids(self) -> list[str]:
        """Every owner, sorted."""

    @abstractmethod
    def manifests(self, ids: Collection[str]) -> dict[str, Manifest]: ...

    def patches(self, owners: Collection[str]) -> list[Patch]:
        """What these owners say now, as patches that can be changed and applied again."""
        manifests = self.manifests(owners)
        nodes = self.nodes([id for manifest in manifests.values() for id in manifest.nodes])
        passages: dict[str, list[Passage]] = {}
        for passage in self.passages(nodes):
            passages.setdefault(passage.node, []).append(passage)
        patches = []
        for owner, manifest in sorted(manifests.items()):
            patch = Patch(owner, *manifest.ownership, edges=manifest.edges)
            for id in filter(nodes.__contains__, manifest.nodes):
                patch.nodes.append(nodes[id])
                patch.passages += passages.get(id, ())
            patch.state = {(kind, key): self.get(kind, key) for kind, key in manifest.state}
            patches.append(patch)
        return patches

    # Reading the graph

    @abstractmethod
    def nodes(self, ids: Collection[str]) -> dict[str, Node]: ...

    def node(self, id: str) -> Node | None:
        return self.nodes([id]).get(id)

    @abstractmethod
    def select(
        self, where: Where, order: str = "id", limit: int | None = None, fields: Sequence[str] | None = None
    ) -> list[Node]:
        """Nodes sorted by a property (`-key` for descending), then by id; those that lack it are left out.

        `fields` names the only properties wanted.
        """

    def scan(self, where: Where = ANY, fields: Sequence[str] | None = None) -> Iterator[list[Node]]:
        """Every matching node, in pages, by id."""
        after = ""
        while page := self.select(where.having("id", ">", after), limit=1000, fields=fields):
            yield page
            after = page[-1].id

    @abstractmethod
    def tally(self, where: Where = ANY, key: str | None = None) -> dict[Any, int]:
        """How many nodes there are of each label, or with each value of a scalar property."""

    def count(self, where: Where = ANY) -> int:
        return sum(self.tally(where).values())

    @abstractmethod
    def edges(
        self, ids: Collection[str], direction: Direction = "out", types: Collection[str] = (), limit: int | None = None
    ) -> list[Edge]:
        """The edges at these nodes. `limit` holds per node and direction, and keeps the first by type and id."""

    @abstractmethod
    def degrees(self, ids: Collection[str], direction: Direction, types: Collection[str] = ()) -> dict[str, int]: ...

    @abstractmethod
    def all_edges(self) -> Iterator[tuple[Edge, list[str], bool]]:
        """Every edge, sorted, with its owners and whether both of its ends are stored."""

    @abstractmethod
    def named(self, names: Collection[str], where: Where = ANY) -> list[Node]:
        """Nodes with one of these names, in any case, with only their `name` property."""

    @abstractmethod
    def search_name(self, part: str, where: Where = ANY, limit: int = 10) -> list[Node]:
        """Nodes whose name holds `part` in any case: those that start with it first, and shorter names first."""

    @abstractmethod
    def cypher(self, query: str, params: Props, seconds: float, limit: int) -> list[dict[str, Any]]:
        """The first rows of a user's read-only query. One that writes or reaches outside is refused."""

    # Passages

    @abstractmethod
    def search_text(self, words: Sequence[str], spaces: Collection[str], where: Where, limit: int) -> list[Match]:
        """Passages with any of the words (from `words.terms`), by BM25. The filter applies before the cut."""

    @abstractmethod
    def search_vector(self, vector: "Vectors", spaces: Collection[str], where: Where, limit: int) -> list[Match]:
        """Passages by cosine. The filter applies before the cut."""

    @abstractmethod
    def passages(self, ids: Collection[str], with_vectors: bool = True) -> list[Passage]:
        """These nodes' passages, by node and position."""

    @abstractmethod
    def vectors(self, space: str) -> tuple[list[tuple[str, int]], "Vectors"]:
        """Every vector in a space, with its passage's node and position, sorted by those."""

    @abstractmethod
    def unembedded(self, limit: int, spaces: Collection[str] = ()) -> list[Passage]:
        """Passages that should have a vector and have none, in these spaces or in any."""

    def set_vectors(self, passages: Sequence[Passage]) -> None:
        """Store each passage's vector, unless its text has changed meanwhile."""

        def write() -> None:
            self._set_vectors([passage for passage in passages if passage.vector])
            self._count_change(())

        self.atomically(write, {passage.node for passage in passages})

    @abstractmethod
    def _set_vectors(self, passages: Sequence[Passage]) -> None: ...

    @abstractmethod
    def clear_vectors(self) -> None: ...

    # Bookkeeping: JSON values by kind and key. Reach them through `tables`.

    @abstractmethod
    def get_many(self, kind: str, keys: Collection[str]) -> dict[str, Any]: ...

    def get(self, kind: str, key: str) -> Any:
        return self.get_many(kind, [key]).get(key)

    @abstractmethod
    def states(self, kind: str, prefix: str = "", limit: int | None = None, after: str | None = None) -> dict[str, Any]:
        """Values of a kind whose key starts with `prefix` and comes after `after`, sorted by key."""

    @abstractmethod
    def kinds(self) -> list[str]: ...

    def put(self, kind: str, rows: Mapping[str, Any]) -> None:
        """Set values; None deletes. Only the rows of a declared table can be set."""
        kept = {key: value for key, value in rows.items() if value is not None}
        for key in kept:
            if not (tables.table_of(kind, key) or self._accepts_retired_tables):
                raise LookupError(f"no table is declared for the key {key!r} of kind {kind!r}")
        if rows:
            dropped = [key for key in rows if key not in kept]
            self.atomically(lambda: self._put(kind, kept, dropped), [(kind, key) for key in rows])

    @abstractmethod
    def _put(self, kind: str, rows: Mapping[str, Any], dropped: Sequence[str]) -> None: ...

    def unless_erased(self, work: Callable[[], T], keep: Callable[[T], object]) -> T:
        """Work something out from stored items, and `keep` it unless `forget` ran meanwhile and so missed it."""
        erasures = tables.ERASURES.get(self)
        result = work()

        def write() -> None:
            if tables.ERASURES.get(self) == erasures:
                keep(result)

        self.atomically(write, keys=())
        return result

    def increment(self, kind: str, key: str, amount: float = 1) -> float:
        def add() -> float:
            total: float = (self.get(kind, key) or 0) + amount
            self.put(kind, {key: total})
            return total

        return self.atomically(add, [(kind, key)])


def check_format(found: int, what: str) -> None:
    if found > FORMAT:
        raise UsageError(f"{what} has format {found}, and this Graftwork reads up to {FORMAT}; upgrade Graftwork")
