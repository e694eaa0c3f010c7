"""What a Maven or Gradle build takes from its own file and from the builds in the folders above."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry
from graftwork.code.manifests.jvm import expanded

FORGE_GROUP = re.compile(r"(?:io|com)\.git(?:hub|lab)\.")


def with_inherited(declarations: Mapping[str, Declaration]) -> Iterator[tuple[str, Declaration]]:
    """Each declaration, with shared versions filled in and the project's own organisation marked."""
    builds = defaultdict(list)
    for path, declared in declarations.items():
        if declared.ecosystem == "maven":
            builds[PurePosixPath(path).parent].append(declared)
    for path, declared in declarations.items():
        if declared.ecosystem == "maven":
            lineage = [build for folder in PurePosixPath(path).parents for build in builds[folder]]
            declared = _completed(declared, lineage)
        yield path, declared


def _completed(declared: Declaration, lineage: list[Declaration]) -> Declaration:
    """`lineage` has the nearest build first."""
    variables: dict[str, str] = {}
    organisations: set[str] = set()
    for build in reversed(lineage):
        variables.update(build.variables)
        organisations.update(map(_organisation, build.groups))
    entries = [_with_origin(_with_version(entry, variables), organisations) for entry in declared.entries]
    return declared._replace(entries=entries)


def _with_version(entry: Entry, variables: Mapping[str, str]) -> Entry:
    if requirement := expanded(entry.template, variables):
        return entry._replace(requirement=requirement, inherited=False)
    return entry


def _with_origin(entry: Entry, organisations: set[str]) -> Entry:
    """Maven does not say which repository serves a package, so all of the project's organisation count as its own."""
    group = entry.name.partition(":")[0]
    is_own = any(f"{group}.".startswith(f"{organisation}.") for organisation in organisations)
    if is_own and not entry.origin and not entry.runtime:
        return entry._replace(origin=origins.ORGANISATION)
    return entry


def _organisation(group: str) -> str:
    steps = 3 if FORGE_GROUP.match(group) else 2
    return ".".join(group.split(".")[:steps])
