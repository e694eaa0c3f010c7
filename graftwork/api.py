"""The Python API: an open store, with each tool as a method."""

import os
from pathlib import Path
from typing import Any, Self

from graftwork import sections, tools
from graftwork.core.engine import Engine
from graftwork.core.settings import Settings
from graftwork.methods import Methods
from graftwork.workers import attach


class Graftwork(Methods):
    """A store, found as the command line finds it unless one is named. Safe to share between threads.

    Settings are named like their variables, in lower case and without the prefix: `model`, `web_timeout`.
    """

    def __init__(self, store: str | Path | None = None, **settings: Any) -> None:
        # numpy's idle threads spin on the model's cores. This lets them sleep, and leaves the caller all of them.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        sections.check_names(settings)
        self._engine = Engine(Settings({"store": store and str(store), **settings}), tools)
        attach(self._engine)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """Call a tool by its name."""
        return tools.execute(self._engine, tool, arguments)

    def close(self) -> None:
        """Release the store and the model. The next call opens them again."""
        self._engine.close()
