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
from graftwork.graph.store import Store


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
    """The reservation, until the caller sets the real cost. Set it to 0 when the other side surely billed nothing."""


@contextmanager
def charge(engine: Engine, most_usd: float, purpose: str) -> Iterator[Charge]:
    """Reserve the most that a paid call can cost, and settle after it. It also counts against the caller's run, if any.

    A call that fails or is killed may have been billed, so its reservation stands. Once a call has cost more than it
    said it could, the day's other calls for that purpose reserve more in the same proportion.
    """
    if "spend" not in engine.actor.rights:
        raise Denied(f"{purpose} needs the spend right")
    engine.ensure_wanted()
    store = engine.store
    day = _day()
    reserved = most_usd * _overruns(store, day).get(purpose, 1)
    run = limits.current(engine)
    _reserve(engine, day, purpose, reserved)
    cost = Charge(reserved)

    def settle() -> None:
        _book(store, day, purpose, cost.usd - reserved)
        if cost.usd > reserved > 0:
            overruns = _overruns(store, day)
            overruns[purpose] = max(overruns.get(purpose, 1), cost.usd / most_usd)
            tables.OVERRUNS.put(store, {tables.OVERRUNS.prefix + day: overruns})

    try:
        yield cost
    except Abandoned:
        cost.usd = 0
        raise
    finally:
        if cost.usd != reserved:
            limits.draw(run, cost.usd - reserved, within_limit=False)
            store.atomically(settle)


def _reserve(engine: Engine, day: str, purpose: str, usd: float) -> None:
    limit = engine.settings.read(Budget).daily_usd
    store = engine.store

    def book_within_limit() -> None:
        spent = sum((tables.SPEND.get(store, day) or {}).values())
        if usd > 0 and round(spent + usd, 9) > limit:
            raise BudgetSpent(
                f"{purpose} may cost ${usd:.4f}, and ${spent:.4f} of today's ${limit:.2f} is spent; "
                "wait until 00:00 UTC, or raise daily_usd under [budget] in config.toml"
            )
        _book(store, day, purpose, usd)

    run = limits.current(engine)
    if run and not limits.draw(run, usd, within_limit=True):
        raise AllowanceSpent("max_usd", run.limits.max_usd)
    try:
        store.atomically(book_within_limit)
    except GraftworkError:
        limits.draw(run, -usd, within_limit=False)
        raise


def _book(store: Store, day: str, purpose: str, usd: float) -> None:
    ledger = tables.SPEND.get(store, day) or {}
    total = round(ledger.get(purpose, 0) + usd, 9)
    tables.SPEND.put(store, {day: ledger | {purpose: total}})


def _overruns(store: Store, day: str) -> dict[str, float]:
    """By purpose: how many times its stated most a call has cost on that day."""
    return tables.OVERRUNS.get(store, tables.OVERRUNS.prefix + day) or {}


def left(engine: Engine) -> float:
    """Dollars that the caller may still reserve, today and within its run."""
    usd = engine.settings.read(Budget).daily_usd - today(engine)
    run = limits.current(engine)
    while run:
        usd = min(usd, run.limits.max_usd - run.usd)
        run = run.outer
    return usd


def today(engine: Engine) -> float:
    """Dollars spent or reserved today."""
    return round(sum(by_purpose(engine).values()), 9)


def by_purpose(engine: Engine) -> dict[str, float]:
    return (tables.SPEND.get(engine.store, _day()) or {}) if engine.has_store else {}


def _day() -> str:
    return clock.now()[:10]
