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
            return [found for part in parts if part.kind in kinds for found in _entries(part, parse, faults)]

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
    if path.is_file() and path.suffix.lower() != ".js":
        try:
            zipped = stack.enter_context(zipfile.ZipFile(path))
        except zipfile.BadZipFile as error:
            raise SourceError("the zip is damaged, or its download did not finish") from error
        members = {info.filename: info for info in zipped.infolist() if not info.filename.startswith("__MACOSX/")}
        kinds = {name: part_kind(name.rpartition("/")[2]) for name in sorted(members)}
        parts = [Part(f"{path}/{name}", kind, partial(zipped.open, name)) for name, kind in kinds.items() if kind]
        wanted = [members[name] for name, kind in kinds.items() if kind]
        size = sum(info.file_size for info in wanted)
        if size > max(MOST_CHARACTERS, MOST_PACKED * min(path.stat().st_size, sum(i.compress_size for i in wanted))):
            raise SourceError(f"it unpacks to {size >> 20} MB, far more than a real archive of its size")
        if any(info.file_size > LARGEST_PART for info in wanted):
            raise SourceError(f"a part of it is larger than {LARGEST_PART >> 30} GB")
        return parts
    folder = path.parent if path.is_file() else path / "data" if (path / "data").is_dir() else path
    files = [file for file in sorted(folder.iterdir()) if file == path or (file.is_file() and not file.is_symlink())]
    files = [file for file in files if path.is_dir() or file == path or part_kind(file.name) not in POST_PARTS]
    opened = [Part(str(file), part_kind(file.name), partial(open, file, "rb")) for file in files]  # type: ignore[arg-type]
    return [part for part in opened if part.kind]


def _entries(part: Part, parse: Callable[[Any], T], faults: list[Outcome]) -> Iterator[T]:
    try:
        with io.TextIOWrapper(part.open(), "utf-8-sig") as file:
            if not (preamble := PREAMBLE.match(start := file.read(200))):
                raise SourceError("it does not start with window.YTD, as the parts of an archive do")
            for line, entry in json_stream.values(file, start[preamble.end() :]):
                if isinstance(entry, json_stream.Broken):
                    faults.append(Outcome("failed", f"{part.name}, line {line}", entry.reason))
                    continue
                try:
                    yield parse(entry)
                except MALFORMED as error:
                    faults.append(
                        Outcome("failed", f"{part.name}, line {line}", f"it cannot be read ({reason(error)})")
                    )
    except UnicodeDecodeError:
        faults.append(Outcome("failed", part.name, "it is not saved as UTF-8"))
    except (SourceError, OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        faults.append(
            Outcome("failed", part.name, "it is locked by a password" if "password" in str(error) else reason(error))
        )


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
    return Note(int(datetime.fromisoformat(note["createdAt"]).timestamp()), new_post(0, note["core"]["text"], expanded))


def _lengthen(posts: list[Post], notes: list[Note]) -> int:
    """Give each long post its whole text. Returns how many notes fit no post."""
    by_second: defaultdict[int, list[Post]] = defaultdict(list)
    for post in posts if notes else ():
        if post.published_at and not post.reposted_by:
            by_second[int(datetime.fromisoformat(post.published_at).timestamp())].append(post)
    unmatched = 0
    for second, note in notes:
        near = [p for s in range(second - NOTE_SECONDS, second + NOTE_SECONDS + 1) for p in by_second.get(s, ())]
        fits = [(shared_opening(post.text, note.text), post) for post in near]
        shared, post = max(fits, key=lambda fit: (fit[0], fit[1].cut), default=(0, note))
        if not shared:
            unmatched += 1
            continue
        by_second[int(datetime.fromisoformat(post.published_at).timestamp())].remove(post)
        post.text, post.cut = note.text, False
        post.links = list(dict.fromkeys([*note.links, *post.links]))
        post.mentions = list(dict.fromkeys([*post.mentions, *note.mentions]))
    return unmatched
