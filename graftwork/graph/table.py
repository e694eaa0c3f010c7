"""Typed access to a store's bookkeeping. The tables themselves are listed in `tables.py`."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from graftwork.graph.scrubs import Scrub, Scrubber

if TYPE_CHECKING:
    from graftwork.graph.store import Store

V = TypeVar("V")


@dataclass
class Table(Generic[V]):
    """JSON values by key. Tables that share a kind each hold the keys that start with their prefix."""

    kind: str
    prefix: str = ""
    """Keys are given and returned whole, with this prefix."""
    _: KW_ONLY
    exported: bool = False
    """False for what describes this one store, its work in progress, or can be worked out again."""
    private: Scrub | Scrubber | None = None
    """For a table that can hold an item's words: how `forget` scrubs it."""
    holds_paths: bool = False
    """Its paths inside the project's folder are rewritten when that folder moves."""
    independent: bool = False
    """Its rows are only ever changed one by one, with `change`. That then waits for no other writer at all."""

    def get(self, store: "Store", key: str) -> V | None:
        return self.get_many(store, [key]).get(key)

    def require(self, store: "Store", key: str) -> V:
        """The value of a key that is known to be there."""
        return self.get_many(store, [key])[key]

    def get_many(self, store: "Store", keys: Collection[str]) -> dict[str, V]:
        return store.get_many(self.kind, keys)

    def all(self, store: "Store", prefix: str = "", limit: int | None = None) -> dict[str, V]:
        """The rows whose key starts with `prefix`, sorted by key."""
        return store.states(self.kind, prefix or self.prefix, limit)

    def put(self, store: "Store", rows: Mapping[str, V | None]) -> None:
        """Set values; None deletes."""
        store.put(self.kind, rows)

    def delete(self, store: "Store", keys: Collection[str]) -> None:
        store.put(self.kind, dict.fromkeys(keys))

    def change(self, store: "Store", key: str, change: Callable[[V | None], V | None]) -> V | None:
        """Replace a value by what `change` makes of it, holding no lock but its own. Returns the new value."""

        def write() -> V | None:
            before = self.get(store, key)
            after = change(before)
            if after is not None or before is not None:
                self.put(store, {key: after})
            return after

        return store.atomically(write, keys=[self.at(key)])

    def at(self, key: str) -> tuple[str, str]:
        """A row's address, for `Patch.state`, checkpoints and the keys of a transaction."""
        return self.kind, key


class Counters(Table[int]):
    def increment(self, store: "Store", key: str, amount: int = 1) -> int:
        return int(store.increment(self.kind, key, amount))


class Cell(Generic[V]):
    """A single value."""

    def __init__(self, kind: str, key: str, *, exported: bool = False, private: Scrub | None = None) -> None:
        self.table = Table[V](kind, key, exported=exported, private=private)
        self.key = key
        self.address = kind, key

    def get(self, store: "Store") -> V | None:
        return self.table.get(store, self.key)

    def set(self, store: "Store", value: V | None) -> None:
        """None deletes."""
        self.table.put(store, {self.key: value})

    def increment(self: "Cell[int]", store: "Store") -> int:
        return int(store.increment(self.table.kind, self.key))
