"""X: which targets belong to it. This module stays light, since every ingest asks it."""

import json
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from graftwork.core.items import Found, Ref
from graftwork.pipeline.sources.x.urls import ON_X, article_url, handle_in, post_id, post_url

if TYPE_CHECKING:
    from graftwork.core.engine import Engine

ARCHIVE_PART = re.compile(r"(tweets?|community-tweet|like|note-tweet|account)(?:-part\d+)?\.js")
"""The only files of an archive that are ever opened."""
POST_PARTS = ("tweets", "tweet", "community-tweet", "like")
ON_DRIVE_X = re.compile(r"(?i)x:([\\/]|[\w.-]+\\)")
"""A Windows path, which must not be paid for as a search."""
TEXT_KEY = re.compile(r'"(?:full_)?text"\s*:\s*"')
KEY_OF_X = re.compile(
    r'"(?:__twarc|id_str|public_metrics|(?:note|referenced|edit_history)_(?:tweet|post)(?:s|_ids)?)"\s*:'
    r'|"(?:author|conversation)_id"\s*:\s*"\d{15,}"'
)
EXPORTED_CSV = re.compile(
    r'(?i)\A(?:.*\n){0,5}?(?=.*\bfull[_ ]?text[" ]*[,;\t|\r\n])(?=.*\bscreen[_ ]?name[" ]*[,;\t|\r\n])'
)
"""The header of twitter-web-exporter's CSV."""
EXPORTED_JSON = re.compile(r'\A[\s\[]*\{(?=.*?"full_text"\s*:)(?=.*?"screen_name"\s*:)', re.S)
PAGE_OF_X = re.compile(r'\A[\s\[]*\{\s*"(?:data|includes|meta)"\s*:.*"(?:author_id|result_count)"\s*:', re.S)


def discover_name(target: str) -> Ref | None:
    """A reference for a search or a post's URL. A profile or an Article gets one too, which says what to give."""
    if target[:2].lower() == "x:" and not ON_DRIVE_X.match(target):
        return Ref("x.search", f"x:{target[2:].strip()}", remote=True)
    if id := post_id(target):
        return Ref("x.lookup", post_url(id), remote=True)
    if article_url(target) or (ON_X.match(target) and handle_in(target)):
        return Ref("x.lookup", target, remote=True)
    return None


def discover_path(path: Path) -> Ref | None:
    """A reference for an archive, or for a file of API responses."""
    if _is_archive(path):
        return Ref("x.archive", str(path))
    if path.suffix.lower() not in (".jsonl", ".ndjson", ".json", ".csv") or not path.is_file():
        return None
    head = _head(path)
    if path.suffix.lower() == ".csv":
        holds_posts = EXPORTED_CSV.match(head)
    else:
        is_from_api = TEXT_KEY.search(head) and (KEY_OF_X.search(head) or PAGE_OF_X.match(head))
        holds_posts = is_from_api or EXPORTED_JSON.match(head)
    return Ref("x.saved", str(path)) if holds_posts else None


def read(ref: Ref, engine: "Engine") -> Iterator[Found]:
    """For a path that the user has said holds posts."""
    path = Path(ref.location)
    kind = "archive" if path.is_dir() or path.suffix.lower() in (".zip", ".js") else "saved"
    found: Iterator[Found] = import_module(f"{__name__}.{kind}").read(ref, engine)
    return found


def part_kind(name: str) -> str:
    match = ARCHIVE_PART.fullmatch(name)
    return match[1] if match else ""


def _is_archive(path: Path) -> bool:
    if path.is_dir():
        folder = path if (path / "account.js").is_file() else path / "data"
        return any(_is_archive(folder / f"{kind}.js") for kind in POST_PARTS)
    if path.suffix.lower() == ".zip" and path.is_file():
        import zipfile

        try:
            with zipfile.ZipFile(path) as zipped:
                return any(part_kind(name.rpartition("/")[2]) in POST_PARTS for name in zipped.namelist())
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
            return path.name.lower().startswith("twitter-")
    return part_kind(path.name) in POST_PARTS and path.is_file() and _head(path).lstrip().startswith("window.YTD.")


def _head(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    return start.decode(json.detect_encoding(start), "ignore")
