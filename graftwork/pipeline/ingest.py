"""The ingest path, run in this process: discover, read, and land in batches."""

from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Forget, Found, Item, Listing, Outcome, Ref
from graftwork.core.report import Report, count, new_report, record_totals, shown, total
from graftwork.errors import SourceError, reason
from graftwork.graph.model import Patch, where
from graftwork.graph.store import Store
from graftwork.pipeline import sources
from graftwork.pipeline.forget import erase, remove
from graftwork.pipeline.landing import Batcher, Landed, land
from graftwork.pipeline.readers import Readers
from graftwork.pipeline.scoring import judging, verdicts

LANDING_AT_ONCE = 2
"""One batch is embedded while the one before it is scored and written."""


def ingest(
    engine: Engine, targets: Sequence[str], kind: str | None = None, embed: bool = True, dry_run: bool = False
) -> Report:
    found = discover(engine, targets, kind)
    report = ingest_found(engine, found, embed, dry_run)
    if not dry_run and (root := project.load(engine).root) and _names_project_documents(engine.store, root, found):
        ingest_found(engine, [Ref("project", root)], embed)  # they are outside material now, and leave the project
    return report


def _names_project_documents(store: Store, root: str, found: Sequence[Ref | Outcome]) -> bool:
    named = [Path(ref.location) for ref in found if isinstance(ref, Ref) and ref.kind in ("document", "folder")]
    ids = [f"file:{path.relative_to(root).as_posix()}" for path in named if path.is_relative_to(root)]
    documents = where("File", language="document")
    return any(store.select(documents.having("id", "prefix", [id]), limit=1) for id in ids)


def discover(engine: Engine, targets: Sequence[str], kind: str | None = None) -> list[Ref | Outcome]:
    """A reference for each target, or the reason why there is none."""
    found: list[Ref | Outcome] = []
    for target in targets:
        try:
            found.append(sources.discover(engine, target, kind))
        except (SourceError, OSError) as error:
            found.append(Outcome("failed", target, reason(error)))
    return found


def reference(engine: Engine, target: str, kind: str | None = None) -> Ref:
    """As `discover`, for a caller that has one target and so raises the reason."""
    [found] = discover(engine, [target], kind)
    if isinstance(found, Outcome):
        raise SourceError(shown(f"{target}: {found.reason}"))
    return found


def ingest_found(engine: Engine, found: Iterable[Found], embed: bool = True, dry_run: bool = False) -> Report:
    """Ingest references, or items that the caller has already read."""
    readers, pool = Readers(engine), ThreadPoolExecutor(LANDING_AT_ONCE, "land")
    try:
        run = _Run(engine, readers, pool, embed, dry_run)
        run.accept(found)
        run.finish()
        if embed and not dry_run and engine.has_store:
            run.accept(verdicts.complete(engine))
            run.finish()
    finally:
        readers.close()
        pool.shutdown(wait=False, cancel_futures=True)
    if not dry_run and engine.has_store:
        record_totals(engine.store, run.report)
        if embed and (failure := judging.last_failure(engine.store)) and (waiting := judging.waiting(engine.store)):
            run.report["notes"].append(f"{waiting} items keep their local verdict until the judge answers ({failure})")
    return run.report


def settle(engine: Engine, found: Patch | Listing | Checkpoint | Forget) -> None:
    """Write what a reader yields besides items."""
    if isinstance(found, Forget):
        if found.ids and (stored_ids := list(engine.store.owners(found.ids))):
            erase(engine, stored_ids)
        return
    store = engine.store
    if isinstance(found, Checkpoint):
        store.put(found.kind, {found.key: found.value})
    elif isinstance(found, Listing):
        remove(store, store.group(found.group).keys() - set(found.owners))
    else:
        stored = store.owners([found.owner]).get(found.owner)
        if not (stored and stored.fingerprint and stored.fingerprint == found.fingerprint):
            store.apply([found])


class _Run:
    def __init__(self, engine: Engine, readers: Readers, pool: ThreadPoolExecutor, embed: bool, dry_run: bool) -> None:
        self.engine, self.readers, self.pool, self.embed, self.dry_run = engine, readers, pool, embed, dry_run
        self.report = new_report()
        self.batcher = Batcher()
        self.landing: deque[Future[Landed]] = deque()
        self.checkpoints: list[Checkpoint] = []
        self.incomplete = False

    def accept(self, things: Iterable[Found]) -> None:
        for found in things:
            if isinstance(found, Item):
                if self.batcher.is_repeat(found):
                    count(self.report, [Outcome("unchanged", found.id)])
                else:
                    self._land(self.batcher.add(found))
            elif isinstance(found, Ref):
                options = {"dry_run": True} if self.dry_run else {}
                self.readers.add(replace(found, data=found.data | options))
            elif isinstance(found, Outcome):
                self.incomplete |= found.transient
                count(self.report, [found])
            elif isinstance(found, Checkpoint):
                self.checkpoints.append(found)
            elif not self.dry_run:
                settle(self.engine, found)

    def finish(self) -> None:
        while self.readers.unfinished or self.batcher.items or self.landing:
            found = self.readers.take(0.25) if self.readers.unfinished else None
            if found is None:
                self._land(self.batcher.flush())
                self._collect(keep=LANDING_AT_ONCE if self.readers.unfinished else 0)
            else:
                self.accept(found)
        # A cursor must not move past something that a second try could still read.
        for checkpoint in () if self.incomplete or self.dry_run else self.checkpoints:
            settle(self.engine, checkpoint)

    def _land(self, batch: list[Item]) -> None:
        if batch:
            self.landing.append(self.pool.submit(land, self.engine, batch, self.embed, self.dry_run))
            self._collect(keep=LANDING_AT_ONCE)

    def _collect(self, keep: int) -> None:
        while self.landing and (len(self.landing) > keep or self.landing[0].done()):
            outcomes, follow, cost = self.landing.popleft().result()
            self.report["judge_calls"] += cost.calls
            self.report["judge_usd"] += cost.usd
            count(self.report, outcomes)
            self.engine.progress("items", total(self.report))
            self.accept(follow)
