"""Decides which dependencies' names may be sent. In doubt, a name stays here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from graftwork.code import parsing
from graftwork.code.dependencies import Dependency, indexes, package_key, resolving, stored
from graftwork.code.dependencies.indexes import Rule
from graftwork.code.dependencies.lockfiles import is_lockfile
from graftwork.code.manifests import is_manifest, origins
from graftwork.code.manifests.entries import Declaration
from graftwork.code.messages import Job
from graftwork.code.survey import survey
from graftwork.code.sync import stored_fingerprints
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.errors import SourceError
from graftwork.graph import tables
from graftwork.pipeline.sources.deps.settings import SYSTEMS, Deps

NO_PROJECT = "there is no project yet; run `graftwork init PATH` first (a folder of this name is ./deps)"
NO_DEPENDENCIES = "the project has no manifest or lockfile that names a dependency"
UNSEEN_SCOPES = "a registry that only the project's folder names, which this machine cannot see"


@dataclass(frozen=True)
class Selection:
    public: list[Dependency]
    withheld: dict[str, list[Dependency]]
    """By the reason."""
    changed_root: str
    """The project's folder, if its manifests no longer say what the store holds."""


def visible_root(engine: Engine) -> Path | None:
    root = project.load(engine).root
    if not root:
        raise SourceError(NO_PROJECT)
    return Path(root) if Path(root).is_dir() else None


def rules_here(engine: Engine) -> list[Rule]:
    return indexes.configured(visible_root(engine), stored.declarations(engine.store))


def choose(engine: Engine, ref: Ref) -> Selection:
    """By the manifests as they are now or, where the folder cannot be seen, as they were last stored."""
    root = visible_root(engine)
    known = stored.declarations(engine.store)
    declarations = _in_folder(engine, root, known) if root else known
    dependencies = [d for d in resolving.resolve(declarations) if not d.runtime or (d.name == "go" and d.version)]
    if not dependencies:
        raise SourceError(NO_DEPENDENCIES)

    rules = [Rule(*rule) for rule in ref.data.get("rules", ())]
    rules += indexes.configured(root, declarations)
    rules += _own_scopes(declarations.values())
    reasons = _reasons(dependencies, rules, engine.settings.read(Deps), sees_folder=root is not None)
    public = []
    withheld = defaultdict(list)
    for dependency in dependencies:
        if why := reasons.get(package_key(dependency.ecosystem, dependency.name)):
            withheld[why].append(dependency)
        elif dependency.is_set_elsewhere:
            withheld["since a parent or a platform sets their versions"].append(dependency)
        else:
            public.append(dependency)
    return Selection(public, dict(withheld), str(root) if declarations != known else "")


def wants_notes(dependency: Dependency) -> bool:
    """Packages of types have no notes of their own."""
    return dependency.direct and not dependency.runtime and not dependency.name.startswith(("@types/", "types-"))


def _in_folder(engine: Engine, root: Path, known: Mapping[str, Declaration]) -> dict[str, Declaration]:
    """What the stored files say, with those that have changed read again. Nothing is written."""
    found = survey(engine, root)
    declarations = {path: declared for path, declared in known.items() if not found.is_gone(path)}
    stale = found.stale(tables.CODE_FILES.get(engine.store) or {}, stored_fingerprints(engine.store))
    for path in stale:
        if not (is_manifest(path) or is_lockfile(path)):
            continue
        parsed = parsing.parse(Job(str(root), project.PROJECT_ID, path, 0, ""))
        if parsed.failed:
            raise SourceError(f"{path} cannot be read: {parsed.failed}")
        if parsed.patch:
            declarations[path] = stored.declaration_in(parsed.patch, path)
    return declarations


def _own_scopes(declarations: Iterable[Declaration]) -> list[Rule]:
    """The public npm registry also holds private packages, which nothing in a lockfile tells from the others."""
    scopes = {declared.name.partition("/")[0] for declared in declarations if declared.name.startswith("@")}
    return [Rule("npm", scope, origins.ORGANISATION) for scope in sorted(scopes)]


def _reasons(
    dependencies: list[Dependency], rules: list[Rule], settings: Deps, sees_folder: bool
) -> Mapping[tuple[str, str], str]:
    """Why each package is withheld. A name that is private in one part of the project is private in all."""
    reasons: dict[tuple[str, str], str] = {}
    for dependency in dependencies:
        found = [dependency.origin, *(rule.origin for rule in rules if rule.applies(dependency))]
        if not sees_folder and dependency.name.startswith("@") and not dependency.traced:
            found.append(UNSEEN_SCOPES)
        if why := _why_withheld(dependency, [origin for origin in found if origin], settings):
            reasons.setdefault(package_key(dependency.ecosystem, dependency.name), why)
    return reasons


def _why_withheld(dependency: Dependency, possible_origins: list[str], settings: Deps) -> str:
    if dependency.ecosystem not in SYSTEMS:
        return f"since private packages of {dependency.ecosystem} cannot be told from public ones"
    if any(fnmatchcase(dependency.name.lower(), pattern.lower()) for pattern in settings.private):
        return "by the setting deps.private"
    for origin in possible_origins:
        names = origins.indexes_in(origin)
        if not names:
            return f"since they come from {origin}"
        if not set(names) <= set(settings.public_indexes):
            return f"since they may come from {origin} (if it serves only public packages, see deps.public_indexes)"
    return ""
