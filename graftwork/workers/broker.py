"""Redis, through Celery. A message says only "there is a task in this lane", so a lost or doubled one does no harm."""

import logging
import re
import time
from typing import Any

from graftwork.core.engine import Engine
from graftwork.errors import UsageError, require
from graftwork.jobs import claims
from graftwork.jobs.records import LANES, QueueSettings, tasks

WORK_TASK = "graftwork.work"
REDIS_URL = re.compile(r"rediss?://([^/?#\[\]]*@)?([\w.-]*|\[[\da-fA-F:]+\])(:\d{1,5})?(/\d*)?(\?[^@]*)?")
MOST_AT_ONCE = 200
QUIET_SECONDS = 5
"""After a failed send, how long tasks are left to the next top-up."""

log = logging.getLogger(__name__)
_failed_at = -QUIET_SECONDS - 1.0


def queue_name(lane: str) -> str:
    return f"graftwork.{lane}"


def make_app(engine: Engine) -> Any:
    require("celery", "fleet")
    from celery import Celery

    url = engine.settings.general.broker
    if not REDIS_URL.fullmatch(url):  # the libraries' own complaints would quote part of the password
        raise UsageError(
            "GRAFTWORK_BROKER must be redis[s]://[:PASSWORD@]HOST[:PORT][/DB], with the password URL-encoded"
        )
    app = Celery("graftwork", broker=url, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "socket_connect_timeout": 2,
            "visibility_timeout": 2 * engine.settings.read(QueueSettings).task_seconds,
        },
        task_acks_late=True,
        task_default_queue=queue_name("work"),
        task_ignore_result=True,
        task_publish_retry=False,
        task_reject_on_worker_lost=True,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        worker_redirect_stdouts=False,
    )
    return app


def announce(engine: Engine, lane: str, times: int = 1) -> None:
    """The task is in the store already, so a broker that is down delays it and no more."""
    global _failed_at
    app = engine.cached("celery", None, lambda: make_app(engine))
    if time.monotonic() - _failed_at < QUIET_SECONDS:
        return
    try:
        with app.producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            for _ in range(times):
                app.send_task(WORK_TASK, [lane], queue=queue_name(lane), producer=producer)
    except Exception as error:  # kombu, redis and the socket each have their own
        _failed_at = time.monotonic()
        log.warning("the broker cannot be reached (%s); the work is recorded, and starts when it is back", error)


def backlog(engine: Engine) -> dict[str, int]:
    """How many messages wait in each lane. Raises redis.RedisError if the broker is down."""
    import redis

    url = engine.settings.general.broker
    client = engine.cached("redis", None, lambda: redis.Redis.from_url(url, socket_timeout=2, socket_connect_timeout=2))
    return {lane: int(client.llen(queue_name(lane))) for lane in LANES}


def top_up(engine: Engine) -> dict[str, int]:
    """Send a message for each ready task that has none: delayed ones, a dead worker's, and any that Redis lost.

    Returns the backlog as it was, or nothing if the broker is down.
    """
    import redis

    try:
        waiting = backlog(engine)
    except redis.RedisError as error:
        log.warning("the broker cannot be reached: %s", error)
        return {}
    for lane in LANES:
        if waiting[lane] < MOST_AT_ONCE:
            ready = min(len(claims.ready(engine.store, tasks(engine.store, f"{lane}/"))), MOST_AT_ONCE)
            if ready > waiting[lane]:
                announce(engine, lane, ready - waiting[lane])
    return waiting
