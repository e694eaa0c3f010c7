"""Joins an API, as a text names it, to the project's uses of it, and says how certain each is."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from graftwork.code.kinds import is_test
from graftwork.code.languages import family_of
from graftwork.code.uses import Use, parts_of
from graftwork.pipeline.news.mentions import Mention
from graftwork.pipeline.news.packages import Package, Stack
from graftwork.pipeline.news.phrases import Api
from graftwork.pipeline.news.surroundings import Surroundings
from graftwork.pipeline.news.words import EVERYDAY_MEMBERS, abbreviates, folded, is_telling, is_type, resembles

CERTAIN = 1.0
"""The text and the code have the same qualified name."""
LIKELY = 0.9
PROBABLE = 0.8
POSSIBLE = 0.7
"""Only a common name and the file's imports speak for it."""
NO = 0.0
CALLING = frozenset({"call", "new", "macro", "decorator"})
CALLABLE_NOUNS = re.compile(r"function|method|constructor")
NOT_MEMBERS = re.compile(r"class|function|module|package|type|trait|struct|enum|exception|macro|decorator|component")

Parts = Sequence[str]


class Match(NamedTuple):
    use: Use
    certainty: float
    name: str
    """The API's name as the project's code has it, without what follows."""


class Matcher:
    """Finds uses within one package."""

    def __init__(self, stack: Stack, package: Package, surroundings: Surroundings) -> None:
        self.stack = stack
        self.package = package
        self.surroundings = surroundings
        self._uses: dict[str, list[Use]] = {}

    def matches(self, api: Api) -> list[Match]:
        member = api.mention.parts[-1]
        if not self.stack.uses.has_part(member) or api.mention.parts in self.package.roots:
            return []
        found = []
        for name in self.stack.uses.names_containing(member):
            found += self._under_name(api, name)
        return [match for match in found if match.certainty > NO]

    def uses_named(self, names: Iterable[str]) -> list[Use]:
        """The uses in the package's language."""
        names = list(names)
        if missing := [name for name in names if name not in self._uses]:
            self._uses.update({name: [] for name in missing})
            for use in self.stack.uses.of(missing):
                if family_of(use.path) == self.package.language:
                    self._uses[use.name].append(use)
        return [use for name in names for use in self._uses[name]]

    @cached_property
    def own_names(self) -> list[str]:
        """The used names that come from the package, which must not be a runtime."""
        return [name for root in self.package.import_names for name in self.stack.uses.names_under(root)]

    @cached_property
    def importers(self) -> frozenset[str]:
        return self.stack.uses.files_using(self.own_names)

    @cached_property
    def importing_files(self) -> list[tuple[str, bool]]:
        return [(path, is_test(path)) for path in sorted(self.importers)]

    def _under_name(self, api: Api, name: str) -> list[Match]:
        parts = parts_of(name.removeprefix("builtins."))
        member = api.mention.parts[-1]
        if member not in parts or self._is_replacement(api, parts):
            return []
        position = parts.index(member)
        before = parts[:position]
        after = parts[position + 1 :]
        if after and not self._covers_members(api, name, member):
            return []
        spelled = name[: _end_of(member, name)]
        certainty = self._by_name(api, name, before)
        matches = []
        for use in self.uses_named([name]) if certainty or not self._is_placed(name) else ():
            if not after and not _fits_kind(api, use, before):
                continue
            if use.sure or certainty:
                matches.append(Match(use, certainty if use.sure else min(certainty, LIKELY), spelled))
            else:
                matches.append(Match(use, self._by_surroundings(api, use, before), member))
        return matches

    def _is_placed(self, name: str) -> bool:
        """Whether the name is known to be another package's, whatever its surroundings."""
        owner = self.stack.owner_of(name, self.package.language)
        return bool(owner and owner is not self.package and name in self.stack.uses.sure_names and "." in name)

    def _covers_members(self, api: Api, name: str, member: str) -> bool:
        """A module or class takes its members with it. A constructor does not, nor does `math/rand` take `v2`."""
        rest = name[_end_of(member, name) :]
        is_subpackage = rest.startswith("/") and self.package.language == "go"
        is_called = api.mention.arguments is not None or bool(CALLABLE_NOUNS.match(api.noun))
        return not (is_subpackage or is_called or api.is_keyword or rest.startswith("()"))

    def _is_replacement(self, api: Api, parts: Parts) -> bool:
        """Whether the name is what the entry says to use instead, as `abc.Mapping` is of a moved `Mapping`."""
        for replacement in api.replacements:
            new = self._expanded(replacement.parts)
            if len(new) > 1 and new != self._expanded(api.mention.parts) and _ends_with(parts, new):
                return True
        return False

    def _by_name(self, api: Api, name: str, before: Parts) -> float:
        """How well the qualified name of a use agrees with all that the text says of the API's owner."""
        if not self._is_inside(api, name, before):
            return NO
        qualifier = api.mention.parts[:-1]
        if qualifier:
            return self._by_owner(api, qualifier, before)
        owners = [owner for owner in api.owners if owner.parts]
        if certainty := max((self._by_stated_owner(api, owner, before) for owner in owners), default=NO):
            return certainty
        if any(owner.marked for owner in owners):
            return NO
        if any(_holds(before, self._expanded(near.parts)) for near in self._narrow(api.context)):
            return LIKELY
        return self._in_runtime(api, name, before) if self.package.runtime else self._in_package(api, before)

    def _is_inside(self, api: Api, name: str, before: Parts) -> bool:
        owner = self.stack.owner_of(name, self.package.language)
        if self.package.runtime:
            is_complete = name in self.stack.uses.sure_names or len(before) > 1
            return owner is None and is_complete
        if owner is None or not before:
            return owner is not None and api.is_module and self._is_kin(owner) and owner is not self.package
        if any(tuple(parts_of(name)[: len(root)]) == root for root in self.package.roots):
            return True
        return self._is_kin(owner) and (len(api.mention.parts) > 1 or is_telling(api.mention.parts[-1]))

    def _is_kin(self, other: Package) -> bool:
        """React's notes also cover `react-dom`."""
        return other.ecosystem != "pypi" and other.name.startswith((f"{self.package.name}-", f"{self.package.name}_"))

    def _by_stated_owner(self, api: Api, owner: Mention, before: Parts) -> float:
        certainty = self._by_owner(api, owner.parts, before)
        is_deep = is_telling(api.mention.parts[-1]) or api.is_keyword or not any(map(is_type, before))
        is_moved = self._expanded(owner.parts) in self.package.roots and not api.is_keyword
        if not certainty and is_deep and not is_moved and not is_type(owner.parts[-1]):
            return LIKELY if _holds(before, self._expanded(owner.parts)) else NO
        return certainty

    def _by_owner(self, api: Api, written: Parts, before: Parts) -> float:
        owner = self._expanded(written)
        member = api.mention.parts[-1]
        if not before:
            return NO
        if _ends_with(before, owner):
            return CERTAIN
        if is_type(owner[-1]):
            types = [part for part in before if is_type(part)]
            is_same_type = bool(types) and types[-1] == owner[-1] and not self._disagrees(owner, before)
            return LIKELY if is_same_type and (before[-1] == owner[-1] or is_telling(member)) else NO
        if self._is_rooted(owner):
            # The code may import from the package's top what the text names by its defining module.
            is_moved = any(new.parts[-1:] == (member,) for new in api.replacements)
            is_exported = tuple(before) in self.package.roots and (is_telling(member) or is_type(member))
            return PROBABLE if is_exported and not is_moved else NO
        return self._by_variable(owner, member, before)

    def _by_variable(self, owner: Parts, member: str, before: Parts) -> float:
        """The text writes `app.run` for `Flask.run`."""
        if len(owner) > 1 or len(before) < 2 or self._is_module(owner[0]):
            return NO
        if resembles(before[-1], owner[0]):
            return LIKELY
        return PROBABLE if is_telling(member) and is_type(before[-1]) else NO

    def _disagrees(self, owner: Parts, before: Parts) -> bool:
        """A standard library has many types of one name, in different modules."""
        return self.package.runtime and len(owner) > 1 and folded(owner[0]) not in map(folded, before)

    def _in_runtime(self, api: Api, name: str, before: Parts) -> float:
        member = api.mention.parts[-1]
        if name.startswith("builtins."):
            is_function = api.mention.arguments is not None or api.noun.startswith("function")
            return POSSIBLE if is_function and not before and not api.context else NO
        if not before:
            is_global = is_type(member) and self.package.language == "javascript"
            if api.is_module or is_global:
                return CERTAIN
            return PROBABLE if api.mention.marked and not api.context and not api.noun else NO
        if api.is_keyword or not is_telling(member) or any(near.is_module for near in api.context):
            return NO
        return PROBABLE

    def _in_package(self, api: Api, before: Parts) -> float:
        member = api.mention.parts[-1]
        if is_telling(member):
            return PROBABLE if api.is_keyword else LIKELY
        if api.is_keyword or member in EVERYDAY_MEMBERS:
            return NO
        is_member = any(is_type(part) for part in before)
        if not is_member:
            is_top = tuple(before) in self.package.roots
            return PROBABLE if is_top or is_type(member) or api.is_module else POSSIBLE
        is_said_to_be = api.mention.arguments is not None or api.noun.startswith(("method", "attribute", "propert"))
        return POSSIBLE if is_said_to_be and not self._narrow(api.context) else NO

    def _by_surroundings(self, api: Api, use: Use, before: Parts) -> float:
        """How likely a member of an untyped receiver, or an assigned name, is the API."""
        member = api.mention.parts[-1]
        owners = self._possible_owners(api)
        if api.is_module or NOT_MEMBERS.match(api.noun) or self._is_no_member(api):
            return NO
        if use.kind == "keyword":
            callees = [owner[-1] for owner in owners]
            is_same_call = bool(before) and before[-1] in callees and is_telling(before[-1] + member)
            return PROBABLE if is_same_call and (is_telling(member) or is_telling(before[-1])) else NO
        if use.kind in ("assignment", "override"):
            return PROBABLE if is_telling(member) and self._may_configure(api, use) else NO
        if self._is_foreign(use.name) and not (self.package.runtime and is_telling(member)):
            return NO
        receiver = self.surroundings.receiver(use, member)
        if receiver in ("this", "self"):
            receiver = PurePosixPath(use.path).stem if self.package.language == "javascript" else ""
        is_alike = bool(receiver) and any(resembles(receiver, owner[-1]) for owner in owners)
        return self._by_receiver(api, use, is_alike)

    def _by_receiver(self, api: Api, use: Use, is_alike: bool) -> float:
        member = api.mention.parts[-1]
        is_nearby = self._imports_owner(api, use.path)
        is_own = self.surroundings.defines(member)
        if is_telling(member) and not is_own:
            if is_alike or is_nearby:
                return LIKELY if is_alike and is_nearby else PROBABLE
            return NO if self.package.runtime or not self.importers else PROBABLE
        if is_alike and not is_own and (is_nearby or member not in EVERYDAY_MEMBERS):
            return PROBABLE if is_nearby else POSSIBLE
        is_called = api.mention.arguments is not None and use.kind == "call"
        is_plausible = is_nearby and is_called and not is_own and member not in EVERYDAY_MEMBERS
        return POSSIBLE if is_plausible and not self.package.runtime else NO

    def _may_configure(self, api: Api, use: Use) -> bool:
        """A framework reads names that its users assign. A standard library does not."""
        if self.package.runtime or not self.importers or self._is_foreign(use.name):
            return False
        if use.kind == "override":
            return use.path in self.importers
        return api.mention.arguments is None and not CALLABLE_NOUNS.match(api.noun)

    def _is_no_member(self, api: Api) -> bool:
        """`os.tmpDir` and `io/ioutil.ReadAll` belong to modules, so no receiver of unknown type has them."""
        qualifier = api.mention.parts[:-1]
        if not qualifier:
            return (
                is_type(api.mention.parts[-1]) and self.package.language != "go" and not api.mention.parts[-1].isupper()
            )
        if is_type(qualifier[-1]):
            return False
        return len(qualifier) > 1 or self._is_rooted(self._expanded(qualifier)) or self._is_module(qualifier[0])

    def _is_foreign(self, name: str) -> bool:
        owner = self.stack.owner_of(name, self.package.language) if "." in name else None
        return owner is not None and owner is not self.package

    def _possible_owners(self, api: Api) -> list[Parts]:
        if qualifier := api.mention.parts[:-1]:
            return [qualifier]
        return [mention.parts for mention in api.owners or api.context if mention.parts]

    def _imports_owner(self, api: Api, path: str) -> bool:
        if not self.package.runtime:
            return path in self.importers
        mentions = (api.mention, *api.owners, *api.context)
        modules = {mention.parts[0] for mention in mentions if mention.parts and self._is_module(mention.parts[0])}
        names = [name for module in modules for name in self.stack.uses.names_under(module)]
        return path in self.stack.uses.files_using(name for name in names if name in self.stack.uses.sure_names)

    def _is_module(self, word: str) -> bool:
        return word in self._modules

    @cached_property
    def _modules(self) -> set[str]:
        imported = self.stack.uses.modules.get(self.package.language, set())
        return {part for module in imported for part in (module, parts_of(module)[0], parts_of(module)[-1])}

    def _narrow(self, context: Sequence[Mention]) -> list[Mention]:
        """The package's own name, as a context, says nothing."""
        return [near for near in context if near.parts and self._expanded(near.parts) not in self.package.roots]

    def _is_rooted(self, parts: Parts) -> bool:
        return any(tuple(parts[: len(root)]) == root for root in self.package.roots)

    def _expanded(self, parts: Parts) -> tuple[str, ...]:
        """With `np` or `NumPy` as `numpy`."""
        for root in self.package.roots if parts else ():
            is_short = abbreviates(parts[0], root[-1]) and parts[0] not in ("app", "req", "res", "ctx")
            is_respelled = folded(parts[0]) == folded(root[0]) and not self._is_class(parts[0])
            if len(root) == 1 and (is_respelled or is_short):
                return (*root, *parts[1:])
        return tuple(parts)

    def _is_class(self, word: str) -> bool:
        """`Flask` is a class of `flask`, and `React` only another spelling of `react`."""
        return is_type(word) and any(
            f"{root}.{word}" in self.stack.uses.sure_names for root in self.package.import_names
        )


def _fits_kind(api: Api, use: Use, before: Parts) -> bool:
    member = api.mention.parts[-1]
    if api.is_keyword:
        is_setting = api.noun.startswith(("option", "prop")) and is_telling(member)
        return use.kind == "keyword" or is_setting
    if use.kind == "keyword":
        names_callee = any(owner.parts[-1:] == tuple(before[-1:]) for owner in api.owners)
        may_be_option = api.mention.arguments is None and not CALLABLE_NOUNS.match(api.noun)
        return may_be_option and (names_callee or is_telling(member))
    is_constructor = is_type(member) and api.mention.arguments is not None and family_of(use.path) == "javascript"
    return use.kind in CALLING or not is_constructor


def _ends_with(parts: Parts, ending: Parts) -> bool:
    tail = parts[-len(ending) :]
    if len(tail) != len(ending):
        return False
    return all(
        ours == theirs or ("-" in ours and folded(ours) == folded(theirs))
        for ours, theirs in zip(tail, ending, strict=True)
    )


def _holds(parts: Parts, run: Parts) -> bool:
    return any(_ends_with(parts[:end], run) for end in range(len(run), len(parts) + 1))


def _end_of(member: str, name: str) -> int:
    found = re.search(rf"(?:^|[./]){re.escape(member)}(?=$|[./(])", name)
    return found.end() if found else len(name)
