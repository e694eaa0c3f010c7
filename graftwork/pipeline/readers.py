"""Reads references in the background, so that waiting on the network never holds up the model."""

import threading
from collections import Counter, deque
from collections.abc import Iterator
from queue import Empty, Full, Queue

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Ref
from graftwork.graph.model import digest
from graftwork.pipeline import sources
from graftwork.pipeline.sources.ids import host_of
from graftwork.pipeline.sources.politeness import PER_HOST

THREADS = 128
HANDFUL = 64
"""Items from one file cross between threads this many at a time."""
FILES = ""


class Readers:
    """Files are read one at a time, in order. Hosts take turns, so that a slow one holds up only its own references.

    Memory is bounded by a short queue of results.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._waiting: dict[str, deque[Ref]] = {}
        self._reading: Counter[str] = Counter()
        self._turns: deque[str] = deque()
        """A host stands here once for each of its references that could start now."""
        self._threads = 0
        self._results: Queue[list[Found] | BaseException | None] = Queue(16)
        self._seen: set[str] = set()
        self._closed = False
        self.unfinished = 0

    def add(self, ref: Ref) -> None:
        if (key := digest(ref)) in self._seen:
            return
        self._seen.add(key)
        self.unfinished += 1
        host = host_of(ref.location) or ref.kind if ref.remote else FILES
        with self._lock:
            waiting = self._waiting.setdefault(host, deque())
            waiting.append(ref)
            if self._reading[host] + len(waiting) <= _at_once(host):
                self._turns.append(host)
                if self._threads < THREADS:
                    self._threads += 1
                    threading.Thread(target=self._work, daemon=True).start()

    def take(self, seconds: float) -> list[Found] | None:
        """What has been read, or None if nothing came in that time."""
        try:
            result = self._results.get(timeout=seconds)
        except Empty:
            return None
        if isinstance(result, BaseException):
            raise result
        self.unfinished -= result is None
        return result or []

    def close(self) -> None:
        self._closed = True

    def _work(self) -> None:
        host = None
        while turn := self._next(host):
            host, ref = turn
            try:
                if all(self._hand_over(handful) for handful in self._read(ref)):
                    self._hand_over(None)
            except BaseException as error:
                self._hand_over(error)

    def _next(self, finished: str | None) -> tuple[str, Ref] | None:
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

    def _read(self, ref: Ref) -> Iterator[list[Found]]:
        handful: list[Found] = []
        for found in sources.attempt(ref, self._engine):
            handful.append(found)
            if ref.remote or len(handful) >= HANDFUL or (isinstance(found, Item) and len(found.text) > 20_000):
                yield handful
                handful = []
        if handful:
            yield handful

    def _hand_over(self, result: list[Found] | BaseException | None) -> bool:
        while not self._closed:
            try:
                self._results.put(result, timeout=0.2)
                return True
            except Full:
                continue
        return False


def _at_once(host: str) -> int:
    return 1 if host == FILES else PER_HOST
