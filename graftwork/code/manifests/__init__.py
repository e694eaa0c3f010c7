"""What a manifest says about its package. Each is read as data: nothing in it is run."""

import re
from importlib import import_module
from typing import NamedTuple

from graftwork.code.manifests.entries import Declaration
from graftwork.errors import SourceError, reason

READERS = {
    r"pyproject\.toml": "python.pyproject",
    r"Pipfile": "python.pipfile",
    r"setup\.cfg": "python.setup_cfg",
    r"setup\.py": "python.setup_py",
    r"(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)": "requirements.requirements",
    r"package\.json": "npm.package_json",
    r"[tj]sconfig(?:\.\w+)?\.json": "npm.tsconfig",
    r"go\.mod": "go.go_mod",
    r"Cargo\.toml": "cargo.cargo_toml",
    r"pom\.xml": "jvm.pom",
    r"build\.gradle(?:\.kts)?": "jvm.gradle",
    r"composer\.json": "others.composer",
    r"Gemfile|[\w.-]+\.gemspec": "others.gems",
    r"[\w.-]+\.csproj": "others.csproj",
}
"""A file's name, and the module and function that read it."""
NAMES = re.compile(f"(?:^|/)(?:{'|'.join(READERS)})$")
MALFORMED = ValueError, SyntaxError, TypeError, AttributeError, LookupError, RecursionError


class Manifest(NamedTuple):
    """What linking and the graph need of a declaration."""

    ecosystem: str
    name: str
    description: str
    dependencies: dict[str, str]
    """The version that is asked of each direct dependency, which may be empty."""
    aliases: dict[str, list[str]]
    """Import prefixes that stand for paths, which are relative to the manifest, or in Cargo for another package."""


def package_id(ecosystem: str, name: str) -> str:
    return f"package:{ecosystem}:{name}"


def is_manifest(path: str) -> bool:
    return NAMES.search(path) is not None


def declaration(path: str, text: str) -> Declaration:
    try:
        return read_with(READERS, __name__, path, text)
    except MALFORMED as error:
        raise SourceError(f"it is not a valid manifest ({reason(error)})") from error


def summary(declared: Declaration) -> Manifest:
    direct = [entry for entry in declared.entries if entry.direct and not entry.runtime]
    direct.sort(key=lambda entry: not entry.dev)  # what the product needs replaces what its tests need
    versions = {entry.name: entry.requirement for entry in direct}
    return Manifest(declared.ecosystem, declared.name, declared.description, versions, dict(declared.aliases))


def read_with(readers: dict[str, str], package: str, path: str, text: str) -> Declaration:
    """Import the reader only now, since every command asks whether a path is a manifest and few read one."""
    name = next(name for pattern, name in readers.items() if re.search(f"(?:^|/)(?:{pattern})$", path))
    module, function = name.split(".")
    declared: Declaration = getattr(import_module(f"{package}.{module}"), function)(text)
    for entry in declared.entries:
        if not all(isinstance(part, str) for part in (entry.name, entry.version, *entry.needs)):
            raise ValueError("a package's name or version is not text")
    return declared
