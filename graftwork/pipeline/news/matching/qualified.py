"""How well the qualified name of a use agrees with all that a text says of an API's owner.

Throughout, `before` is the part of the used name that comes before the API's own.
"""

from graftwork.code.uses import parts_of
from graftwork.pipeline.news.matching.scope import (
    CERTAIN,
    LIKELY,
    NO,
    POSSIBLE,
    PROBABLE,
    Parts,
    Scope,
    ends_with,
    holds,
)
from graftwork.pipeline.news.reading.mentions import Mention
from graftwork.pipeline.news.reading.phrases import FREE_FUNCTION, Api
from graftwork.pipeline.news.words import EVERYDAY_MEMBERS, folded, is_telling, is_type, resembles


def certainty(api: Api, name: str, before: Parts, scope: Scope) -> float:
    if not _is_inside(api, name, before, scope):
        return NO
    if api.qualifier:
        return _by_owner(api, api.qualifier, before, scope)
    owners = [owner for owner in api.owners if owner.parts]
    if stated := max((_by_stated_owner(api, owner, before, scope) for owner in owners), default=NO):
        return stated
    if any(owner.marked for owner in owners):
        return NO
    if any(holds(before, scope.expanded(near.parts)) for near in _context(api, scope)):
        return LIKELY
    if scope.package.runtime:
        return _alone_in_runtime(api, name, before, scope)
    return _alone_in_package(api, before, scope)


def _is_inside(api: Api, name: str, before: Parts, scope: Scope) -> bool:
    owner = scope.owner_of(name)
    if scope.package.runtime:
        is_complete = name in scope.stack.uses.sure_names or len(before) > 1
        return owner is None and is_complete
    if owner is None:
        return False
    if scope.is_rooted(parts_of(name)):
        return bool(before)
    return scope.is_kin(owner) and (api.is_module or bool(api.qualifier) or is_telling(api.member))


def _context(api: Api, scope: Scope) -> list[Mention]:
    """The package's own name, as a context, says nothing."""
    return [near for near in api.context if near.parts and not scope.is_root(near.parts)]


def _by_stated_owner(api: Api, owner: Mention, before: Parts, scope: Scope) -> float:
    """What is "in" a module may be in one of its classes. What goes "from" the package's top may stay further down."""
    if direct := _by_owner(api, owner.parts, before, scope):
        return direct
    if is_type(owner.parts[-1]) or (scope.is_root(owner.parts) and not api.is_keyword):
        return NO
    may_be_deeper = is_telling(api.member) or api.is_keyword or not any(map(is_type, before))
    return LIKELY if may_be_deeper and holds(before, scope.expanded(owner.parts)) else NO


def _by_owner(api: Api, written: Parts, before: Parts, scope: Scope) -> float:
    owner = scope.expanded(written)
    if not before:
        return NO
    if ends_with(before, owner):
        return CERTAIN
    if is_type(owner[-1]):
        return _by_type(api, owner, before, scope)
    if scope.is_rooted(owner):
        # The code may import from the package's top what the text names by its defining module.
        is_exported = scope.is_root(before) and (is_telling(api.member) or is_type(api.member))
        return PROBABLE if is_exported and not api.keeps_its_name else NO
    return _by_variable(api, owner, before, scope)


def _by_type(api: Api, owner: Parts, before: Parts, scope: Scope) -> float:
    """The same type by another path. A standard library has many types of one name, so there the module must agree."""
    types = [part for part in before if is_type(part)]
    if types[-1:] != [owner[-1]]:
        return NO
    if scope.package.runtime and len(owner) > 1 and folded(owner[0]) not in map(folded, before):
        return NO
    return LIKELY if before[-1] == owner[-1] or is_telling(api.member) else NO


def _by_variable(api: Api, owner: Parts, before: Parts, scope: Scope) -> float:
    """The text writes `app.run` for `Flask.run`."""
    if len(owner) > 1 or len(before) < 2 or scope.is_module(owner[0]):
        return NO
    if resembles(before[-1], owner[0]):
        return LIKELY
    return PROBABLE if is_telling(api.member) and is_type(before[-1]) else NO


def _alone_in_runtime(api: Api, name: str, before: Parts, scope: Scope) -> float:
    if name.startswith("builtins."):
        return POSSIBLE if api.is_callable and not before and not api.context else NO
    if not before:
        return _at_the_top(api, scope)
    if api.is_keyword or any(near.is_module for near in api.context):
        return NO
    return PROBABLE if is_telling(api.member) else NO


def _at_the_top(api: Api, scope: Scope) -> float:
    """A module or a global."""
    is_global = is_type(api.member) and scope.package.language == "javascript"
    if api.is_module or is_global:
        return CERTAIN
    return PROBABLE if api.mention.marked and not api.context and not api.noun else NO


def _alone_in_package(api: Api, before: Parts, scope: Scope) -> float:
    if api.noun == FREE_FUNCTION and any(map(is_type, before)):
        return NO
    if is_telling(api.member):
        return PROBABLE if api.is_keyword else LIKELY
    if api.is_keyword or api.member in EVERYDAY_MEMBERS:
        return NO
    if not any(map(is_type, before)):
        return _in_a_module(api, before, scope)
    is_said_to_be_member = api.is_callable or api.noun.startswith(("attribute", "propert"))
    return POSSIBLE if is_said_to_be_member and not _context(api, scope) else NO


def _in_a_module(api: Api, before: Parts, scope: Scope) -> float:
    if scope.package.language == "python" and (api.noun.startswith("method") or api.mention.shown[0] == "."):
        return NO  # a function of the same name is something else
    return PROBABLE if scope.is_root(before) or is_type(api.member) or api.is_module else POSSIBLE
