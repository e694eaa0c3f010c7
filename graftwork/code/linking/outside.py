"""Values that come from outside the project. Their code is not read, so all that is known of one is its name."""

from graftwork.code.facts import OUTSIDE, without_arity
from graftwork.code.languages.description import Language
from graftwork.code.linking.values import Value, Values

RETURNED = "()"
"""Marks a name as that of something which a function returned: `requests.get().json`."""
ANYTHING = {"typing.Any", "builtins.object", "java.lang.Object"}


def named(name: str, sure: bool = True) -> Value:
    return OUTSIDE, name, sure, False


def member(holder: Value, name: str, language: Language) -> Value:
    if name in language.same_members:
        return holder
    return OUTSIDE, f"{holder[1]}.{without_arity(name)}", holder[2], False


def instance(type: Value) -> Values:
    _, name, sure, _ = type
    return () if name in ANYTHING else ((OUTSIDE, name, sure, True),)


def result(callee: Value, language: Language) -> Values:
    """What a call gives. All along a chain of calls, the results are named after the first."""
    _, name, sure, is_instance = callee
    origin, returned, _ = name.partition(RETURNED)
    made = "" if returned or is_instance else language.constructs(origin)
    if made:
        return instance(named(made, sure))
    if origin.startswith("builtins."):  # `getattr` and the like may return anything
        return ()
    return ((OUTSIDE, origin + RETURNED, False, True),)


def indexed(holder: Value) -> Values:
    """A generic class stays itself when it is given its types. What any other index gives is unknown."""
    _, name, _, is_instance = holder
    last = name.rpartition(".")[2]
    is_class = last[:1].isupper() and not last.isupper()
    return (holder,) if is_class and not is_instance else ()


def entered(holder: Value) -> Values:
    """Most context managers give themselves."""
    is_instance = holder[3]
    return (holder,) if is_instance else ()
