"""The project's packages and runtimes, found by the names that people write for them."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from graftwork.code.dependencies import Dependency, installed, package_key, versions
from graftwork.code.kinds import is_test
from graftwork.code.manifests import origins
from graftwork.code.uses import Uses, outside_uses, parts_of
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.pipeline.news.words import folded

LANGUAGES = {"pypi": "python", "npm": "javascript", "go": "go", "cargo": "rust", "maven": "java"}
RUNTIMES = {"pypi": "python", "npm": "node", "go": "go", "cargo": "rust", "maven": "java"}
RUNTIME_NAMES = {
    "python": ("Python", "cpython"),
    "node": ("Node.js", "node"),
    "go": ("Go", "golang", "std", "stdlib"),
    "rust": ("Rust", "std"),
    "java": ("Java", "jdk", "openjdk", "javase"),
}
LANGUAGE_WORDS = {
    "pypi": "python|py",
    "npm": "js|javascript|ts|typescript|node|nodejs",
    "go": "go|golang",
    "cargo": "rs|rust",
    "maven": "java",
}
AFFIXES = r"^(?:{})[-_. ]", r"[-_. ](?:{})$", r"[-_ ](?:sdk|client|driver)[-_. ](?:{})$", r"[-_ ](?:{})[-_ ]sdk$"
"""How a repository's name says its language, which the package's name leaves out."""
VENDORS = re.compile(r"(?i)^(?:apache|google|eclipse|pallets|microsoft|vmware|fasterxml|the) ")
BESIDE_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:_?(?:docs?|examples?|samples?|scripts?|tools?|bench\w*|tests?|testing|e2e)/|(?:setup|noxfile|build)\.)"
    r"|\.(?:config|stories)\."
)
GO_MAJOR = re.compile(r"[/.]v\d+$")


@dataclass(frozen=True, eq=False)
class Package:
    """One package, with each version that a part of the project has of it."""

    dependencies: tuple[Dependency, ...]

    @property
    def name(self) -> str:
        return self.dependencies[0].name

    @property
    def label(self) -> str:
        if self.runtime:
            return RUNTIME_NAMES.get(self.name, (self.name,))[0]
        return self.name.rpartition(":")[2]

    @property
    def ecosystem(self) -> str:
        return self.dependencies[0].ecosystem

    @property
    def runtime(self) -> bool:
        return self.dependencies[0].runtime

    @property
    def language(self) -> str:
        return LANGUAGES.get(self.ecosystem, "")

    @cached_property
    def import_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for dependency in self.dependencies for name in dependency.import_names))

    @cached_property
    def roots(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(parts_of(name)) for name in self.import_names)

    @cached_property
    def principal(self) -> list[Dependency]:
        """The versions that the product itself has, where it has any, rather than those of its docs and examples."""
        shipped = [dependency for dependency in self.dependencies if not dependency.dev]
        return [dependency for dependency in shipped if dependency.direct] or shipped or list(self.dependencies)

    @property
    def version(self) -> str:
        return version_of(self.principal[0])

    @property
    def has_oldest_version(self) -> bool:
        return any(map(oldest_of, self.principal))

    def is_past(self, release: str) -> bool:
        """Whether the project cannot be on a version before this release."""
        return bool(release) and all(_is_past(dependency, release) for dependency in self.principal)

    def admits(self, release: str) -> bool:
        """Whether a fresh install or a routine update may bring this release."""
        if not release:
            return True
        unbounded = [d for d in self.principal if not d.version or d.locked_at]
        return any(versions.allows(self.ecosystem, d.requirement, versions.Span(release)) for d in unbounded)


class Stack:
    """What the project is built on, and where it uses it."""

    def __init__(self, dependencies: Iterable[Dependency], uses: Uses, project_name: str) -> None:
        self.uses = uses
        self.project_name = project_name
        grouped = defaultdict(list)
        declared = [_as_used(dependency, uses) for dependency in dependencies if dependency.origin != origins.PATH]
        for dependency in [*declared, *_undeclared(declared, uses)]:
            grouped[dependency.runtime, package_key(dependency.ecosystem, dependency.name)].append(dependency)
        self.packages = [Package(tuple(group)) for group in grouped.values()]

    def named(self, written: str, ecosystem: str = "") -> Package | None:
        """The package that a title or an advisory calls so: `Node.js`, `gin`, `openai-python`, `Spring Boot`."""
        found = self._candidates(written.strip("`'\" "))
        return next((package for package in found if ecosystem in ("", package.ecosystem)), None)

    def is_name(self, word: str) -> bool:
        return folded(word) in self._by_name

    def runtime_of(self, language: str) -> Package | None:
        return next((package for package in self.packages if package.runtime and package.language == language), None)

    def owner_of(self, name: str, language: str) -> Package | None:
        """The package that a used name is from, unless that is the runtime."""
        parts = tuple(parts_of(name))
        for length in range(len(parts), 0, -1):
            if package := self._by_root.get((language, parts[:length])):
                return package
        return None

    def _candidates(self, written: str) -> Iterator[Package]:
        """The closest spelling first."""
        alike = self._by_name.get(folded(written), ())
        yield from (package for package in alike if package.runtime or package.name == written.lower())
        short = VENDORS.sub("", written)
        for spelling in dict.fromkeys([folded(written), folded(short)]):
            yield from self._by_name.get(spelling, ())
            yield from self._by_nickname.get(spelling, ())
        for ecosystem, words in LANGUAGE_WORDS.items():
            for affix in AFFIXES:
                bare = re.sub(affix.format(words), "", short, flags=re.I)
                yield from (each for each in self._by_name.get(folded(bare), ()) if each.ecosystem == ecosystem)
        yield from self._by_nickname.get(re.sub(r"(?<=[a-z])\d$", "", folded(short)), ())  # junit4, log4j2
        if "/" in written and (module := self.owner_of(written, "go")):
            yield module

    @cached_property
    def _by_root(self) -> dict[tuple[str, tuple[str, ...]], Package]:
        return {(package.language, root): package for package in reversed(self.packages) for root in package.roots}

    @cached_property
    def _by_name(self) -> dict[str, list[Package]]:
        index = defaultdict(list)
        for package in sorted(self.packages, key=lambda package: not package.runtime):
            names = RUNTIME_NAMES.get(package.name, (package.name,)) if package.runtime else (package.name,)
            for name in names:
                index[folded(name)].append(package)
        return dict(index)

    @cached_property
    def _by_nickname(self) -> dict[str, list[Package]]:
        index = defaultdict(list)
        for package in self.packages:
            for name in _nicknames(package):
                index[folded(name)].append(package)
        return dict(index)


def stack_of(engine: Engine) -> Stack:
    current = project.load(engine)
    return engine.cached(
        "news_stack", current.code_version, lambda: Stack(installed(engine), outside_uses(engine), current.name)
    )


def version_of(dependency: Dependency) -> str:
    return dependency.version or dependency.requirement


def standing(label: str, dependency: Dependency) -> str:
    """The project's version as a clause."""
    if dependency.version:
        return f"the project has {label} {dependency.version}"
    if dependency.requirement:
        return f"the project asks for {label} {dependency.requirement}"
    return f"the project names no version of {label}"


@lru_cache(maxsize=4096)
def oldest_of(dependency: Dependency) -> str:
    return dependency.version or versions.lower_bound(dependency.ecosystem, dependency.requirement)


def series_of(version: str) -> tuple[str, ...]:
    """The major and the minor number."""
    return tuple(version.lstrip("v").split(".")[:2])


def _is_past(dependency: Dependency, release: str) -> bool:
    oldest = oldest_of(dependency)
    return bool(oldest) and versions.compare(dependency.ecosystem, oldest, release) in (0, 1)


def _as_used(dependency: Dependency, uses: Uses) -> Dependency:
    """An optional integration is often declared only for development, though the product imports it."""
    if not dependency.dev or not dependency.direct or BESIDE_THE_PRODUCT.search(dependency.manifest):
        return dependency
    paths = uses.files_using(name for root in dependency.import_names for name in uses.names_under(root))
    is_shipped = any(not is_test(path) and not BESIDE_THE_PRODUCT.search(path) for path in paths)
    return replace(dependency, dev=not is_shipped)


def _undeclared(declared: list[Dependency], uses: Uses) -> Iterator[Dependency]:
    """The runtime of each language in use, and what is imported though only another package brings it in."""
    runtimes = {dependency.ecosystem for dependency in declared if dependency.runtime}
    for ecosystem, language in LANGUAGES.items():
        if language in uses.modules and ecosystem not in runtimes:
            yield Dependency(ecosystem, RUNTIMES[ecosystem], runtime=True)

    yield from _undeclared_python(_import_names(declared, "pypi"), uses.modules.get("python", set()))
    java_roots = {_java_root(module) for module in uses.modules.get("java", ())}
    for root in sorted(java_roots - _import_names(declared, "maven")):
        if not root.startswith(("java.", "javax.", "jdk.", "sun.")):
            yield Dependency("maven", root, direct=False, import_names=(root,))


def _import_names(declared: list[Dependency], ecosystem: str) -> set[str]:
    return {name for dependency in declared if dependency.ecosystem == ecosystem for name in dependency.import_names}


def _undeclared_python(declared: set[str], imported: set[str]) -> Iterator[Dependency]:
    known = {name.partition(".")[0] for name in declared}
    for module in sorted(imported - known - sys.stdlib_module_names):
        yield Dependency("pypi", module.lower().replace("_", "-"), direct=False, import_names=(module,))


def _java_root(module: str) -> str:
    steps = module.split(".")
    has_vendor = steps[0] == "com" or steps[1:2] in (["apache"], ["eclipse"])
    return ".".join(steps[: 3 if has_vendor else 2])


def _nicknames(package: Package) -> Iterator[str]:
    """Go and Maven names are paths, and people write only their telling part."""
    if package.runtime:
        return
    if package.ecosystem == "go":
        steps = GO_MAJOR.sub("", package.name).split("/")
        yield from (steps[-1], "/".join(steps[-2:]), "/".join(steps))
    elif package.ecosystem == "maven":
        group, _, artifact = package.name.partition(":")
        words = artifact.split("-")
        yield from filter(None, (artifact, artifact.rstrip("0123456789"), group.rpartition(".")[2]))
        yield from ("-".join(words[:length]) for length in range(2, len(words)))
    elif package.ecosystem == "npm":
        scope, _, name = package.name.lstrip("@").partition("/")
        yield from (f"{scope}-{name}", scope if name == "core" else f"{package.name}js")
