"""The Python API: an open store, with each tool as a method."""

import pkgutil
from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Any, Self

from graftwork import tools
from graftwork.core.engine import Engine
from graftwork.core.settings import Settings
from graftwork.core.tool import Tool
from graftwork.errors import NotFound
from graftwork.workers import attach

if TYPE_CHECKING:
    from graftwork.signatures import Methods
else:

    class Methods(Engine):
        def __getattr__(self, name: str) -> Any:
            try:
                return MethodType(_method(tools.load(name)), self)
            except NotFound:
                raise AttributeError(f"'Graftwork' object has no attribute {name!r}", name=name, obj=self) from None

        def __dir__(self) -> list[str]:
            return [*super().__dir__(), *(module.name for module in pkgutil.iter_modules(tools.__path__))]


class Graftwork(Methods):
    """A store, found as the command line finds it unless one is named. Safe to share between threads.

    Settings are named like their variables, in lower case and without the prefix: `model`, `web_timeout`.
    """

    def __init__(self, store: str | Path | None = None, **settings: Any) -> None:
        super().__init__(Settings({"store": store and str(store), **settings}), tools)
        attach(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """Call a tool by its name."""
        return tools.execute(self, tool, arguments)


def _method(tool: Tool[..., Any]) -> Callable[..., Any]:
    """The tool's function, but called through the executor."""

    @wraps(tool.function)
    def method(engine: Engine, /, *positional: Any, **named: Any) -> Any:
        _, *given = signature(tool.function).bind(engine, *positional, **named).arguments.items()
        return tools.execute(engine, tool.name, dict(given))

    return method
