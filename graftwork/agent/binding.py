"""What comes of binding a toolset: tools that a model can call, or the reason why there are none."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

from graftwork.errors import GraftworkError

Why = Literal[
    "misconfigured", "unauthorised", "unreachable", "unverified", "unauthenticated", "forbidden", "mismatched"
]


class BoundTool(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[[dict[str, Any]], Awaitable[Any]]
    reads_graph: bool = False
    """Only what such a tool returns can be cited."""


class NotBound(GraftworkError):
    def __init__(self, why: Why, message: str) -> None:
        super().__init__(message)
        self.why = why
