"""What runs queued work: the Celery app, the worker loop and the scheduler."""

from graftwork.core.engine import Engine


def attach(engine: Engine) -> None:
    """With a broker configured, have the engine announce new tasks on it."""

    def notify(lane: str) -> None:
        from graftwork.workers import broker

        broker.announce(engine, lane)

    if engine.settings.general.broker:
        engine.notify = notify
