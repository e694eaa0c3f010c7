"""Which of the project's used names belong to one package, and how a text may spell that package."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from graftwork.code.languages import family_of
from graftwork.code.uses import Use, parts_of
from graftwork.pipeline.news.packages import Package, Stack
from graftwork.pipeline.news.words import abbreviates, folded, is_type

Parts = Sequence[str]

CERTAIN = 1.0
"""The text and the code have the same qualified name."""
LIKELY = 0.9
PROBABLE = 0.8
POSSIBLE = 0.7
"""Only a common name and the file's imports speak for it."""
NO = 0.0


class Scope:
    def __init__(self, stack: Stack, package: Package) -> None:
        self.stack = stack
        self.package = package
        self._uses: dict[str, list[Use]] = {}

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
        """The used names that come from the package. A runtime has none, since it has no name to import."""
        return [name for root in self.package.import_names for name in self.stack.uses.names_under(root)]

    @cached_property
    def importers(self) -> frozenset[str]:
        return self.stack.uses.files_using(self.own_names)

    def importers_of(self, module: str) -> frozenset[str]:
        uses = self.stack.uses
        return uses.files_using(uses.sure_names.intersection(uses.names_under(module)))

    def owner_of(self, name: str) -> Package | None:
        return self.stack.owner_of(name, self.package.language)

    def is_foreign(self, name: str) -> bool:
        """Whether the name is reached through another package."""
        owner = self.owner_of(name) if "." in name else None
        return owner is not None and owner is not self.package

    def is_kin(self, other: Package) -> bool:
        """React's notes also cover `react-dom`."""
        return other.ecosystem != "pypi" and other.name.startswith((f"{self.package.name}-", f"{self.package.name}_"))

    def is_module(self, word: str) -> bool:
        return word in self._modules

    def is_root(self, parts: Parts) -> bool:
        return self.expanded(parts) in self.package.roots

    def is_rooted(self, parts: Parts) -> bool:
        return any(tuple(parts[: len(root)]) == root for root in self.package.roots)

    def expanded(self, parts: Parts) -> tuple[str, ...]:
        """With `np` or `NumPy` as `numpy`."""
        for root in self.package.roots:
            if parts and len(root) == 1 and self._stands_for(parts[0], root[0]):
                return (*root, *parts[1:])
        return tuple(parts)

    def _stands_for(self, word: str, root: str) -> bool:
        """`React` is another spelling of `react`, but `Flask` is a class of `flask`."""
        is_class = is_type(word) and f"{root}.{word}" in self.stack.uses.sure_names
        return abbreviates(word, root) or (folded(word) == folded(root) and not is_class)

    @cached_property
    def _modules(self) -> set[str]:
        words: set[str] = set()
        for module in self.stack.uses.modules.get(self.package.language, ()):
            parts = parts_of(module)
            words.update((module, parts[0], parts[-1]))
        return words


def ends_with(parts: Parts, ending: Parts) -> bool:
    tail = parts[-len(ending) :]
    return len(tail) == len(ending) and all(map(_is_same_step, tail, ending))


def holds(parts: Parts, run: Parts) -> bool:
    return any(ends_with(parts[:end], run) for end in range(len(run), len(parts) + 1))


def _is_same_step(ours: str, theirs: str) -> bool:
    """No language lets a hyphen into a name, so `react-dom` is written `ReactDOM`."""
    return ours == theirs or ("-" in ours and folded(ours) == folded(theirs))
