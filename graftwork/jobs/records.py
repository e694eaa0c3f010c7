"""A job is what a user submits. It is done as tasks, which workers take one at a time.

State kinds: `job` (open) and `job_ended`, by id; `job_latest`, the open job for each request; `task`, by lane, job and
number; and `job_load`, what each task works on, which stays until the job ends so that no task is added twice.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeVar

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


@dataclass(frozen=True)
class QueueSettings:
    SECTION: ClassVar[str] = "queue"
    lease_seconds: float = 20
    task_seconds: float = 3600
    retries: int = 4
    backoff_seconds: float = 2
    evolve: bool = True
    evolve_delay_seconds: float = 5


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
    """The first task's kind and load, for a retry."""
    actor: dict[str, Any]
    checkpoints: list[Any]
    newest: str
    """The latest date among the items read."""
    incomplete: bool
    """Something failed that might work another time."""


@dataclass
class Task:
    key: str
    job: str
    kind: Kind
    not_before: float = 0
    after: str = ""
    """A job that must end first."""
    retries: int = 0
    crashes: int = 0
    lease: Lease | None = None

    @property
    def load_key(self) -> str:
        return self.key.partition("/")[2]


@dataclass
class Work:
    """A task that is not recorded yet."""

    kind: Kind
    load: list[Any] = field(default_factory=list)
    """References, items, or one tool call."""
    delay: float = 0
    retries: int = 0
    crashes: int = 0


def public(record: Mapping[str, Any], shape: type[T]) -> T:
    """The fields of a stored record that callers see."""
    return shape(**{key: record[key] for key in shape.__annotations__})


def actor_row(actor: ActorContext) -> dict[str, Any]:
    return actor._asdict() | {"rights": sorted(actor.rights)}


def actor_from(row: dict[str, Any]) -> ActorContext:
    return ActorContext(**row)._replace(rights=frozenset(row["rights"]))


def tasks(store: Store, prefix: str = "", limit: int | None = None) -> list[Task]:
    return [Task(**row) for row in tables.TASKS.all(store, prefix, limit).values()]
