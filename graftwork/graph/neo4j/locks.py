"""Who waits for whom on Neo4j.

Cypher has no statement that takes a lock. But a uniqueness constraint locks each value that a transaction uses, until
that transaction ends, so creating a `_Lock` node and deleting it at once takes a lock and stores nothing.

Such locks are all exclusive. A shared one is made of many, the gates: a writer that names its keys takes any one gate,
and an exclusive writer takes them all.
"""

import random
from collections.abc import Collection

from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.graph.store import Key

TAKE = "UNWIND $rows AS key CREATE (lock:_Lock {key: key}) DELETE lock"
GATES = [f"gate {number:03}" for number in range(128)]
MOST_KEYS = 20_000
"""Past this it is cheaper to shut the other writers out."""


class Conflict(BaseException):
    """Another writer got in the way, and the transaction must start again. No handler of errors may swallow it."""


class NeedsExclusive(Conflict):
    """The transaction must start again, and run alone."""


class Locks:
    """What one transaction holds."""

    def __init__(self, exclusive: bool) -> None:
        self.exclusive = exclusive
        self.gate = GATES[0] if exclusive else random.choice(GATES)
        self._held: set[str] = set()

    def wanted(self, keys: Collection[Key] | None) -> list[str]:
        """The locks still to take for these keys, in the order in which every writer takes them."""
        if not self.exclusive and (keys is None or len(keys) > MOST_KEYS):
            raise NeedsExclusive
        independent = [key for key in keys or () if _is_independent(key)]
        if self.exclusive:
            names = {*GATES, *map(_name, independent)}
        elif keys and len(independent) == len(keys):
            names = set(map(_name, independent))
        else:
            names = {self.gate, *map(_name, keys or ())}
        missing = sorted(names - self._held)
        self._held.update(missing)
        return missing


def _name(key: Key) -> str:
    """Short enough for an index, and sorted after the gates."""
    return f"key {digest(key)}"


def _is_independent(key: Key) -> bool:
    table = None if isinstance(key, str) else tables.table_of(*key)
    return table is not None and table.independent
