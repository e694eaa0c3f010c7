"""What one run may take. Whatever is done on its behalf, by any tool or inner run, counts against it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar

from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError, UsageError

EXPERT = "graftwork-expert"


@dataclass(frozen=True)
class AgentSettings:
    SECTION: ClassVar[str] = "agent"
    max_steps: int = 12
    max_seconds: float = 300.0
    max_usd: float = 0.5
    keep_days: float = 30.0
    prose_steps: str = EXPERT
    """The agent that carries out a workflow's steps in prose."""

    def __post_init__(self) -> None:
        if not (self.max_steps > 0 and self.max_seconds > 0 and self.keep_days > 0 and self.max_usd >= 0):
            raise UsageError("the limits under [agent] must be more than 0")


class LimitReached(GraftworkError):
    def __init__(self, limit: str, amount: object) -> None:
        super().__init__(f"the run stopped at its limit, {limit} = {amount} under [agent]")
        self.limit = limit


@dataclass
class Allowance:
    limits: AgentSettings
    deadline: float
    """On the monotonic clock."""
    outer: "Allowance | None"
    usd: float = 0.0


_under_way: dict[str, Allowance] = {}
_lock = threading.Lock()


@contextmanager
def allow(engine: Engine, run_id: str) -> Iterator[tuple[Engine, Allowance]]:
    """Yields the engine to act through for this run."""
    limits = engine.settings.read(AgentSettings)
    outer = current(engine)
    deadline = time.monotonic() + limits.max_seconds
    if outer:
        deadline = min(deadline, outer.deadline)
    allowance = Allowance(limits, deadline, outer)
    _under_way[run_id] = allowance
    try:
        yield engine.acting_as(engine.actor._replace(run=run_id)), allowance
    finally:
        _under_way.pop(run_id, None)


def current(engine: Engine) -> Allowance | None:
    return _under_way.get(engine.actor.run)


def check(engine: Engine) -> None:
    """Raises LimitReached if the engine acts for a run whose time is up."""
    if (allowance := current(engine)) and time.monotonic() >= allowance.deadline:
        raise LimitReached("max_seconds", allowance.limits.max_seconds)


def draw(allowance: Allowance | None, usd: float, within_limit: bool) -> bool:
    """Count a cost against a run and those around it, unless it must stay `within_limit` and would not."""
    runs = []
    while allowance:
        runs.append(allowance)
        allowance = allowance.outer
    with _lock:
        if within_limit and usd > 0 and any(round(run.usd + usd, 9) > run.limits.max_usd for run in runs):
            return False
        for run in runs:
            run.usd += usd
    return True
