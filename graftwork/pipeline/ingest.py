"""The ingest path, run in this process: discover, read, and land in batches."""

import time
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from graftwork.access import policy
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref
from graftwork.core.report import Report, count, new_report, printable, record_totals, total
from graftwork.errors import SourceError, UsageError, reason
from graftwork.pipeline import sources
from graftwork.pipeline.driver import Driver, Origin, Reading, Setback
from graftwork.pipeline.landing import Landed, land
from graftwork.pipeline.readers import Readers
from graftwork.pipeline.scoring import judging
from graftwork.pipeline.writes import settle

LANDING_AT_ONCE = 2
"""One batch is embedded while the one before it is scored and written."""
PATIENCE_SECONDS = 3
"""Someone is waiting, so a reference is tried again only if its failure and the pause together take no longer."""


def ingest(
    engine: Engine, targets: Sequence[str], kind: str | None = None, embed: bool = True, dry_run: bool = False
) -> Report:
    return ingest_found(engine, discover(engine, targets, kind), embed, dry_run)


def discover(engine: Engine, targets: Sequence[str], kind: str | None = None) -> list[Ref | Outcome]:
    """A reference for each target, or the reason why there is none."""
    found: list[Ref | Outcome] = []
    for target in targets:
        try:
            ref = sources.discover(engine, target, kind)
        except (SourceError, OSError) as error:
            found.append(Outcome("failed", target, reason(error)))
        else:
            sources.permit(engine, ref)
            found.append(ref)
    return found


def reference(engine: Engine, target: str, kind: str | None = None) -> Ref:
    """As `discover`, for a caller that has one target and so raises the reason."""
    [found] = discover(engine, [target], kind)
    if isinstance(found, Outcome):
        raise SourceError(printable(f"{target}: {found.reason}"))
    return found


def ingest_found(engine: Engine, found: Iterable[Found], embed: bool = True, dry_run: bool = False) -> Report:
    """Ingest references, or items that the caller has already read."""
    policy.permit(engine, "ingest")
    run = _InProcess(engine, embed, dry_run)
    try:
        run.accept(found)
        targets = list(run.targets)
        run.finish()
        run.complete(targets, embed)
        run.finish()
    finally:
        run.close()
    if dry_run or not engine.has_store:
        return run.report
    record_totals(engine.store, run.report)
    failure = judging.last_failure(engine.store) if embed else ""
    if failure and (waiting := judging.waiting(engine.store)):
        run.report["notes"].append(f"{waiting} items keep their local verdict until the judge answers ({failure})")
    return run.report


class _InProcess(Driver):
    """References wait for a reading thread, and batches for a landing thread."""

    def __init__(self, engine: Engine, embed: bool, dry_run: bool) -> None:
        super().__init__(engine, dry_run)
        self.report = new_report()
        self.targets: list[Ref] = []
        """The references that the caller gave."""
        self._embed = embed
        self._readers = Readers(engine, dry_run)
        self._pool = ThreadPoolExecutor(LANDING_AT_ONCE, "land")
        self._landing: deque[Future[Landed]] = deque()
        self._seen: set[str] = set()
        self._retries: Counter[str] = Counter()
        self._delayed: list[tuple[float, Reading]] = []

    def read_later(self, reading: Reading) -> None:
        if (key := reading.key) in self._seen:
            return
        self._seen.add(key)
        if reading.origin == Origin():
            self.targets.append(reading.ref)
        self._readers.add(reading)

    def read_again(self, reading: Reading, setback: Setback, delay: float) -> bool:
        if setback.seconds + delay > PATIENCE_SECONDS:
            return False
        self._retries[reading.key] += 1
        self._delayed.append((time.monotonic() + delay, reading))
        return True

    def retries_of(self, reading: Reading) -> int:
        return self._retries[reading.key]

    def land_later(self, batch: list[Item]) -> None:
        self._landing.append(self._pool.submit(land, self.engine, batch, self._embed, self.dry_run))
        self._collect(keep=LANDING_AT_ONCE)

    def count(self, outcomes: Iterable[Outcome]) -> None:
        count(self.report, outcomes)

    def finish(self) -> None:
        """Return when everything has been read and has landed."""
        while self._is_reading() or self.batcher.items or self._landing:
            self._start_due_retries()
            taken = self._readers.take(0.25) if self._is_reading() else None
            if taken is None:
                self.flush()
                self._collect(keep=LANDING_AT_ONCE if self._is_reading() else 0)
                continue
            reading, handful = taken
            _raise_usage_error(handful)
            self.accept(handful, reading)
        if not self.dry_run:
            for checkpoint in self.checkpoints.due():
                settle(self.engine, checkpoint)
        self.checkpoints.held.clear()

    def close(self) -> None:
        self._readers.close()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _is_reading(self) -> bool:
        return bool(self._readers.unfinished or self._delayed)

    def _start_due_retries(self) -> None:
        now = time.monotonic()
        for due, reading in self._delayed:
            if due <= now:
                self._readers.add(reading)
        self._delayed = [(due, reading) for due, reading in self._delayed if due > now]

    def _collect(self, keep: int) -> None:
        while self._landing and (len(self._landing) > keep or self._landing[0].done()):
            landed = self._landing.popleft().result()
            self.report["judge_calls"] += landed.cost.calls
            self.report["judge_usd"] += landed.cost.usd
            self.take_landed(landed)
            self.engine.progress("items", total(self.report))


def _raise_usage_error(handful: Iterable[Found | Setback]) -> None:
    """A wrong setting would fail every reference, and the caller is there to be told."""
    for found in handful:
        if isinstance(found, Setback) and isinstance(found.error, UsageError):
            raise found.error
