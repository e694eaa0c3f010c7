"""Values that come from outside the project. Their code is not read, so all that is known of one is its name."""

from typing import NamedTuple

from graftwork.code.facts import OUTSIDE
from graftwork.code.languages.description import Language

RETURNED = "()"
"""Marks a name as that of something which a function returned: `requests.get().json`."""
ANYTHING = {"typing.Any", "builtins.object", "java.lang.Object"}


class Outside(NamedTuple):
    kind: int
    """Always OUTSIDE. Every value starts with its kind."""
    name: str
    sure: bool
    is_object: bool
    """It is an instance of the named type, and not that type itself."""


def named(name: str, sure: bool = True) -> Outside:
    return Outside(OUTSIDE, name, sure, False)


def member(holder: Outside, name: str, language: Language) -> Outside:
    if name in language.same_members:
        return holder
    return Outside(OUTSIDE, f"{holder.name}.{without_arity(name)}", holder.sure, False)


def instance(type: Outside) -> tuple[Outside, ...]:
    if type.name in ANYTHING:
        return ()
    return (Outside(OUTSIDE, type.name, type.sure, True),)


def result(callee: Outside, language: Language) -> tuple[Outside, ...]:
    """What a call gives. All along a chain of calls, the results are named after the first."""
    origin, returned, _ = callee.name.partition(RETURNED)
    made = "" if returned or callee.is_object else language.constructs(origin)
    if made:
        return instance(named(made, callee.sure))
    if origin.startswith("builtins."):  # `getattr` and the like may return anything
        return ()
    return (Outside(OUTSIDE, origin + RETURNED, False, True),)


def without_arity(name: str) -> str:
    """Java's methods are bound to names such as `add/2`."""
    return name.partition("/")[0]
