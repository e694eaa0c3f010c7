"""A folder of documents."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from graftwork.code import listing
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref, file_item_id
from graftwork.errors import SourceError, reason
from graftwork.pipeline.sources import advisories, files, local, x
from graftwork.pipeline.sources.formats.kinds import DOCUMENTS, RECORDS, is_mail

LISTS = (".opml", ".rss", ".atom")
IGNORED = "git ignores it, so it is read only if the file itself is named"


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    folder = Path(ref.location)
    listed = list(listing.files(folder))
    skipped = Counter({IGNORED: _unlisted(folder, {file.path for file in listed})})
    if not listed and not skipped[IGNORED]:
        yield Outcome("skipped", ref.location, "it holds no documents", times=0)
    root = project.load(engine).root
    own = Path(root) if root and folder in Path(root).parents else None
    refs = []
    for file in listed:
        found = _sorted_out(folder, file, own)
        if isinstance(found, Ref):
            refs.append(replace(found, discovered=ref.discovered, leaf=True))
        elif found.status == "skipped":
            skipped[found.reason] += 1
        else:
            yield found
    copies = _copies(engine, [child.location for child in refs if child.kind == "document"])
    skipped["it is a copy of another file in the folder"] = len(copies)
    yield from (Outcome("skipped", ref.location, why, times) for why, times in skipped.items() if times)
    yield from (child for child in refs if child.location not in copies)


def _sorted_out(folder: Path, file: listing.Listed, project_root: Path | None) -> Ref | Outcome:
    """How to read a file, or why it is not read."""
    path = folder / file.path
    if file.failed:
        return Outcome("failed", str(path), file.failed)
    if file.skipped:
        return Outcome("skipped", str(path), file.skipped)
    if project_root and path.is_relative_to(project_root):
        return Outcome("skipped", str(path), "it belongs to the project")
    try:
        if local.is_part_of_a_page(folder, file.path):
            return Outcome("skipped", str(path), "it is part of a saved page")
        return _reference(path) or Outcome("skipped", str(path), "it is not a kind of document that is read")
    except (SourceError, OSError) as error:
        return Outcome("failed", str(path), reason(error))


def _unlisted(folder: Path, listed: Collection[str]) -> int:
    """How many documents the listing left out. Many projects ignore `*.pdf`, and that must not look like success."""
    count = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name not in listing.VENDOR_FOLDERS]
        paths = (Path(parent, name).relative_to(folder) for name in names if name.isprintable())
        count += sum(path.suffix.lower() in (*DOCUMENTS, *RECORDS) and path.as_posix() not in listed for path in paths)
    return count


def _reference(path: Path) -> Ref | None:
    suffix = path.suffix.lower()
    if path.name.startswith("~$"):  # Word's lock file
        return None
    if posts := x.discover_path(path):
        return posts
    if suffix in (*DOCUMENTS, *RECORDS, *LISTS) or path.name.upper() == "README":
        return local.of_file(path)
    if local.is_pack_file(path) or advisories.is_advisory_file(path):
        return local.of_file(path)
    head = files.head(path)
    return local.of_file(path) if head.startswith(b"%PDF-") or is_mail(head) else None


def _copies(engine: Engine, paths: Sequence[str]) -> set[str]:
    """Files with the same bytes as one with a shorter name, such as `paper (1).pdf`. What is stored is kept current."""
    by_size = defaultdict(list)
    copies = set()
    for path in sorted(paths, key=lambda path: (len(path), path)):
        with suppress(OSError):  # it is reported when it is read
            by_size[Path(path).stat().st_size].append(path)
    for size, alike in by_size.items():
        if not size or len(alike) == 1:
            continue
        first: dict[str, str] = {}
        for path in alike:
            with suppress(OSError):
                if first.setdefault(files.content_hash(Path(path)), path) != path:
                    copies.add(path)
    ids = {path: file_item_id(project.first_path(engine, path)) for path in copies}
    stored = engine.store.owners(ids.values()) if ids and engine.has_store else {}
    return {path for path in copies if ids[path] not in stored}
