"""Joins what manifests ask for to what lockfiles fix. It does no I/O."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from graftwork.code.dependencies import versions
from graftwork.code.dependencies.inheritance import with_inherited
from graftwork.code.dependencies.lockfiles import is_lockfile
from graftwork.code.dependencies.model import Dependency, package_key
from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, python_name, request_for, request_in
from graftwork.code.manifests.python import DEV_GROUP

FIXTURE = re.compile(r"(?:^|/)(?:(?:testdata|_*fixtures_*)/|(?:tests?|__tests__)/(?!(?:requirements|e2e)/)[^/]+/)|\{\{")
"""A manifest there is a test's input or a template, and says nothing of what the project installs."""
ASIDE = re.compile(r"(?:^|/)_?(?:tests?|e2e|docs?|documentation|examples?|samples?|bench\w*|fuzz|website)/")
PIN_FOLDER = re.compile(r"(?:^|/)(?:requirements|constraints)$")


@dataclass
class File:
    path: str
    declared: Declaration
    by_name: defaultdict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    """The entries that fix a version."""
    askers: list[Dependency] = field(default_factory=list)
    """The direct dependencies that took their version from this file."""

    @cached_property
    def part(self) -> str:
        return PIN_FOLDER.sub("", self.path.rpartition("/")[0])

    @cached_property
    def sources(self) -> dict[str, str]:
        """The origins that a manifest sets for packages, whoever asks for them."""
        if is_lockfile(self.path):
            return {}
        return {entry.name: entry.origin for entry in self.declared.entries if entry.origin and not entry.direct}

    @cached_property
    def is_dev(self) -> bool:
        is_dev_list = self.declared.ecosystem == "pypi" and DEV_GROUP.search(self.path.rpartition("/")[2])
        return bool(is_dev_list or ASIDE.search(self.path))


def resolve(declarations: Mapping[str, Declaration]) -> list[Dependency]:
    by_ecosystem = defaultdict(list)
    for path, declared in sorted(with_inherited(declarations)):
        if not FIXTURE.search(path):
            by_ecosystem[declared.ecosystem].append(_file(path, declared))
    found: list[Dependency] = []
    for files in by_ecosystem.values():
        found += _with_own_packages(_resolve_ecosystem(files), files)
    return sorted(_merged(found), key=lambda d: (not d.direct, d.dev, d.ecosystem, d.name, d.part, d.version or ""))


def _file(path: str, declared: Declaration) -> File:
    entries = []
    for entry in declared.entries:
        version = entry.version
        if not version and not entry.runtime:
            version = versions.pinned(declared.ecosystem, entry.requirement)
        entries.append(entry._replace(version=version))
    file = File(path, declared._replace(entries=entries))
    for entry in entries:
        if entry.version and not entry.runtime:
            file.by_name[entry.name].append(entry)
    return file


def _resolve_ecosystem(files: list[File]) -> list[Dependency]:
    by_part = defaultdict(list)
    for file in files:
        by_part[file.part].append(file)
    found = []
    for manifest in files:
        if is_lockfile(manifest.path):
            continue
        around = _around(manifest, by_part)
        locks = _locks_for(manifest, around)
        for entry in _asked_by(manifest):
            found += _direct(manifest, _sourced(_inherited(entry, around), around), locks, _searched(around))
    for file in files:
        found += _transitive(file, _searched(_around(file, by_part)))
    return found


def _around(file: File, by_part: Mapping[str, list[File]]) -> list[File]:
    """The files of its own part and of the folders above, nearest first."""
    steps = file.part.split("/") if file.part else []
    around: list[File] = []
    for depth in range(len(steps), -1, -1):
        around += by_part.get("/".join(steps[:depth]), ())
    return around


def _asked_by(manifest: File) -> list[Entry]:
    """A Python project names itself where one extra includes others."""
    itself = python_name(manifest.declared.name) if manifest.declared.ecosystem == "pypi" else ""
    return [entry for entry in manifest.declared.entries if entry.direct and entry.name != itself]


def _locks_for(manifest: File, around: list[File]) -> list[File]:
    """The files that may fix a manifest's versions, nearest first. In Python, a list of pins beside it is one."""
    locks = [file for file in around if is_lockfile(file.path)]
    if manifest.declared.ecosystem == "pypi":
        pins = [file for file in around if file.path.endswith(".txt") and file.part == manifest.part]
        locks += sorted(pins, key=lambda file: file.is_dev)
    return sorted(locks, key=lambda file: -len(file.part))


def _searched(around: list[File]) -> str:
    """The private indexes that any of these files names. Lists of requirements include each other."""
    return origins.combined(file.declared.searched for file in around)


def _inherited(entry: Entry, around: list[File]) -> Entry:
    if not entry.inherited:
        return entry
    manifests = [file for file in around if not is_lockfile(file.path)]
    for manifest in manifests:
        for shared in manifest.declared.entries:
            if (
                not shared.inherited
                and (shared.direct or shared.requirement)
                and (shared.alias or shared.name) == entry.name
            ):
                return shared._replace(line=entry.line, dev=entry.dev, direct=True)
    return entry


def _sourced(entry: Entry, around: list[File]) -> Entry:
    sources = (file.sources[entry.name] for file in around if entry.name in file.sources)
    return entry._replace(origin=entry.origin or next(sources, ""))


def _direct(manifest: File, entry: Entry, locks: list[File], index: str) -> list[Dependency]:
    declared = _dependency(manifest, entry)
    if entry.runtime or entry.origin == origins.PATH:
        return [declared]
    for lock in locks:
        found = []
        for locked in _locked_entries(manifest, entry, lock):
            place = (lock.path, locked.line) if lock is not manifest else None
            origin = entry.origin or _origin(locked, index)
            found.append(
                replace(declared, version=locked.version, origin=origin, traced=locked.traced, locked_at=place)
            )
        if found:
            lock.askers += found
            return found
    return [replace(declared, origin=entry.origin or index)]


def _locked_entries(manifest: File, entry: Entry, lock: File) -> list[Entry]:
    """The versions that a lockfile gives to a manifest's request. Python may have one for each environment."""
    ecosystem = manifest.declared.ecosystem
    named = lock.by_name.get(entry.name, [])
    folder = manifest.part.removeprefix(lock.part)
    requests = {request_in(folder, entry.alias or entry.name), request_for(entry.name, entry.requirement)}
    if answering := [locked for locked in named if not requests.isdisjoint(locked.answers)]:
        return answering
    if ecosystem == "npm" and lock.part != manifest.part and entry.requirement:
        return []  # it is no member of that workspace
    admitted = [locked for locked in named if versions.satisfies(ecosystem, locked.version, entry.requirement)]
    if not admitted:
        return named if _is_binding(lock, manifest) else []
    if ecosystem == "cargo":
        return [max(admitted, key=lambda locked: versions.sort_key(ecosystem, locked.version))]
    return admitted


def _is_binding(lock: File, manifest: File) -> bool:
    """A manifest's own lockfile decides what is installed, even if an override or its age has it disagree."""
    return lock.part == manifest.part and not any(file.path.endswith((".txt", ".in")) for file in (lock, manifest))


def _origin(entry: Entry, index: str) -> str:
    return entry.origin or ("" if entry.traced else index)


def _transitive(file: File, index: str) -> Iterator[Dependency]:
    taken = {(asker.name, asker.version) for asker in file.askers}
    brought_by = _brought_by(file)
    for entry in file.declared.entries:
        if entry.direct or not entry.version or entry.origin == origins.PATH or (entry.name, entry.version) in taken:
            continue
        askers = brought_by[entry.name]
        dev = entry.dev or file.is_dev or (bool(askers) and all(askers.values()))
        yield replace(_dependency(file, entry), dev=dev, via=tuple(sorted(askers)), origin=_origin(entry, index))


def _brought_by(file: File) -> defaultdict[str, dict[str, bool]]:
    """For each package, the direct dependencies that bring it in, and whether each is only for development."""
    needs: defaultdict[str, set[str]] = defaultdict(set)
    for entry in file.declared.entries:
        needs[entry.name].update(entry.needs)
    is_dev: dict[str, bool] = {}
    for asker in file.askers:
        is_dev[asker.name] = is_dev.get(asker.name, True) and asker.dev
    brought_by: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for name, dev in is_dev.items():
        for reached in _reachable(name, needs):
            brought_by[reached][name] = dev
    return brought_by


def _reachable(start: str, needs: Mapping[str, set[str]]) -> set[str]:
    reached: set[str] = set()
    waiting = [start]
    while waiting:
        new = needs.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached


def _dependency(file: File, entry: Entry) -> Dependency:
    return Dependency(
        file.declared.ecosystem,
        entry.name,
        entry.version or None,
        entry.requirement,
        entry.direct,
        entry.dev or file.is_dev,
        entry.runtime,
        entry.origin,
        entry.traced,
        (entry.alias,) if entry.alias else (),
        file.path,
        entry.line,
        file.part,
    )


def _with_own_packages(found: list[Dependency], files: list[File]) -> Iterator[Dependency]:
    """Mark the packages that the project itself holds, unless a lockfile shows that a published copy is installed."""
    own = {package_key(file.declared.ecosystem, file.declared.name) for file in files}
    for dependency in found:
        is_published = dependency.locked_at or is_lockfile(dependency.manifest)
        if package_key(dependency.ecosystem, dependency.name) in own and not is_published and not dependency.runtime:
            dependency = replace(dependency, origin=origins.PATH)
        yield dependency


def _merged(found: Iterable[Dependency]) -> list[Dependency]:
    """One for each version in each part. The product's own declaration speaks for it, before tests' and pins."""
    kept: dict[tuple[object, ...], Dependency] = {}
    for dependency in sorted(found, key=lambda d: (not d.direct, d.dev, not d.locked_at, not d.requirement)):
        key = dependency.ecosystem, dependency.name, dependency.runtime, dependency.part, dependency.version
        first = kept.setdefault(key, dependency)
        if dependency.origin and not first.origin:
            kept[key] = replace(first, origin=dependency.origin)
    return list(kept.values())
