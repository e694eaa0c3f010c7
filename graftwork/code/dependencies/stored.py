"""Keeps what each manifest and lockfile says with its file, and reads it back."""

import re
from pathlib import Path
from typing import Any

from graftwork.code.dependencies import environment, lockfiles
from graftwork.code.facts import VERSION, file_id
from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry
from graftwork.errors import SourceError
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch, Props, digest
from graftwork.graph.store import Store

ECOSYSTEMS = {
    "cargo": r"Cargo\.\w+$",
    "npm": r"(?:package(?:-lock)?\.json|shrinkwrap\.json|yarn\.lock|\.yaml)$",
    "maven": r"(?:\.xml|\.gradle|\.kts)$",
    "pypi": r"(?:\.(?:toml|lock|txt|in|cfg|py)|Pipfile)$",
}
"""Of a manifest or lockfile, by the first pattern that its path matches."""


def add_declaration(patch: Patch, path: str, declared: Declaration) -> None:
    patch.state[tables.CODE_DEPENDENCIES.at(path)] = _as_state(declared)


def add_unreadable(patch: Patch, path: str) -> None:
    """The file may name a private index, so the packages around it no longer count as public."""
    ecosystem = next((name for name, pattern in ECOSYSTEMS.items() if re.search(pattern, path)), "")
    index = origins.named_index(f"that the unreadable {path} may name")
    add_declaration(patch, path, Declaration(ecosystem, searched=index))


def lockfile_patch(path: str, text: str, project_id: str) -> tuple[Patch, str]:
    """All that is stored of a lockfile, which is its entries and never its text; and a note if it cannot be read."""
    id = file_id(path)
    props: Props = {"name": path.rpartition("/")[2], "path": path, "language": lockfiles.LOCKFILE}
    props["end_line"] = text.count("\n") + (not text.endswith("\n"))
    patch = Patch(id, group=project_id, nodes=[Node(id, "File", props)], edges=[Edge(project_id, "CONTAINS", id)])
    note = ""
    try:
        add_declaration(patch, path, lockfiles.locked(path, text))
    except SourceError as error:
        add_unreadable(patch, path)
        note = f"its versions are left out, since {error}"
    patch.fingerprint = f"{VERSION}-{digest(props, list(patch.state.values()))}"
    return patch, note


def declarations(store: Store) -> dict[str, Declaration]:
    return {path: _from_state(state) for path, state in tables.CODE_DEPENDENCIES.all(store).items()}


def declaration_in(patch: Patch, path: str) -> Declaration:
    return _from_state(patch.state[tables.CODE_DEPENDENCIES.at(path)])


def record_environment(store: Store, root: Path) -> None:
    """Keep the modules of the installed distributions, for workers that cannot see the folder."""
    if modules := environment.modules(root):
        tables.INSTALLED_MODULES.set(store, modules)


def _as_state(declared: Declaration) -> dict[str, Any]:
    entries = [list(entry._replace(needs=list(entry.needs), answers=list(entry.answers))) for entry in declared.entries]
    return {
        "ecosystem": declared.ecosystem,
        "name": declared.name,
        "description": declared.description,
        "index": declared.searched,
        "groups": list(declared.groups),
        "variables": dict(declared.variables),
        "entries": entries,
    }


def _from_state(state: dict[str, Any]) -> Declaration:
    entries = [Entry(*fields) for fields in state["entries"]]
    return Declaration(
        state["ecosystem"],
        entries,
        state["name"],
        state.get("description", ""),
        searched=state["index"],
        groups=state.get("groups", []),
        variables=state.get("variables", {}),
    )
