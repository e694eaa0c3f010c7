"""Graftwork reads what you follow, scores it against your own code, and plans the changes worth making."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graftwork.api import Graftwork
    from graftwork.errors import GraftworkError
    from graftwork.live import browse_x_post, x_search
    from graftwork.workflows import GraphPlan, SkillCompiler, Step, WorkflowStore, get_workflow_plan

__all__ = [
    "Graftwork",
    "GraftworkError",
    "GraphPlan",
    "SkillCompiler",
    "Step",
    "WorkflowStore",
    "browse_x_post",
    "get_workflow_plan",
    "x_search",
]
__version__ = "0.2.0"

_HOMES = {"Graftwork": "api", "GraftworkError": "errors", "browse_x_post": "live", "x_search": "live"}


def __getattr__(name: str) -> Any:
    """The API is loaded on first use, so that the command line does not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'graftwork' has no attribute {name!r}")
    return getattr(import_module(f"graftwork.{_HOMES.get(name, 'workflows')}"), name)
