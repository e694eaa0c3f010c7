"""The Python API."""

from pathlib import Path
from typing import Any

from graftwork.pipeline import tools
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.settings import Settings


class Graftwork(Engine):
    def __init__(self, store: str | Path | None = None, **settings: Any) -> None:
        super().__init__(Settings({"store": store and str(store), **settings}))

    def call(self, tool: str, /, **arguments: Any) -> Any:
        return tools.execute(self, tool, arguments)
