"""The registry of operations. Each module here declares one tool, and is loaded only when that tool is wanted.

A tool is a typed function that takes the engine first. Its signature gives the input model, its return type the
output model, and its docstring the description, with one `name: meaning` line per argument under `Args:`.
"""

import os
import re
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from graftwork.access import policy
from graftwork.core.engine import Engine
from graftwork.core.tool import Tool
from graftwork.errors import NotFound


def load(name: str) -> Tool[..., Any]:
    module = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    if not re.fullmatch(r"[a-z][a-z_]*", module) or not find_spec(f"{__name__}.{module}"):
        raise NotFound(f"there is no tool named {name!r}")
    found: Tool[..., Any] = getattr(import_module(f"{__name__}.{module}"), module)
    return found


def module_names() -> list[str]:
    files = os.listdir(os.path.dirname(__file__))
    return sorted(file.removesuffix(".py") for file in files if re.fullmatch(r"[a-z][a-z_]*\.py", file))


def every() -> list[Tool[..., Any]]:
    return [load(name) for name in module_names()]


def execute(engine: Engine, name: str, arguments: Mapping[str, Any]) -> Any:
    """The one way in for every door: check the arguments, ask the policy, then run the tool."""
    tool = load(name)
    checked = tool.check(arguments)
    policy.authorise(engine, tool.name, tool.rights(checked))
    result = tool.function(engine, **checked)
    policy.claim(engine)  # the call may have made the store
    return result
