"""Recognise arguments that need no conversion, so that a call with such arguments does not have to import pydantic.

Nothing is refused here. A value that is not recognised goes to pydantic, which converts it or says what is wrong.
"""

from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from annotated_types import Ge, GroupedMetadata, Gt, Le, Lt, MaxLen, MinLen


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
    match bound:
        case Ge(ge=least):
            return bool(value >= least)
        case Gt(gt=below):
            return bool(value > below)
        case Le(le=most):
            return bool(value <= most)
        case Lt(lt=above):
            return bool(value < above)
        case MinLen(min_length=shortest):
            return len(value) >= shortest
        case MaxLen(max_length=longest):
            return len(value) <= longest
        case GroupedMetadata():
            return all(_is_within(value, part) for part in bound)
    return False


def _is_unicode(text: str) -> bool:
    """A file name that is not valid in the system's encoding arrives with lone surrogates."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
