"""An outside repository in a folder. It is read for what it can do: none of its code is stored or run."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from graftwork.code import listing
from graftwork.code.git import git
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Ref
from graftwork.graph.model import digest
from graftwork.pipeline.sources import files
from graftwork.pipeline.sources.repository import depth, overview
from graftwork.pipeline.sources.repository.snapshot import File, Snapshot, tree_entries


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    snapshot = _snapshot(ref).with_package()
    yield overview.describe_from_files(snapshot, ref)
    yield from depth.read(engine, ref, snapshot)


def folder_id(known_as: str) -> str:
    return f"repository:{digest(known_as)}"


def _snapshot(ref: Ref) -> Snapshot:
    folder = Path(ref.location)
    listed = list(listing.files(folder))
    found = {}
    for file in listed:
        if not file.skipped and not file.failed:
            with suppress(FileNotFoundError):
                found[file.path] = File((folder / file.path).stat().st_size)
    commit, committed = _last_commit(folder)
    return Snapshot(
        folder_id(ref.known_as),
        folder.name,
        ref.location,
        found,
        lambda path: files.whole(folder / path),
        commit,
        committed,
        is_complete=not any(file.failed for file in listed),
    )


def _last_commit(folder: Path) -> tuple[str | None, dict[str, str]]:
    """If the folder is a checkout of its own: its commit, and the version of each file in that."""
    if not (folder / ".git").exists():
        return None, {}
    try:
        commit = git(folder, "rev-parse", "--verify", "HEAD").decode().strip()
        entries = tree_entries(git(folder, "ls-tree", "-rz", commit))
    except OSError:
        return None, {}
    return commit, {path: columns[0] for path, columns in entries.items()}
