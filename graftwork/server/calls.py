"""The one place where a server's request becomes a call of the executor."""

from collections.abc import Mapping
from typing import Any

from graftwork import tools
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError
from graftwork.server import metrics


def call(engine: Engine, name: str, arguments: Mapping[str, Any]) -> Any:
    name = tools.load(name).name
    outcome = "InternalError"
    try:
        with metrics.SECONDS.labels(name).time():
            result = tools.execute(engine, name, arguments)
        outcome = "ok"
        return result
    except GraftworkError as error:
        outcome = type(error).__name__
        raise
    finally:
        metrics.CALLS.labels(name, outcome).inc()
