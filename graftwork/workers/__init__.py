"""What runs queued work: the Celery app, the worker loop and the scheduler."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from graftwork.core.engine import Engine

if TYPE_CHECKING:
    from graftwork.core.items import Ref
    from graftwork.jobs.records import Task


def attach(engine: Engine) -> None:
    """With a broker configured, connect the engine to the workers on it. Celery is imported on first use."""

    def notify(tasks: "Sequence[Task]") -> None:
        from graftwork.workers import broker

        broker.announce(engine, tasks)

    def ask_workers(ref: "Ref") -> list[str]:
        from graftwork.workers import broker

        return broker.objections(engine, ref)

    if engine.settings.general.broker:
        engine.notify = notify
        engine.ask_workers = ask_workers
