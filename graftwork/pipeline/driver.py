"""The one ingest driver: what becomes of each thing that a reader yields.

An ingest in process and a queued task are both a `Driver`. They differ only in where a reference or a batch waits for
its turn, and in how long they can wait for another try.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Found, Item, Links, Outcome, Ref, Write
from graftwork.core.queue_settings import QueueSettings
from graftwork.errors import StoreError, TransientError, reason
from graftwork.graph.model import digest, where
from graftwork.graph.store import Store
from graftwork.pipeline import following, sources
from graftwork.pipeline.checkpoints import CALLER, Checkpoints
from graftwork.pipeline.landing import Batcher, Landed
from graftwork.pipeline.redaction import redacted
from graftwork.pipeline.scoring import verdicts
from graftwork.pipeline.writes import settle
from graftwork.text.credentials import secrets_in, without_credentials


class Origin(NamedTuple):
    """What a thing was found through."""

    sources: tuple[str, ...] = (CALLER,)
    """The keys of the readers that led to it, the nearest last. Their checkpoints wait for it."""
    secrets: tuple[str, ...] = ()
    """The credentials in their addresses."""


class Reading(NamedTuple):
    """A reference that waits for its turn."""

    ref: Ref
    origin: Origin = Origin()

    @property
    def key(self) -> str:
        return digest(self.ref)

    def origin_of_finds(self) -> Origin:
        secrets = dict.fromkeys([*self.origin.secrets, *secrets_in(self.ref.location)])
        return Origin((*self.origin.sources, self.key), tuple(secrets))

    def to_json(self) -> dict[str, Any]:
        return self.ref.to_json() | {"sources": list(self.origin.sources), "secrets": list(self.origin.secrets)}

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Reading":
        return cls(Ref.from_json(row), Origin(tuple(row.get("sources", [CALLER])), tuple(row.get("secrets", []))))


class Setback(NamedTuple):
    """The error that ended a reading."""

    error: Exception
    seconds: float
    """How long that try took."""


def read(engine: Engine, reading: Reading, dry_run: bool = False) -> Iterator[Found | Setback]:
    """What the reference's reader yields, without credentials. It may run in any thread."""
    started = time.monotonic()
    secrets = reading.origin_of_finds().secrets
    try:
        for found in _run_reader(engine, reading.ref, dry_run):
            yield redacted(found, secrets)
    except StoreError:
        raise
    except Exception as error:
        yield Setback(error, time.monotonic() - started)


def _run_reader(engine: Engine, ref: Ref, dry_run: bool) -> Iterator[Found]:
    if ref.kind == "project":
        from graftwork.pipeline.own_project import sync_project

        return sync_project(engine, ref, dry_run)
    return sources.preview(ref, engine) if dry_run else sources.read(ref, engine)


class Driver(ABC):
    """Use it from one thread. In a dry run it writes nothing."""

    def __init__(self, engine: Engine, dry_run: bool = False) -> None:
        self.engine = engine
        self.dry_run = dry_run
        self.batcher = Batcher()
        self.checkpoints = Checkpoints()
        self.newest = ""
        """The latest date among the items read."""
        self._settings = engine.settings.read(QueueSettings)

    @abstractmethod
    def read_later(self, reading: Reading) -> None: ...

    @abstractmethod
    def read_again(self, reading: Reading, setback: Setback, delay: float) -> bool:
        """Arrange for another try, unless it is further off than this driver can wait."""

    @abstractmethod
    def retries_of(self, reading: Reading) -> int: ...

    @abstractmethod
    def land_later(self, batch: list[Item]) -> None: ...

    @abstractmethod
    def count(self, outcomes: Iterable[Outcome]) -> None: ...

    def accept(self, things: Iterable[Found | Setback], reading: Reading | None = None) -> None:
        """Take what was read from `reading`, or else what the caller has to hand."""
        origin = reading.origin_of_finds() if reading else Origin()
        linking = []
        for found in things:
            if isinstance(found, Item):
                self._take_item(found)
            elif isinstance(found, Ref):
                self._take_ref(Reading(found, origin))
            elif isinstance(found, Outcome):
                self._take_outcome(found, origin)
            elif isinstance(found, Checkpoint):
                self.checkpoints.held.append((origin.sources[-1], found))
            elif isinstance(found, Links):
                linking.append(found)
            elif isinstance(found, Setback):
                assert reading is not None
                self._take_setback(reading, found)
            else:
                self._write(found)
        self.follow(linking)

    def take_landed(self, landed: Landed) -> None:
        self.count(landed.outcomes)
        self.follow(landed.follow)

    def follow(self, linking: Sequence[Links]) -> None:
        """An item's links are a source of their own: one that fails holds back only that item's mark."""
        if self.dry_run or not linking:
            return
        for links in following.unfollowed(self.engine.store, linking):
            mark = following.mark_of(links)
            self.checkpoints.held.append((mark.key, mark))
            for ref in links.refs:
                self.read_later(Reading(ref, Origin((mark.key,))))

    def flush(self) -> None:
        if batch := self.batcher.flush():
            self.land_later(batch)

    def complete(self, targets: Collection[Ref], embed: bool = True) -> None:
        """The last step, once everything that was read has landed."""
        if self.dry_run or not self.engine.has_store:
            return
        if root := project_to_prune(self.engine, targets):
            for _ in read(self.engine, Reading(Ref("project", root))):
                pass  # the project's files were not asked for, so they are not counted
        if embed:
            self.accept(verdicts.complete(self.engine))

    def _take_item(self, item: Item) -> None:
        self.newest = max(self.newest, str(item.published_at or ""))
        if self.batcher.is_repeat(item):
            self.count([Outcome("unchanged", item.id)])
        elif batch := self.batcher.add(item):
            self.land_later(batch)

    def _take_ref(self, reading: Reading) -> None:
        if reading.key not in reading.origin.sources:  # a list may name itself
            self.read_later(reading)

    def _take_outcome(self, outcome: Outcome, origin: Origin) -> None:
        if outcome.transient:
            self.checkpoints.incomplete.update(origin.sources)
        self.count([outcome])

    def _take_setback(self, reading: Reading, setback: Setback) -> None:
        delay = self._settings.retry_delay(setback.error, self.retries_of(reading))
        if delay is not None and self.read_again(reading, setback, delay):
            return
        is_transient = isinstance(setback.error, TransientError)
        name, why = describe(reading, setback)
        self._take_outcome(Outcome("failed", name, why, transient=is_transient), reading.origin_of_finds())

    def _write(self, found: Write) -> None:
        if not self.dry_run:
            settle(self.engine, found)


def describe(reading: Reading, setback: Setback) -> tuple[str, str]:
    """What failed and why, without credentials."""
    secrets = reading.origin_of_finds().secrets
    return without_credentials(reading.ref.location, secrets), without_credentials(reason(setback.error), secrets)


def project_to_prune(engine: Engine, targets: Collection[Ref]) -> str:
    """The project's root, if these targets name documents of it. Those are outside material now, and leave it."""
    paths = [Path(ref.location) for ref in targets if ref.kind in ("document", "folder")]
    root = project.load(engine).root if paths else ""
    if not root:
        return ""
    inside = [path.relative_to(root) for path in paths if path.is_relative_to(root)]
    return root if any(_has_documents_at(engine.store, path) for path in inside) else ""


def _has_documents_at(store: Store, path: Path) -> bool:
    prefix = path.as_posix() if path.parts else ""  # the project's own folder is spelt "."
    documents = where("File", language="document").having("id", "prefix", [f"file:{prefix}"])
    return bool(store.select(documents, limit=1))
