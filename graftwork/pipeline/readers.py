"""Reads references in the background, so that waiting on the network never holds up the model."""

import threading
from collections import Counter, deque
from collections.abc import Iterator
from queue import Empty, Full, Queue

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Ref
from graftwork.pipeline.driver import Reading, Setback, read
from graftwork.pipeline.sources.ids import host_of
from graftwork.pipeline.sources.politeness import PER_HOST

THREADS = 128
HANDFUL = 64
"""Items from one file cross between threads this many at a time."""
LONG_TEXT = 20_000
FILES = ""

Handful = list[Found | Setback]


class Readers:
    """Files are read one at a time, in order. Hosts take turns, so that a slow one holds up only its own references.

    Memory is bounded by a short queue of results.
    """

    def __init__(self, engine: Engine, dry_run: bool = False) -> None:
        self._engine = engine
        self._dry_run = dry_run
        self._lock = threading.Lock()
        self._waiting: dict[str, deque[Reading]] = {}
        self._reading: Counter[str] = Counter()
        self._turns: deque[str] = deque()
        """A host stands here once for each of its references that could start now."""
        self._threads = 0
        self._results: Queue[tuple[Reading, Handful] | BaseException] = Queue(16)
        """An empty handful ends its reading."""
        self._closed = False
        self.unfinished = 0

    def add(self, reading: Reading) -> None:
        self.unfinished += 1
        host = _host(reading.ref)
        with self._lock:
            waiting = self._waiting.setdefault(host, deque())
            waiting.append(reading)
            if self._reading[host] + len(waiting) > _at_once(host):
                return
            self._turns.append(host)
            if self._threads < THREADS:
                self._threads += 1
                threading.Thread(target=self._work, daemon=True).start()

    def take(self, seconds: float) -> tuple[Reading, Handful] | None:
        """What has been read, or None if nothing came in that time."""
        try:
            result = self._results.get(timeout=seconds)
        except Empty:
            return None
        if isinstance(result, BaseException):
            raise result
        _, handful = result
        if not handful:
            self.unfinished -= 1
        return result

    def close(self) -> None:
        self._closed = True

    def _work(self) -> None:
        host = None
        while turn := self._next(host):
            host, reading = turn
            try:
                for handful in self._handfuls(reading):
                    if not self._hand_over((reading, handful)):
                        break
            except BaseException as error:
                self._hand_over(error)

    def _next(self, finished: str | None) -> tuple[str, Reading] | None:
        with self._lock:
            if finished is not None:
                self._reading[finished] -= 1
                if self._reading[finished] + len(self._waiting[finished]) >= _at_once(finished):
                    self._turns.append(finished)
            if self._closed or not self._turns:
                self._threads -= 1
                return None
            host = self._turns.popleft()
            self._reading[host] += 1
            return host, self._waiting[host].popleft()

    def _handfuls(self, reading: Reading) -> Iterator[Handful]:
        handful: Handful = []
        for found in read(self._engine, reading, self._dry_run):
            handful.append(found)
            is_long = isinstance(found, Item) and len(found.text) > LONG_TEXT
            if reading.ref.remote or len(handful) >= HANDFUL or is_long:
                yield handful
                handful = []
        if handful:
            yield handful
        yield []

    def _hand_over(self, result: tuple[Reading, Handful] | BaseException) -> bool:
        while not self._closed:
            try:
                self._results.put(result, timeout=0.2)
                return True
            except Full:
                continue
        return False


def _host(ref: Ref) -> str:
    """Whom the reference waits for. A search has no host, and goes by its kind."""
    if not ref.remote:
        return FILES
    return host_of(ref.location) or ref.kind


def _at_once(host: str) -> int:
    return 1 if host == FILES else PER_HOST
