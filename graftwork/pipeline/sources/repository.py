"""An outside repository is one item: its README and its structure. None of its code is stored or run."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from graftwork.code import listing
from graftwork.code.kinds import is_test
from graftwork.code.languages import language_name
from graftwork.code.secrets import mask
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Ref
from graftwork.errors import SourceError
from graftwork.graph.model import digest
from graftwork.pipeline.sources import files
from graftwork.pipeline.sources.formats import joined
from graftwork.pipeline.sources.formats.markup import urls_in
from graftwork.pipeline.sources.ids import link
from graftwork.pipeline.sources.local import is_code

README = re.compile(r"(?i)(docs/)?readme(\.(md|markdown|rst|txt|adoc|org))?")
README_BYTES = 200_000
DECORATION = re.compile(
    r"\[!\[[^\]\n]{0,200}\]\([^)\s]{0,500}\)\]\([^)\s]{0,500}\)|!\[[^\]\n]{0,200}\]\([^)\s]{0,500}\)"
)
LAYOUT_TAG = re.compile(r"(?i)</?(?:a|br|center|div|h\d|img|p|picture|source)(?:\s[^<>]{0,1000})?/?>")
NAMES_SHOWN = 60
SAYS_NOTHING = {"__init__", "__main__", "index", "main", "mod", "lib", "setup", "util", "utils"}


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    folder = Path(ref.location)
    paths = [file.path for file in listing.files(folder) if not file.skipped and not file.failed]
    readme = files.head(folder / name, README_BYTES) if (name := readme_among(paths)) else b""
    yield describe(f"repository:{digest(ref.known_as)}", folder.name, readme, paths, ref, ref.location)


def readme_among(paths: Sequence[str]) -> str | None:
    return min(filter(README.fullmatch, paths), key=lambda path: ("/" in path, path), default=None)


def describe(id: str, name: str, readme: bytes, paths: Sequence[str], ref: Ref, source: str, about: str = "") -> Item:
    written = mask(readme[:README_BYTES].decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    prose = re.sub(r"\n\s*\n", "\n\n", LAYOUT_TAG.sub("", DECORATION.sub("", written)))
    code = [path for path in paths if is_code(path) and not _is_aside(path)]
    languages = [language for language, _ in Counter(map(_language, sorted(code))).most_common(5)]
    text, places = joined([("description", about), ("README", prose), ("structure", _structure(code, languages))])
    if not text:
        raise SourceError("the repository has no README and no code")
    item = Item(id, "Repository", name, text, source, "github_repo", places=places, discovered=ref.discovered)
    item.group = ref.group
    item.props = {"languages": languages or None, "description": about or None}
    return link(item, urls_in(prose))


def _structure(code: Sequence[str], languages: Sequence[str]) -> str:
    shallow_first = sorted(code, key=lambda path: (path.count("/"), path))
    folders = [part for path in shallow_first for part in path.split("/")[:-1]]
    modules = [posixpath.splitext(posixpath.basename(path))[0] for path in shallow_first]
    lists = {"Languages": languages, "Folders": folders, "Modules": [m for m in modules if m not in SAYS_NOTHING]}
    shown = {title: list(dict.fromkeys(names))[:NAMES_SHOWN] for title, names in lists.items()}
    return "\n".join(f"{title}: {', '.join(names)}." for title, names in shown.items() if names)


def _language(path: str) -> str:
    return language_name(path) or path.rpartition(".")[2].lower()


def _is_aside(path: str) -> bool:
    return is_test(path) or any(part[:1] == "." or part in listing.VENDOR_FOLDERS for part in path.split("/"))
