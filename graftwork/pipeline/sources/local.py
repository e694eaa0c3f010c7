"""What a local file or folder is taken to be."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path

from graftwork.code import listing
from graftwork.code.kinds import DOCUMENT, kind_of
from graftwork.code.languages import language_name
from graftwork.code.manifests import is_manifest
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.errors import SourceError
from graftwork.knowledge_packs import FOLDER
from graftwork.pipeline.sources import CONTENT_KINDS, advisories, files, x
from graftwork.pipeline.sources.formats import WORKBOOK
from graftwork.pipeline.sources.formats.data import load_json
from graftwork.pipeline.sources.formats.kinds import OPENINGS, RECORDS, json_listing

YAML = (".yaml", ".yml")
WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
OTHER_CODE = re.compile(
    r"\.(swift|kt|scala|sh|lua|pl|r|jl|hs|ml|exs?|erl|clj|dart|zig|nim|m|vue|svelte|cu|f90|el)$", re.I
)
PROJECT_DOCS = re.compile(r"(?i)docs?(/|$)|(.*/)?readme[^/]*$")
FILES_TO_TELL_BY = 5000
LARGEST_PACK = 20 << 20
NOTES = {
    "project": "read as part of the project",
    "repository": "read as an outside repository; `--as folder` reads its documents one by one",
    "folder": "read as a folder of documents; `--as repository` reads it for its features",
    "pack": "read as a knowledge pack",
}


def named(engine: Engine, path: Path, kind: str | None) -> Ref:
    """The reference for a path that is a target of its own."""
    if kind:
        return _as_told(path, kind)
    root = project.load(engine).root
    if str(path) == root:
        return Ref("project", root)
    if ref := x.discover_path(path):
        return ref
    paths = _paths_in(path) if path.is_dir() else []
    if root and path.is_relative_to(root) and _is_project_material(path, Path(root), paths):
        return Ref("project", root, note=f"{path.relative_to(root)} is {NOTES['project']}")
    if not path.is_dir():
        is_pack = path.suffix.lower() in YAML and not advisories.is_advisory_file(path)
        return Ref("pack", str(path)) if is_pack else of_file(path)
    if _is_repository(paths):
        kind = "repository"
    elif len(pack_files(path)) == 1:
        kind = "pack"
    else:
        kind = "folder"
    return Ref(kind, str(path), note=NOTES[kind])


def of_file(path: Path) -> Ref:
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        raise SourceError(WORKBOOK)
    if advisories.is_advisory_file(path):
        return Ref("advisories", str(path))
    if is_pack_file(path):
        return Ref("pack", str(path))
    if suffix == ".json" and json_listing(files.head(path, LARGEST_PACK)):
        return Ref("document", str(path))
    if suffix in RECORDS:
        return Ref("records", str(path))
    is_mailbox = suffix in ("", ".mbox") and OPENINGS["mailbox"].match(files.head(path))
    return Ref("mailbox" if is_mailbox else "document", str(path))


def bundled(name: str) -> Ref:
    packs = {path.stem: path for path in pack_files(FOLDER)}
    if name not in packs:
        raise SourceError(f"no bundled pack has that name; there are: {', '.join(packs)}")
    return Ref("pack", str(packs[name]))


def pack_files(folder: Path) -> list[Path]:
    at_top = takewhile(lambda file: "/" not in file.path, listing.files(folder))
    return [folder / file.path for file in at_top if not file.skipped and is_pack_file(folder / file.path)]


def is_pack_file(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in (*YAML, ".json"):
        return False
    try:
        if suffix == ".json" and not files.head(path).startswith(b"{"):
            return False
        text = files.head(path, LARGEST_PACK)
    except OSError:  # it is reported when it is read
        return False
    if suffix in YAML:
        return re.search(rb"(?mi)^[\"']?nodes[\"']? *:", text) is not None
    if not re.search(rb'(?i)"nodes"\s*:\s*[\[{]', text):
        return False
    try:  # records from a GraphQL API have such a key too, further in
        return "nodes" in map(str.lower, load_json(text))
    except SourceError:
        return True


def is_code(path: str) -> bool:
    return bool(language_name(path) or OTHER_CODE.search(path))


def is_part_of_a_page(folder: Path, path: str) -> bool:
    """A browser saves a page's scripts and frames in a folder beside it."""
    page, mark, _ = path.partition("_files/")
    return bool(mark) and any((folder / f"{page}.{suffix}").is_file() for suffix in ("html", "htm"))


def _as_told(path: Path, kind: str) -> Ref:
    if path.is_dir() and kind == "document":
        kind = "folder"
    if kind == "crawl" or (kind not in ("pack", "x") and path.is_dir() != (kind in ("folder", "repository"))):
        raise SourceError(f"a {'folder' if path.is_dir() else 'file'} cannot be read as {kind}")
    ref = Ref(kind, str(path))
    return replace(ref, kind="document", read_as=kind) if kind in CONTENT_KINDS else ref


def _paths_in(folder: Path) -> list[str]:
    wanted = (file.path for file in listing.files(folder) if not file.skipped and not file.failed)
    return list(islice((path for path in wanted if not is_part_of_a_page(folder, path)), FILES_TO_TELL_BY))


def _is_repository(paths: Sequence[str]) -> bool:
    return any("/" not in path and is_manifest(path) for path in paths) or 2 * sum(map(is_code, paths)) > len(paths)


def _is_project_material(path: Path, root: Path, paths: Sequence[str]) -> bool:
    relative = path.relative_to(root).as_posix()
    if any((folder / ".git").exists() for folder in (path, *path.parents) if root in folder.parents):
        return False  # another repository, cloned into the project's folder
    if not path.is_dir():
        return kind_of(relative) not in ("", DOCUMENT) or bool(kind_of(relative) and PROJECT_DOCS.match(relative))
    kinds = [kind_of(f"{relative}/{inside}") for inside in paths if not re.search(r"\.(png|jpe?g|svg|gif)$", inside)]
    return _is_repository(paths) or bool(PROJECT_DOCS.match(relative) and 2 * sum(map(bool, kinds)) >= len(kinds))
