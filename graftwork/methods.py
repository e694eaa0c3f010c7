"""Each tool as a method, loaded on first use.

Type checkers read `methods.pyi` in place of this file. `python -m graftwork.methods > graftwork/methods.pyi` writes it.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from types import MethodType
from typing import Any

from graftwork import tools
from graftwork.core.engine import Engine, EngineHolder, engine_of
from graftwork.core.tool import Tool
from graftwork.errors import NotFound

STUB = """\
# Generated: python -m graftwork.methods > graftwork/methods.pyi
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from graftwork.core.engine import EngineHolder
from graftwork.core.tool import Tool
{imports}

_P = ParamSpec("_P")
_R = TypeVar("_R")

def _method(tool: Tool[_P, _R]) -> Callable[Concatenate[EngineHolder, _P], _R]: ...
def stub() -> str: ...

class Methods(EngineHolder):
{methods}
"""


class Methods(EngineHolder):
    def __getattr__(self, name: str) -> Any:
        try:
            tool = tools.load(name)
        except NotFound:
            raise AttributeError(f"'Graftwork' object has no attribute {name!r}", name=name, obj=self) from None
        return MethodType(_method(tool), self)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *tools.module_names()]


def _method(tool: Tool[..., Any]) -> Callable[..., Any]:
    """The tool's function, but called through the executor."""

    @wraps(tool.function)
    def method(holder: Engine | EngineHolder, /, *positional: Any, **named: Any) -> Any:
        engine = engine_of(holder)
        _, *given = signature(tool.function).bind(engine, *positional, **named).arguments.items()
        return tools.execute(engine, tool.name, dict(given))

    return method


def stub() -> str:
    names = tools.module_names()
    imports = "\n".join(f"from graftwork.tools.{name} import {name}" for name in names)
    methods = "\n".join(f"    {name} = _method({name})" for name in names)
    return STUB.format(imports=imports, methods=methods)


if __name__ == "__main__":
    print(stub(), end="")
