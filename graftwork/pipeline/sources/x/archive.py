"""The archive that X gives a user: a zip, the folder that it unpacks to, or one part of it."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.errors import SourceError, reason
from graftwork.pipeline.sources.formats import MOST_CHARACTERS, json_stream
from graftwork.pipeline.sources.x import POST_PARTS, part_kind, threads, urls, v1
from graftwork.pipeline.sources.x.post import MALFORMED, Post, new_post, shared_opening

T = TypeVar("T")
PREAMBLE = re.compile(r"\s*window\.YTD\.[\w.]+\s*=")
LARGEST_PART = 1 << 30
MOST_PACKED = 200
"""Real parts unpack to about 15 times their size."""
NOTE_SECONDS = 3


class Part(NamedTuple):
    name: str
    kind: str
    open: Callable[[], IO[bytes]]


class Note(NamedTuple):
    """The whole text of a long post. It does not say which post, so it is matched by time and opening words."""

    second: int
    post: Post


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    faults: list[Outcome] = []
    with ExitStack() as stack:
        parts = _parts(Path(ref.location), stack)
        if not any(part.kind in POST_PARTS for part in parts):
            raise SourceError("it is not an X archive: there is no data/tweets.js in it")

        def each(kinds: tuple[str, ...], parse: Callable[[Any], T]) -> list[T]:
            found: list[T] = []
            for part in parts:
                if part.kind in kinds:
                    found += _entries(part, parse, faults)
            return found

        owner = next(iter(each(("account",), _owner)), {})
        posts = each(
            ("tweets", "tweet", "community-tweet"), lambda entry: v1.posts(entry.get("tweet", entry), owner)[0]
        )
        unmatched = _lengthen(posts, each(("note-tweet",), _note))
        likes = each(("like",), _like)
    if unmatched:
        faults.append(Outcome("skipped", ref.location, "a long text belongs to no post that was read", unmatched))
    return threads.items(engine, ref, [*faults, *posts, *likes], [post for post in posts if post.continues])


def _parts(path: Path, stack: ExitStack) -> list[Part]:
    if path.is_dir():
        return _parts_in_folder(path / "data" if (path / "data").is_dir() else path)
    if path.suffix.lower() != ".js":
        return _parts_in_zip(path, stack)
    # One part was named. The account and the long texts beside it belong to it, and the other posts do not.
    beside = [part for part in _parts_in_folder(path.parent) if part.kind not in POST_PARTS]
    return [_part(path), *beside]


def _parts_in_folder(folder: Path) -> list[Part]:
    named = [file for file in sorted(folder.iterdir()) if part_kind(file.name)]
    return [_part(file) for file in named if file.is_file() and not file.is_symlink()]


def _part(file: Path) -> Part:
    return Part(str(file), part_kind(file.name), lambda: file.open("rb"))


def _parts_in_zip(path: Path, stack: ExitStack) -> list[Part]:
    try:
        zipped = stack.enter_context(zipfile.ZipFile(path))
    except zipfile.BadZipFile as error:
        raise SourceError("the zip is damaged, or its download did not finish") from error
    parts = []
    members = []
    for name in sorted(set(zipped.namelist())):
        kind = part_kind(name.rpartition("/")[2])
        if kind and not name.startswith("__MACOSX/"):
            parts.append(Part(f"{path}/{name}", kind, partial(zipped.open, name)))
            members.append(zipped.getinfo(name))
    _refuse_too_large(members, path.stat().st_size)
    return parts


def _refuse_too_large(members: list[zipfile.ZipInfo], zip_size: int) -> None:
    unpacked = sum(member.file_size for member in members)
    packed = min(zip_size, sum(member.compress_size for member in members))
    if unpacked > max(MOST_CHARACTERS, MOST_PACKED * packed):
        raise SourceError(f"it unpacks to {unpacked >> 20} MB, far more than a real archive of its size")
    if any(member.file_size > LARGEST_PART for member in members):
        raise SourceError(f"a part of it is larger than {LARGEST_PART >> 30} GB")


def _entries(part: Part, parse: Callable[[Any], T], faults: list[Outcome]) -> Iterator[T]:
    try:
        with io.TextIOWrapper(part.open(), "utf-8-sig") as file:
            start = file.read(200)
            if not (preamble := PREAMBLE.match(start)):
                raise SourceError("it does not start with window.YTD, as the parts of an archive do")
            for line, entry in json_stream.values(file, start[preamble.end() :]):
                place = f"{part.name}, line {line}"
                if isinstance(entry, json_stream.Broken):
                    faults.append(Outcome("failed", place, entry.reason))
                    continue
                try:
                    yield parse(entry)
                except MALFORMED as error:
                    faults.append(Outcome("failed", place, f"it cannot be read ({reason(error)})"))
    except UnicodeDecodeError:
        faults.append(Outcome("failed", part.name, "it is not saved as UTF-8"))
    except (SourceError, OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        why = "it is locked by a password" if "password" in str(error) else reason(error)
        faults.append(Outcome("failed", part.name, why))


def _owner(entry: Any) -> dict[str, str]:
    account = entry["account"]
    return {
        "screen_name": account["username"],
        "name": account.get("accountDisplayName"),
        "id_str": account.get("accountId"),
    }


def _like(entry: Any) -> Post | Outcome:
    """A like has no author, and its links stay short."""
    post = new_post(entry["like"]["tweetId"], entry["like"].get("fullText") or "", {})
    if not post.text or post.text.endswith("{learnmore}"):  # the latter ends X's notice for a withheld post
        return Outcome("skipped", urls.node_id(post.id), "the archive does not have the text of this liked post")
    post.bare = True
    return post


def _note(entry: Any) -> Note:
    note = entry["noteTweet"]
    expanded = {link.get("shortUrl"): link.get("expandedUrl") for link in note["core"].get("urls") or ()}
    return Note(_second(note["createdAt"]), new_post(0, note["core"]["text"], expanded))


def _second(stamp: str) -> int:
    return int(datetime.fromisoformat(stamp).timestamp())


def _lengthen(posts: list[Post], notes: list[Note]) -> int:
    """Give each long post its whole text. Returns how many notes fit no post."""
    by_second: defaultdict[int, list[Post]] = defaultdict(list)
    for post in posts if notes else ():
        if post.published_at and not post.reposted_by:
            by_second[_second(post.published_at)].append(post)
    unmatched = 0
    for second, note in notes:
        near: list[Post] = []
        for moment in range(second - NOTE_SECONDS, second + NOTE_SECONDS + 1):
            near += by_second.get(moment, ())
        fits = [(shared_opening(post.text, note.text), post) for post in near]
        shared, post = max(fits, key=lambda fit: (fit[0], fit[1].cut), default=(0, note))
        if not shared:
            unmatched += 1
            continue
        by_second[_second(post.published_at)].remove(post)
        post.text = note.text
        post.cut = False
        post.links = list(dict.fromkeys([*note.links, *post.links]))
        post.mentions = list(dict.fromkeys([*post.mentions, *note.mentions]))
    return unmatched
