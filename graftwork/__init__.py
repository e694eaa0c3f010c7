"""Graftwork reads what you follow, scores it against your own code, and plans the changes worth making."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graftwork.api import Graftwork

__all__ = ["Graftwork"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """The API is loaded on first use, so that the command line does not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'graftwork' has no attribute {name!r}")
    return getattr(import_module("graftwork.api"), name)
