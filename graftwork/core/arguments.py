"""Recognise arguments that need no conversion, so that a call with such arguments does not have to import pydantic.

Nothing is refused here. A value that is not recognised goes to pydantic, which converts it or says what is wrong.
"""

import operator
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

BOUND_TYPES = {"Bounds", "Interval", "Ge", "Gt", "Le", "Lt", "Len", "MinLen", "MaxLen"}
"""Ours and those of `annotated_types`, by name, so that it need not be imported."""
LIMITS: dict[str, Callable[[Any, Any], bool]] = {
    "ge": operator.ge,
    "gt": operator.gt,
    "le": operator.le,
    "lt": operator.lt,
    "min_length": lambda value, limit: len(value) >= limit,
    "max_length": lambda value, limit: len(value) <= limit,
}


def is_exact(value: Any, annotation: Any) -> bool:
    """Whether the value is already of the declared type, and within its bounds."""
    origin = get_origin(annotation)
    parts = get_args(annotation)
    if origin is Annotated:
        return is_exact(value, parts[0]) and all(_is_within(value, bound) for bound in parts[1:])
    if origin in (Union, UnionType):
        return any(is_exact(value, choice) for choice in parts)
    if origin is Literal:
        return any(type(value) is type(choice) and value == choice for choice in parts)
    if origin is list:
        return type(value) is list and all(is_exact(element, parts[0]) for element in value)
    if annotation is str:
        return type(value) is str and _is_unicode(value)
    return annotation in (bool, int, float, NoneType) and type(value) is annotation


def _is_within(value: Any, bound: object) -> bool:
    if type(bound).__name__ not in BOUND_TYPES:
        return False
    for name, holds in LIMITS.items():
        limit = getattr(bound, name, None)
        if limit is not None and not holds(value, limit):
            return False
    return True


def _is_unicode(text: str) -> bool:
    """A file name that is not valid in the system's encoding arrives with lone surrogates."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
