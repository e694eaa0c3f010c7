"""Keeps what each manifest and lockfile says with its file, and reads it back."""

from pathlib import Path
from typing import Any

from graftwork.code.dependencies import environment, lockfiles
from graftwork.code.facts import VERSION, file_id
from graftwork.code.manifests.entries import Declaration, Entry
from graftwork.errors import SourceError
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch, digest
from graftwork.graph.store import Store


def add_declaration(patch: Patch, path: str, declared: Declaration) -> None:
    patch.state[tables.CODE_DEPENDENCIES.at(path)] = _as_state(declared)


def lockfile_patch(path: str, text: str, project_id: str) -> tuple[Patch, str]:
    """All that is stored of a lockfile, which is its entries and never its text; and a note if it cannot be read."""
    id = file_id(path)
    props = {"name": path.rpartition("/")[2], "path": path, "language": lockfiles.LOCKFILE}
    props |= {"end_line": text.count("\n") + (not text.endswith("\n"))}
    patch = Patch(id, group=project_id, nodes=[Node(id, "File", props)], edges=[Edge(project_id, "CONTAINS", id)])
    note = ""
    try:
        add_declaration(patch, path, lockfiles.locked(path, text))
    except SourceError as error:
        note = f"its versions are left out, since {error}"
    patch.fingerprint = f"{VERSION}-{digest(props, list(patch.state.values()))}"
    return patch, note


def declarations(store: Store) -> dict[str, Declaration]:
    found = {}
    for path, state in tables.CODE_DEPENDENCIES.all(store).items():
        entries = [Entry(*fields) for fields in state["entries"]]
        found[path] = Declaration(state["ecosystem"], entries, state["name"], index=state["index"])
    return found


def record_environment(store: Store, root: Path) -> None:
    """Keep the modules of the installed distributions, for workers that cannot see the folder."""
    if modules := environment.modules(root):
        tables.INSTALLED_MODULES.set(store, modules)


def _as_state(declared: Declaration) -> dict[str, Any]:
    entries = [list(entry._replace(needs=list(entry.needs), answers=list(entry.answers))) for entry in declared.entries]
    return {"ecosystem": declared.ecosystem, "name": declared.name, "index": declared.index, "entries": entries}
