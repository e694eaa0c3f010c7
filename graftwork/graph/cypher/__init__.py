"""What users' Cypher has in common on both stores: what is refused, and the shape of the values returned."""

import re
from typing import Any

from graftwork.errors import GraftworkError, UsageError
from graftwork.graph.model import Props

MOST_MEMORY = 1 << 30
LARGEST_ANSWER = 100 << 20
PROCEDURES = ("db.labels", "db.relationshipTypes", "db.propertyKeys")
TEXT = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/"""
"""A string or a comment."""


def code_of(query: str) -> str:
    """The query without its strings and comments."""
    return re.sub(f"(`[^`]*`)|{TEXT}", lambda match: match[1] or " ", query, flags=re.DOTALL)


def refusal(what: str) -> UsageError:
    return UsageError(f"only read-only queries are allowed, and this one {what}")


def check_procedure(name: str) -> None:
    if name.lower() not in map(str.lower, PROCEDURES):
        raise refusal(f"calls {name} (allowed: {', '.join(PROCEDURES)})")


def too_slow(seconds: float) -> GraftworkError:
    return GraftworkError(f"the query was stopped after {seconds:g} s; narrow it, or raise its time limit")


def too_large() -> GraftworkError:
    return GraftworkError("the query was stopped because it needs too much memory; narrow it, or sort and collect less")


def answer_too_large() -> GraftworkError:
    return GraftworkError(f"the query's answer is over {LARGEST_ANSWER >> 20} MB; ask for fewer rows or properties")


def scalar(value: Any) -> Any:
    """As JSON can hold it: dates and other such values become text."""
    if value is None or isinstance(value, str | int | float):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def node(label: str, props: Props) -> dict[str, Any]:
    return {"id": props.get("id"), "label": label, "properties": {k: v for k, v in props.items() if k != "id"}}


def relationship(type: str, props: Props) -> dict[str, Any]:
    return {"type": type, "properties": props}


def path(nodes: list[Any], relationships: list[Any]) -> dict[str, Any]:
    return {"nodes": nodes, "relationships": relationships}
