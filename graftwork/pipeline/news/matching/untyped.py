"""How likely it is that a use whose owner the code does not show, such as `req.connection`, is a certain API."""

import re
from pathlib import PurePosixPath

from graftwork.code.uses import Use
from graftwork.pipeline.news.matching.scope import LIKELY, NO, POSSIBLE, PROBABLE, Parts, Scope
from graftwork.pipeline.news.matching.surroundings import Surroundings
from graftwork.pipeline.news.reading.phrases import Api
from graftwork.pipeline.news.words import EVERYDAY_MEMBERS, is_telling, is_type, resembles

NOT_MEMBERS = re.compile(r"class|function|module|package|type|trait|struct|enum|exception|macro|decorator|component")


def certainty(api: Api, use: Use, before: Parts, scope: Scope, surroundings: Surroundings) -> float:
    if not _may_be_member(api, scope):
        return NO
    if use.kind == "keyword":
        return _as_keyword(api, before)
    if use.kind in ("assignment", "override"):
        return _as_setting(api, use, scope)
    if scope.is_foreign(use.name) and not (scope.package.runtime and is_telling(api.member)):
        return NO
    is_alike = _is_named_like_owner(api, use, scope, surroundings)
    if api.keeps_its_name and not is_alike:
        return NO  # it has moved to another type, and the receiver may be of that
    if surroundings.defines(api.member):
        return NO
    is_nearby = _imports_owner(api, use.path, scope)
    if is_telling(api.member):
        return _as_telling_member(is_alike, is_nearby, scope)
    return _as_common_member(api, use, is_alike, is_nearby, scope)


def _may_be_member(api: Api, scope: Scope) -> bool:
    """`os.tmpDir` and `io/ioutil.ReadAll` belong to modules, so no receiver of unknown type has them."""
    if api.is_module:
        return False
    if not api.qualifier:
        is_class = is_type(api.member) and not api.member.isupper() and scope.package.language != "go"
        return not is_class and not NOT_MEMBERS.match(api.noun)
    if is_type(api.qualifier[-1]):
        return True
    return len(api.qualifier) == 1 and not scope.is_root(api.qualifier) and not scope.is_module(api.qualifier[0])


def _owner_names(api: Api) -> list[str]:
    if api.qualifier:
        return [api.qualifier[-1]]
    return [mention.parts[-1] for mention in api.owners or api.context if mention.parts]


def _as_keyword(api: Api, before: Parts) -> float:
    if not before or before[-1] not in _owner_names(api):
        return NO
    return PROBABLE if is_telling(api.member) or is_telling(before[-1]) else NO


def _as_setting(api: Api, use: Use, scope: Scope) -> float:
    """A framework reads names that its users assign or define. A standard library does not."""
    if not is_telling(api.member) or not scope.importers or scope.is_foreign(use.name):
        return NO
    fits = use.path in scope.importers if use.kind == "override" else not api.is_callable
    return PROBABLE if fits else NO


def _is_named_like_owner(api: Api, use: Use, scope: Scope, surroundings: Surroundings) -> bool:
    """JavaScript extends a prototype from a file that is named after it, so there `this` is known by the file."""
    receiver = surroundings.receiver(use, api.member)
    if receiver == "this" and scope.package.language == "javascript":
        receiver = PurePosixPath(use.path).stem
    return bool(receiver) and any(resembles(receiver, owner) for owner in _owner_names(api))


def _imports_owner(api: Api, path: str, scope: Scope) -> bool:
    if not scope.package.runtime:
        return path in scope.importers
    modules = {mention.parts[0] for mention in (api.mention, *api.owners, *api.context) if mention.parts}
    return any(path in scope.importers_of(module) for module in modules if scope.is_module(module))


def _as_telling_member(is_alike: bool, is_nearby: bool, scope: Scope) -> float:
    """That a package is in use at all speaks for its names. A runtime is always in use, so that says nothing."""
    if is_alike and is_nearby:
        return LIKELY
    return PROBABLE if is_alike or is_nearby or scope.importers else NO


def _as_common_member(api: Api, use: Use, is_alike: bool, is_nearby: bool, scope: Scope) -> float:
    if is_alike and is_nearby:
        return PROBABLE
    if api.member in EVERYDAY_MEMBERS:
        return NO
    is_called_nearby = is_nearby and api.is_callable and use.kind == "call" and not scope.package.runtime
    return POSSIBLE if is_alike or is_called_nearby else NO
