"""Redis, through Celery. A message names a task that the store has, so a lost or doubled one does no harm."""

import logging
import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode

from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.core.queue_settings import QueueSettings
from graftwork.errors import UsageError, require
from graftwork.jobs.records import LANES, LONG_WAIT_SECONDS, Kind, Task

if TYPE_CHECKING:
    from redis import Redis

TASK_NAMES: dict[Kind, str] = {
    "read": "graftwork.read",
    "land": "graftwork.land",
    "complete": "graftwork.complete",
    "tool": "graftwork.tool",
}
OBJECTION_COMMAND = "graftwork_objection"
IDLE_KEY = "graftwork:idle"
"""While Redis has this key, the store is known to have no task that is due, and nobody looks there."""

REDIS_URL = re.compile(r"rediss?://([^/?#\[\]]*@)?([\w.-]*|\[[\da-fA-F:]+\])(:\d{1,5})?(/\d*)?(\?[^@]*)?")
VERIFIED = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
TIMEOUTS: dict[str, Any] = {"socket_connect_timeout": 2, "socket_timeout": 3, "socket_keepalive": True}
QUIET_SECONDS = 5
"""After a failed send, how long tasks are left to the next sweep."""

log = logging.getLogger(__name__)


def queue_name(lane: str) -> str:
    return f"graftwork.{lane}"


def message_id(task: Task) -> str:
    return task.key.replace("/", "-")


def make_app(engine: Engine) -> Any:
    require("celery", "fleet")
    from celery import Celery

    task_seconds = engine.settings.read(QueueSettings).task_seconds
    app = Celery("graftwork", broker=_url(engine), set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options=TIMEOUTS | {"visibility_timeout": 2 * task_seconds + LONG_WAIT_SECONDS},
        task_acks_late=True,
        task_default_queue=queue_name("work"),
        task_ignore_result=True,
        task_publish_retry=False,
        task_reject_on_worker_lost=True,
        task_time_limit=task_seconds,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_prefetch_multiplier=1,
        worker_redirect_stdouts=False,
    )
    return app


def client(engine: Engine) -> "Redis":
    import redis

    return engine.cached("redis", None, lambda: redis.Redis.from_url(_url(engine), **TIMEOUTS))


def announce(engine: Engine, tasks: Sequence[Task]) -> None:
    """The tasks are in the store already, so a broker that is down delays them and no more."""
    app = _app(engine)
    failures: list[float] = engine.cached("broker failures", None, list)
    if failures and time.monotonic() - failures[-1] < QUIET_SECONDS:
        return
    try:
        client(engine).delete(IDLE_KEY)
        with app.producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            for task in tasks:
                _send(app, producer, task)
    except Exception as error:  # kombu, redis and the socket each have their own
        failures[:] = [time.monotonic()]
        log.warning("the broker cannot be reached (%s); the work is recorded, and starts when it is back", error)


def backlog(engine: Engine) -> dict[str, int]:
    """How many messages wait in each lane. Raises redis.RedisError if the broker is down."""
    return {lane: int(client(engine).llen(queue_name(lane))) for lane in LANES}


def objections(engine: Engine, ref: Ref) -> list[str]:
    """Each worker's reason why it could never read this. There are none if no worker answers within a second."""
    app = _app(engine)
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            replies = app.control.broadcast(
                OBJECTION_COMMAND, {"ref": ref.to_json()}, connection=connection, reply=True, timeout=1
            )
    except Exception as error:
        log.warning("the workers cannot be asked (%s)", error)
        return []
    answers: list[dict[str, str]] = []
    for reply in replies:
        answers += reply.values()
    return [answer["objection"] for answer in answers if "objection" in answer]


def _app(engine: Engine) -> Any:
    return engine.cached("celery", None, lambda: make_app(engine))


def _send(app: Any, producer: Any, task: Task) -> None:
    """A worker holds a delayed message in its memory, so one that is far off is left to a later sweep."""
    if task.is_far_off:
        return
    delay = task.not_before - time.time()
    app.send_task(
        TASK_NAMES[task.kind],
        kwargs={"job": task.job, "target": task.target, "key": task.key},
        task_id=message_id(task),
        countdown=delay if delay > 0 else None,
        queue=queue_name(task.lane),
        producer=producer,
    )


def _url(engine: Engine) -> str:
    """The broker's URL. Kombu verifies nothing of a `rediss://` server unless the URL tells it to."""
    url = engine.settings.general.broker
    if not REDIS_URL.fullmatch(url):  # the libraries' own complaints would quote part of the password
        raise UsageError(
            "GRAFTWORK_BROKER must be redis[s]://[:PASSWORD@]HOST[:PORT][/DB], with the password URL-encoded"
        )
    if not url.startswith("rediss:"):
        return url
    address, _, query = url.partition("?")
    options = dict(parse_qsl(query))
    for name, safe in VERIFIED.items():
        if options.get(name, safe).lower().removeprefix("cert_") != safe:
            raise UsageError(f"GRAFTWORK_BROKER cannot turn {name} off; name your own authority as ssl_ca_certs=FILE")
    return f"{address}?{urlencode(options | VERIFIED)}"
