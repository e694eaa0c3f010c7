"""The daily budget. Its ledger is in the store, so it holds across processes and machines. A day is a UTC day."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar

from graftwork.access import limits
from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.errors import Abandoned, Denied, GraftworkError, UsageError
from graftwork.graph import tables


@dataclass(frozen=True)
class Budget:
    SECTION: ClassVar[str] = "budget"
    daily_usd: float = 1.0

    def __post_init__(self) -> None:
        if not self.daily_usd >= 0:
            raise UsageError("the setting budget_daily_usd must be 0 or more")


class BudgetSpent(GraftworkError):
    http_status = 429


class AllowanceSpent(BudgetSpent, limits.LimitReached):
    """The day has money left, but the run has none."""


@dataclass
class Charge:
    usd: float
    """The estimate, until the caller sets the real cost. Set it to 0 when the other side surely billed nothing."""


@contextmanager
def charge(engine: Engine, estimate_usd: float, purpose: str) -> Iterator[Charge]:
    """Reserve the estimate before a paid call, and settle after it. It also counts against the caller's run, if any.

    A call that fails or is killed may have been billed, so its reservation stands.
    """
    if "spend" not in engine.actor.rights:
        raise Denied(f"{purpose} needs the spend right")
    engine.ensure_wanted()
    limit, store, day = engine.settings.read(Budget).daily_usd, engine.store, _day()

    def book(usd: float, within_limit: bool) -> None:
        ledger = tables.SPEND.get(store, day) or {}
        spent = sum(ledger.values())
        if within_limit and usd > 0 and round(spent + usd, 9) > limit:
            raise BudgetSpent(
                f"{purpose} may cost ${usd:.4f}, and ${spent:.4f} of today's ${limit:.2f} is spent; "
                "wait until 00:00 UTC, or raise daily_usd under [budget] in config.toml"
            )
        tables.SPEND.put(store, {day: ledger | {purpose: round(ledger.get(purpose, 0) + usd, 9)}})

    run = limits.current(engine)
    if run and not limits.draw(run, estimate_usd, within_limit=True):
        raise AllowanceSpent("max_usd", run.limits.max_usd)
    try:
        store.atomically(lambda: book(estimate_usd, within_limit=True), keys=[tables.SPEND.at(day)])
    except GraftworkError:
        limits.draw(run, -estimate_usd, within_limit=False)
        raise
    cost = Charge(estimate_usd)
    try:
        yield cost
    except Abandoned:
        cost.usd = 0
        raise
    finally:
        if cost.usd != estimate_usd:
            limits.draw(run, cost.usd - estimate_usd, within_limit=False)
            store.atomically(lambda: book(cost.usd - estimate_usd, within_limit=False), keys=[tables.SPEND.at(day)])


def today(engine: Engine) -> float:
    """Dollars spent or reserved today."""
    return round(sum(by_purpose(engine).values()), 9)


def by_purpose(engine: Engine) -> dict[str, float]:
    return (tables.SPEND.get(engine.store, _day()) or {}) if engine.has_store else {}


def _day() -> str:
    return clock.now()[:10]
