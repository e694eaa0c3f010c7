"""The repository that a comparison is with: which one a target names, and what its licence allows."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.errors import SourceError, UsageError
from graftwork.evolution.comparing.shapes import Licence
from graftwork.graph.model import Node
from graftwork.pipeline.ingest import reference
from graftwork.pipeline.sources import files, git, github
from graftwork.pipeline.sources.ids import github_repository, repository_id
from graftwork.pipeline.sources.repository import folder_id, licences
from graftwork.pipeline.sources.repository.snapshot import text_of


def repository_at(engine: Engine, target: str) -> tuple[Ref, str]:
    """The reference to read, and the id that the repository has once it is read."""
    ref = reference(engine, target, "repository")
    if ref.kind == "git":
        return ref, git.id_of(ref.location)
    if ref.kind == "github" and (name := github_repository(ref.location)):
        about = github.about_repository(engine, name)
        return replace(ref, data={"about": about}), repository_id("github.com", about["full_name"])
    if ref.kind != "repository":
        raise UsageError("compare takes one repository: a folder, a git URL or a GitHub URL")
    if Path(project.load(engine).root).is_relative_to(ref.location):
        raise UsageError(f"{target} holds the project itself; name another repository")
    return ref, folder_id(project.first_path(engine, ref.location))


def licence_of(engine: Engine, repository: Node) -> Licence:
    name = repository.props.get("licence")
    path = repository.props.get("licence_file")
    return Licence(name=name, path=path, warning=licences.warning(name, bool(path), _own_licence(engine)))


def _own_licence(engine: Engine) -> str | None:
    root = Path(project.load(engine).root)
    with suppress(OSError, SourceError):  # a worker may not see the folder
        if name := licences.file_among(path.name for path in root.iterdir() if path.is_file()):
            return licences.recognise(text_of(files.whole(root / name)))
    return None
