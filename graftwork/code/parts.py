"""The parts of a monorepo: the folders that have a manifest and code of their own."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from graftwork.code import index as code_index
from graftwork.code.dependencies import stored
from graftwork.code.dependencies.model import package_key
from graftwork.code.index.roles import Role
from graftwork.code.kinds import is_test
from graftwork.code.manifests.entries import Declaration
from graftwork.core import project
from graftwork.core.engine import CodeView, Engine

TOP = "."
NO_PART = re.compile(
    r"(?i)(?:^|/)(?:docs?|documentation|fixtures|fuzz|scripts|templates|testing"
    r"|(?:[^/]*[_-])?(?:examples?|samples?|demos?|tests?|bench(?:es|marks?)?))/|(?:^|/)[tj]sconfig[^/]*$"
)
"""A manifest here only serves the product, or only sets a compiler up."""
FEWEST_TERMS = 100
"""With less code than this, a folder is no part."""


@dataclass(frozen=True)
class Parts:
    """Empty for a project of one part."""

    kin: Mapping[str, frozenset[str]]
    """For each part's folder, the parts that make one product with it, itself included."""

    def of(self, path: str) -> str | None:
        """The part that a file is in."""
        return _nearest(path, self.kin)


def current(engine: Engine) -> Parts:
    whole = engine.viewing(None)
    return engine.cached("parts", project.load(engine).code_version, lambda: _find(whole))


def within(engine: Engine, part: str | None) -> Engine:
    """An engine whose look-ups pass over the code of parts that have nothing to do with this one."""
    parts = current(engine) if part else Parts({})
    kin = parts.kin.get(part or "")
    if kin is None or len(kin) == len(parts.kin):
        return engine.viewing(None)
    seen = {*kin, None}
    return engine.viewing(CodeView(min(kin), lambda path: parts.of(path) in seen))


def _find(engine: Engine) -> Parts:
    declared = defaultdict[str, list[Declaration]](list)
    for path, declaration in stored.declarations(engine.store).items():
        if not NO_PART.search(path) and not is_test(path):
            folder = posixpath.dirname(re.sub(r"(^|/)requirements/", r"\1", path))
            declared[folder or TOP].append(declaration)
    if len(declared) < 2:
        return Parts({})
    index = code_index.current(engine)
    sizes = Counter[str | None]()
    for path, role, length in zip(index.paths, index.roles.tolist(), index.lengths.tolist(), strict=True):
        if role == Role.CODE and not NO_PART.search(path):
            sizes[_nearest(path, declared)] += length
    folders = sorted(folder for folder in declared if sizes[folder] >= FEWEST_TERMS)
    return Parts(_kin(folders, declared) if len(folders) > 1 else {})


def _nearest(path: str, folders: Collection[str]) -> str | None:
    while path:
        path = posixpath.dirname(path)
        if (path or TOP) in folders:
            return path or TOP
    return None


def _kin(folders: list[str], declared: Mapping[str, list[Declaration]]) -> dict[str, frozenset[str]]:
    """Parts belong together if one depends on the other, or holds it and is of its ecosystem, as a workspace does."""
    providers: dict[tuple[str, str], str] = {}
    for folder in folders:
        providers |= {_key(one.ecosystem, one.name): folder for one in declared[folder] if one.name}
    kin = {folder: frozenset([folder]) for folder in folders}
    for folder in folders:
        related = set()
        for declaration in declared[folder]:
            related |= {providers.get(_key(declaration.ecosystem, entry.name)) for entry in declaration.entries}
        around = None if folder == TOP else _nearest(folder, folders)
        if around and _ecosystems(declared[around]) & _ecosystems(declared[folder]):
            related.add(around)
        together = kin[folder].union(*(kin[other] for other in related if other))
        kin |= dict.fromkeys(together, together)
    return kin


def _key(ecosystem: str, name: str) -> tuple[str, str]:
    """Without Maven's group, which a module may inherit and so not state."""
    return package_key(ecosystem, name.rpartition(":")[2])


def _ecosystems(declarations: list[Declaration]) -> set[str]:
    return {declaration.ecosystem for declaration in declarations}
