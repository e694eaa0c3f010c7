"""Finds the uses of an API within one package, and says how certain each is."""

from collections.abc import Iterator
from typing import NamedTuple

from graftwork.code.uses import SEPARATORS, Use, parts_of
from graftwork.pipeline.news.matching import qualified, untyped
from graftwork.pipeline.news.matching.scope import LIKELY, Parts, Scope, ends_with
from graftwork.pipeline.news.matching.strings import Strings
from graftwork.pipeline.news.matching.surroundings import Surroundings
from graftwork.pipeline.news.packages import Package, Stack
from graftwork.pipeline.news.reading.phrases import Api
from graftwork.pipeline.news.words import is_telling, is_type

CALLING = frozenset({"call", "new", "macro", "decorator"})


class Match(NamedTuple):
    use: Use
    certainty: float
    name: str
    """The API's name as the project's code has it, without what follows."""


class Matcher:
    def __init__(self, stack: Stack, package: Package, surroundings: Surroundings) -> None:
        self.package = package
        self.scope = Scope(stack, package)
        self.surroundings = surroundings
        self.strings = Strings(self.scope, surroundings)
        self._recorded = stack.uses

    def matches(self, api: Api) -> list[Match]:
        if not self._recorded.has_part(api.member) or api.mention.parts in self.package.roots:
            return []
        names = self._recorded.names_containing(api.member)
        return [match for name in names for match in self._under_name(api, name) if match.certainty]

    def _under_name(self, api: Api, name: str) -> Iterator[Match]:
        parts = parts_of(name.removeprefix("builtins."))
        if api.member not in parts or self._is_spared(api, parts):
            return
        position = _position_of(api, parts)
        before = parts[:position]
        spelled, rest = _split_at(len(parts) - position - 1, name)
        if rest and not self._covers(api, rest):
            return
        by_name = qualified.certainty(api, name, before, self.scope)
        if not by_name and name in self._recorded.sure_names and "." in name:
            return
        for use in self.scope.uses_named([name]):
            fits = use.kind != "keyword" if rest else self._fits_kind(api, use, before)
            if fits and by_name:
                yield Match(use, by_name if use.sure else min(by_name, LIKELY), spelled)
            elif fits and not use.sure:
                yield Match(use, untyped.certainty(api, use, before, self.scope, self.surroundings), api.member)

    def _is_spared(self, api: Api, parts: Parts) -> bool:
        """Whether the entry spares the name, or advises it, as it does `abc.Mapping` for a moved `Mapping`."""
        if any(kept.parts and kept.parts[-1] in parts for kept in api.excepted):
            return True
        old = self.scope.expanded(api.mention.parts)
        advised = [self.scope.expanded(replacement.parts) for replacement in api.replacements]
        return any(len(new) > 1 and new != old and ends_with(parts, new) for new in advised)

    def _covers(self, api: Api, rest: str) -> bool:
        """A module or class takes its members with it, but not what they return. Nor does `math/rand` take `v2`."""
        is_subpackage = rest.startswith("/") and self.package.language == "go"
        return not (is_subpackage or api.is_callable or api.is_keyword or "()" in rest)

    def _fits_kind(self, api: Api, use: Use, before: Parts) -> bool:
        if api.is_keyword:
            may_be_setting = api.noun.startswith(("option", "prop")) and is_telling(api.member)
            return use.kind == "keyword" or may_be_setting
        if use.kind == "keyword":
            names_callee = any(owner.parts[-1:] == tuple(before[-1:]) for owner in api.owners)
            return not api.is_callable and (names_callee or is_telling(api.member))
        is_constructor = is_type(api.member) and api.is_callable and self.package.language == "javascript"
        return use.kind in CALLING or not is_constructor


def _position_of(api: Api, parts: Parts) -> int:
    """A module may hold something of its own name, as in `datetime.datetime`."""
    positions = [position for position, part in enumerate(parts) if part == api.member]
    return positions[0] if api.is_module or not (api.qualifier or api.owners) else positions[-1]


def _split_at(steps_from_end: int, name: str) -> tuple[str, str]:
    ends = [separator.start() for separator in SEPARATORS.finditer(name)]
    end = ends[-steps_from_end] if steps_from_end else len(name)
    return name[:end], name[end:]
