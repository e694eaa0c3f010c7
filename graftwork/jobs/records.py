"""A job is what a user submits. It is done as tasks, which workers take one at a time.

An open job's row is the lock for all that belongs to it: its tasks, and the load that each works on. A load's key
stays until the job ends, so that no task is added twice.
"""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeVar

from typing_extensions import TypedDict

from graftwork.core.actor import ActorContext
from graftwork.core.leases import Lease
from graftwork.core.report import Report
from graftwork.graph import tables
from graftwork.graph.store import Store

T = TypeVar("T")
Status = Literal["queued", "running", "done", "failed", "cancelled"]
Kind = Literal["read", "land", "complete", "tool"]
Lane = Literal["work", "fetch"]
LANES: tuple[Lane, ...] = "work", "fetch"
"""Waiting on the network has its own workers, so that it never starves classification."""
LONG_WAIT_SECONDS = 60
"""A retry that is further off than this shows in its watch's health, and gives way to the next job for its target."""


class Job(TypedDict):
    id: str
    status: Status
    name: str
    """The target, or the tool."""
    watch: str | None
    created_at: str
    ended_at: str | None
    tasks_left: int
    progress: int
    """Items accounted for so far."""
    report: Report
    result: Any
    error: str | None


class Record(Job):
    request: str
    """The same for jobs that ask for the same work."""
    first: list[Any]
    """The first task's kind and load, without credentials."""
    repeatable: bool
    """Whether `first` is whole, since it had no credentials to lose."""
    actor: dict[str, Any]
    asked_at: float
    """When the actor asked for it: for a watch's job, when the watch was added."""
    checkpoints: dict[str, Any]
    newest: str
    """The latest date among the items read."""


@dataclass
class Task:
    key: str
    """Its lane, its job and a digest of its load, with slashes between."""
    job: str
    kind: Kind
    not_before: float = 0
    after: str = ""
    """A job that must end first."""
    retries: int = 0
    crashes: int = 0
    lease: Lease | None = None
    target: str = ""
    """What it works on, for an operator to read."""
    is_last_try: bool = False

    @property
    def lane(self) -> str:
        return self.key.partition("/")[0]

    @property
    def load_key(self) -> str:
        return self.key.partition("/")[2]

    @property
    def is_far_off(self) -> bool:
        return self.not_before > time.time() + LONG_WAIT_SECONDS

    def save(self, store: Store) -> None:
        tables.TASKS.put(store, {self.key: asdict(self)})


@dataclass
class Work:
    """A task that is not recorded yet."""

    kind: Kind
    load: list[Any] = field(default_factory=list)
    """References, items, or one tool call."""
    delay: float = 0
    retries: int = 0
    crashes: int = 0

    @property
    def lane(self) -> Lane:
        return "fetch" if self.kind == "read" and self.load[0]["remote"] else "work"


def public(record: Mapping[str, Any], shape: type[T]) -> T:
    """The fields of a stored record that callers see."""
    return shape(**{key: record[key] for key in shape.__annotations__})


def actor_row(actor: ActorContext) -> dict[str, Any]:
    return actor._asdict() | {"rights": sorted(actor.rights)}


def actor_from(row: dict[str, Any]) -> ActorContext:
    return ActorContext(**row)._replace(rights=frozenset(row["rights"]))


def tasks(store: Store, prefix: str = "", limit: int | None = None) -> list[Task]:
    return [Task(**row) for row in tables.TASKS.all(store, prefix, limit).values()]


def tasks_of(store: Store, job_id: str) -> list[Task]:
    found = []
    for lane in LANES:
        found += tasks(store, f"{lane}/{job_id}/")
    return found
