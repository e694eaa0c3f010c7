"""A package or runtime that the project depends on."""

from dataclasses import dataclass

from graftwork.code.dependencies import versions
from graftwork.code.manifests.entries import python_name

Place = tuple[str, int]


@dataclass(frozen=True, slots=True)
class Dependency:
    """One version of one package, in one part of the project."""

    ecosystem: str
    """pypi, npm, go, cargo, maven, gem, composer or nuget."""
    name: str
    version: str | None = None
    """None unless a lockfile or a pin fixes it."""
    requirement: str = ""
    """The range that the manifest declares."""
    direct: bool = True
    dev: bool = False
    runtime: bool = False
    """Whether it is the language itself. Its name is then python, node, go, rust or java."""
    origin: str = ""
    """Where it comes from, if not from the public registry."""
    traced: bool = False
    """Whether a lockfile says which index served it."""
    import_names: tuple[str, ...] = ()
    manifest: str = ""
    """The file that declares it, or the lockfile if none does."""
    line: int = 0
    part: str = ""
    """The manifest's folder, which is empty at the project's top."""
    locked_at: Place | None = None
    """Where its version is fixed, if that is in another file."""
    via: tuple[str, ...] = ()
    """The direct dependencies that bring a transitive one in."""

    @property
    def private(self) -> bool:
        return bool(self.origin)

    @property
    def is_set_elsewhere(self) -> bool:
        """Whether a parent or a platform that is not read fixes its version, of which nothing is then known."""
        return self.ecosystem in ("maven", "nuget") and not self.version and not self.requirement

    def may_be_in(self, span: versions.Span) -> bool:
        """Whether its version lies in the span or, if it has none, its range admits one that does."""
        if self.version:
            return versions.within(self.ecosystem, self.version, span)
        return not self.is_set_elsewhere and versions.allows(self.ecosystem, self.requirement, span)


def package_key(ecosystem: str, name: str) -> tuple[str, str]:
    """Equal for two spellings that the registry takes for one package."""
    if ecosystem == "pypi":
        return ecosystem, python_name(name)
    if ecosystem == "cargo":
        return ecosystem, name.lower().replace("_", "-")
    return ecosystem, name.lower() if ecosystem in ("nuget", "composer") else name
