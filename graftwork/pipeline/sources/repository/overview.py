"""The repository's own item: its README, its structure, and what is known of the whole."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from graftwork.code.languages import language_name
from graftwork.core.items import Item, Ref
from graftwork.errors import SourceError
from graftwork.pipeline import excerpts
from graftwork.pipeline.excerpts import Excerpt
from graftwork.pipeline.sources.formats import joined
from graftwork.pipeline.sources.formats.markup import urls_in
from graftwork.pipeline.sources.ids import link
from graftwork.pipeline.sources.local import is_code
from graftwork.pipeline.sources.repository import licences
from graftwork.pipeline.sources.repository.pieces import Piece, assembled
from graftwork.pipeline.sources.repository.selection import LARGEST_FILE, is_aside, readme_among, select
from graftwork.pipeline.sources.repository.snapshot import Snapshot, text_of, version_of
from graftwork.text.blanking import blanked

README_BYTES = 200_000
DECORATION = re.compile(
    r"\[!\[[^\]\n]{0,200}\]\([^)\s]{0,500}\)\]\([^)\s]{0,500}\)|!\[[^\]\n]{0,200}\]\([^)\s]{0,500}\)"
    r"|(?i:</?(?:a|br|center|div|h\d|img|p|picture|source)(?:\s[^<>]{0,1000})?/?>)"
)
"""Badges, pictures, and tags that only lay the page out."""
PARAGRAPH = re.compile(r"(?m)(?:^[^\S\n]*\S.*\n?)+")
NAMES_SHOWN = 60
SAYS_NOTHING = {"__init__", "__main__", "index", "main", "mod", "lib", "setup", "util", "utils"}
INCOMPLETE = "Not all of its files could be listed."


def describe(snapshot: Snapshot, ref: Ref, readme: bytes, about: str = "") -> Item:
    about = " ".join(about.split())
    prose, lines = assembled(_paragraphs(text_of(readme[:README_BYTES])), first_line=3 if about else 1)
    code = [path for path in snapshot.files if is_code(path) and not is_aside(path)]
    languages = [language for language, _ in Counter(map(_language, sorted(code))).most_common(5)]
    text, places = joined([("description", about), ("README", prose), ("structure", _structure(code, languages))])
    if not text:
        raise SourceError("the repository has no README and no code")
    path = readme_among(snapshot.files) or "README"
    version = version_of(readme)
    commit = snapshot.commit_of(path, version)
    excerpt = Excerpt(snapshot.id, snapshot.product, path, "readme", commit, version, lines)
    item = Item(snapshot.id, "Repository", snapshot.name, text, snapshot.source, "github_repo", places=places)
    item.discovered = ref.discovered
    item.group = ref.group
    left_out = select(snapshot.files).left_out
    if not snapshot.is_complete:
        left_out.append(INCOMPLETE)
    item.props = {
        "languages": languages or None,
        "description": about or None,
        "url": snapshot.url,
        "commit": snapshot.commit,
        "readme_url": snapshot.url_of(path),
        "licence_file": licences.file_among(snapshot.files),
        "left_out": left_out,
        excerpts.PROPERTY: excerpt._asdict(),
    }
    return link(item, urls_in(prose))


def describe_from_files(snapshot: Snapshot, ref: Ref) -> Item:
    """For a repository whose files cost nothing to read."""
    item = describe(snapshot, ref, _content(snapshot, readme_among(snapshot.files)))
    item.props["licence"] = licences.recognise(text_of(_content(snapshot, item.props["licence_file"])))
    return item


def _content(snapshot: Snapshot, path: str | None) -> bytes:
    return snapshot.read(path) if path and snapshot.files[path].size <= LARGEST_FILE else b""


def _paragraphs(readme: str) -> list[Piece]:
    bare = blanked(readme, DECORATION)
    pieces = []
    line = 1
    counted = 0
    for paragraph in PARAGRAPH.finditer(bare):
        line += bare.count("\n", counted, paragraph.start())
        counted = paragraph.start()
        pieces.append(Piece(line, paragraph[0].rstrip()))
    return pieces


def _structure(code: Sequence[str], languages: Sequence[str]) -> str:
    shallow_first = sorted(code, key=lambda path: (path.count("/"), path))
    folders = [part for path in shallow_first for part in path.split("/")[:-1]]
    modules = [posixpath.splitext(posixpath.basename(path))[0] for path in shallow_first]
    lists = {"Languages": languages, "Folders": folders, "Modules": [m for m in modules if m not in SAYS_NOTHING]}
    shown = {title: list(dict.fromkeys(names))[:NAMES_SHOWN] for title, names in lists.items()}
    return "\n".join(f"{title}: {', '.join(names)}." for title, names in shown.items() if names)


def _language(path: str) -> str:
    return language_name(path) or path.rpartition(".")[2].lower()
