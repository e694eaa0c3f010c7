"""Reads references in the background, so that waiting on the network never holds up the model."""

import threading
from collections.abc import Iterator
from queue import Empty, Full, Queue, SimpleQueue

from graftwork.errors import StoreError, TransientError, UsageError, reason
from graftwork.pipeline import sources
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import digest
from graftwork.pipeline.items import Found, Item, Outcome, Ref

FETCHERS = 32
HANDFUL = 64
"""Items from one file cross between threads this many at a time."""


class Readers:
    """Files are read by one thread, in order; remote references by many. Memory is bounded by a short queue."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._waiting: dict[bool, SimpleQueue[Ref | None]] = {False: SimpleQueue(), True: SimpleQueue()}
        self._threads = {False: 0, True: 0}
        self._results: Queue[list[Found] | BaseException | None] = Queue(16)
        self._seen: set[str] = set()
        self._closed = False
        self.unfinished = 0

    def add(self, ref: Ref) -> None:
        if (key := digest(ref)) in self._seen:
            return
        self._seen.add(key)
        self.unfinished += 1
        self._waiting[ref.remote].put(ref)
        if self._threads[ref.remote] < (FETCHERS if ref.remote else 1):
            self._threads[ref.remote] += 1
            threading.Thread(target=self._work, args=[self._waiting[ref.remote]], daemon=True).start()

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
        for remote, count in self._threads.items():
            for _ in range(count):
                self._waiting[remote].put(None)

    def _work(self, waiting: SimpleQueue[Ref | None]) -> None:
        while (ref := waiting.get()) and not self._closed:
            try:
                for handful in self._read(ref):
                    if not self._hand_over(handful):
                        return
                self._hand_over(None)
            except BaseException as error:
                self._hand_over(error)

    def _read(self, ref: Ref) -> Iterator[list[Found]]:
        handful: list[Found] = []
        try:
            for found in sources.read(ref, self._engine):
                handful.append(found)
                if ref.remote or len(handful) >= HANDFUL or (isinstance(found, Item) and len(found.text) > 20_000):
                    yield handful
                    handful = []
        except (StoreError, UsageError):
            raise
        except Exception as error:
            handful.append(Outcome("failed", ref.location, reason(error), transient=isinstance(error, TransientError)))
        yield handful

    def _hand_over(self, result: list[Found] | BaseException | None) -> bool:
        while not self._closed:
            try:
                self._results.put(result, timeout=0.2)
                return True
            except Full:
                continue
        return False
