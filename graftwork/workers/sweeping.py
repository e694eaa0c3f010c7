"""Finds the ready tasks that have no message: a dead worker's, those whose long wait is over, and any that Redis lost.

Every worker and scheduler offers to sweep, and Redis gives one of them the turn. A sweep that finds nothing due leaves
a mark in Redis, and until a new task clears that mark, or it lapses, nobody reads the store.
"""

import logging
import os
import time

import orjson
from redis import RedisError

from graftwork.core.engine import Engine
from graftwork.core.queue_settings import QueueSettings
from graftwork.jobs import claims
from graftwork.jobs.records import LANES, Task, tasks
from graftwork.workers import broker
from graftwork.workers.broker import IDLE_KEY

TURN_KEY = "graftwork:sweeping"
TURN_SECONDS = 1
MOST_MESSAGES = 200
"""A lane with more than this waiting keeps its workers busy without a sweep."""

log = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._redis = broker.client(engine)
        self._may_have_missed = True
        """Tasks may have been recorded with no message, while this process was not running or Redis was away."""
        self._has_warned = False

    def tick(self) -> str | None:
        """Sweep if that is needed and it is our turn. Returns the mark of this idle spell, if the fleet is in one."""
        try:
            mark = self._tick()
        except RedisError as error:
            if not self._has_warned:
                log.warning("the broker cannot be reached: %s", error)
            self._has_warned = True
            self._may_have_missed = True
            return None
        self._has_warned = False
        return mark

    def _tick(self) -> str | None:
        if self._may_have_missed:
            self._redis.delete(IDLE_KEY)
            self._may_have_missed = False
        if mark := self._redis.get(IDLE_KEY):
            return str(mark)
        if self._redis.set(TURN_KEY, 1, nx=True, ex=TURN_SECONDS):
            self._sweep()
        return None

    def _sweep(self) -> None:
        # The mark comes first, so that a task that is recorded while the store is being read clears it.
        longest = self._engine.settings.read(QueueSettings).idle_seconds
        self._redis.set(IDLE_KEY, os.urandom(8).hex(), px=_milliseconds(longest))
        quiet = 0.0
        try:
            next_due = min(self._sweep_lane(lane) for lane in LANES)
            quiet = min(longest, next_due - time.time())
        finally:
            self._redis.pexpire(IDLE_KEY, _milliseconds(quiet))

    def _sweep_lane(self, lane: str) -> float:
        """Returns when the lane's first task is or was due."""
        messages = self._redis.lrange(broker.queue_name(lane), 0, MOST_MESSAGES)
        if len(messages) > MOST_MESSAGES:
            return 0
        store = self._engine.store
        sent = {_id_of(message) for message in messages}
        recorded = tasks(store, f"{lane}/")
        unsent: list[Task] = [task for task in claims.ready(store, recorded) if broker.message_id(task) not in sent]
        if unsent:
            broker.announce(self._engine, unsent[:MOST_MESSAGES])
        return min((task.not_before for task in recorded), default=float("inf"))


def _id_of(message: bytes | str) -> str:
    """The task's id in one of Celery's messages. Another program may have queued anything."""
    try:
        return str(orjson.loads(message)["headers"]["id"])
    except (ValueError, KeyError, TypeError):
        return ""


def _milliseconds(seconds: float) -> int:
    return max(1, int(seconds * 1000))
