"""A post, whichever way it came, and what the formats that carry one have in common."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from graftwork.core import clock
from graftwork.core.items import clean
from graftwork.errors import SourceError
from graftwork.pipeline.sources.x import urls

LINK = re.compile(r"https?://t\.co/\w+|https?://[^\s<>\"…]*[^\s<>\"….,;:!?)']|pic\.(?:x|twitter)\.com/\w+", re.A)
COUNT = re.compile(r"[0-9]{1,18}").fullmatch
HANDLE = re.compile(r"\w{0,50}")
MENTION = re.compile(r"(?<![\w@/.])@(\w{1,15})(?![\w@])", re.A)
REPOST = re.compile(r"RT @(\w{1,50}): ?")
ELLIPSIS = re.compile(r"…(?: ?(?:https?://|pic\.)\S+){0,3}\s*\Z")
CUT_WEIGHT = 240
CUT_BEFORE_LINK = 100
"""X cuts near 280, counting a wide character twice, or in old data near 140 and then adds a link to the post."""
OPENING = 40
METRICS = {
    "like_count": "likes",
    "favorite_count": "likes",
    "retweet_count": "reposts",
    "repost_count": "reposts",
    "reply_count": "replies",
    "quote_count": "quotes",
    "bookmark_count": "bookmarks",
    "impression_count": "views",
}
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, SourceError)
"""What reading JSON of the wrong shape raises."""


@dataclass(slots=True)
class Post:
    id: str
    text: str = ""
    """Its author's words, with links written out. A repost has none."""
    title: str = ""
    author: str = ""
    """The handle, in lower case."""
    author_name: str = ""
    published_at: str = ""
    engagement: dict[str, int] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)
    replies_to: str = ""
    quotes: str = ""
    reposts: str = ""
    reposted_by: str = ""
    """For a repost that does not name its original, and so stands in for it."""
    continues: bool = False
    """It replies to its own author."""
    article: str = ""
    """The address of the X Article that it presents."""
    article_text: str = ""
    article_relayed: bool = False
    cut: bool = False
    relayed: bool = False
    bare: bool = False
    """It came without its replies, quotes and engagement."""
    discovered: bool = False
    source: str = ""

    def set_author(self, handle: str | None, name: str | None) -> None:
        self.author = checked_handle(handle or "")
        self.author_name = clean(name or "")

    @property
    def lacks_body(self) -> bool:
        return self.cut or bool(self.article and not self.article_text)

    @property
    def rank(self) -> tuple[bool, ...]:
        """Of two copies the higher wins."""
        return (
            not self.cut,
            not self.relayed,
            not self.lacks_body,
            not self.article_relayed,
            not self.bare,
            bool(self.author),
        )


def new_post(id: Any, text: str, expanded: Mapping[str, str], mentions: Iterable[str] | None = None) -> Post:
    """From a text as X gives it, with its short links and what they stand for."""
    post = Post(checked_id(id))
    text = clean(text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    post.cut = "…" in text and _is_cut(text)
    post.text = _with_links(post, text, expanded) if "://" in text or "pic." in text else text.strip()
    if mentions is None and "@" in text:
        mentions = MENTION.findall(post.text)
    if mentions:
        post.mentions = list(dict.fromkeys(map(checked_handle, mentions)))
    if len(post.id) > 11:  # since November 2010 an id holds its time
        post.published_at = clock.stamp(((int(post.id) >> 22) + 1288834974657) / 1000)
    return post


def _is_cut(text: str) -> bool:
    if not (ending := ELLIPSIS.search(text[-300:])):
        return False
    weight = len(text) + sum(character > "\u2fff" for character in text)
    return weight >= (CUT_BEFORE_LINK if "/" in ending[0] else CUT_WEIGHT)


def _with_links(post: Post, text: str, expanded: Mapping[str, str]) -> str:
    """Links to its own pictures, to itself and to its X Article are not part of what a post says."""
    dropped = []

    def written_out(match: re.Match[str]) -> str:
        url = clean(expanded.get(match[0]) or match[0])
        if article := urls.article_url(url):
            post.article = article
        elif urls.MEDIA.fullmatch(url) or urls.post_id(url) == post.id:
            dropped.append(url)
        else:
            if url not in post.links:
                post.links.append(url)
            return url
        return ""

    return LINK.sub(written_out, text).strip() or ("" if post.article else " ".join(dropped))


def original_of(repost: Post, id: str) -> Post:
    """The reposted post, as far as the repost's own `RT @handle: text` tells it."""
    match = REPOST.match(repost.text)
    original = new_post(id, repost.text[match.end() if match else 0 :], {})
    original.author = match[1].lower() if match else ""
    original.article = repost.article
    original.cut = repost.text.endswith(("…", "..."))
    original.bare = True
    return original


def as_repost(post: Post, original: Post) -> Post:
    """The words are the original's, so the repost keeps none of them."""
    title = " reposted ".join(f"@{each.author}" if each.author else "someone" for each in (post, original))
    return Post(post.id, "", title, post.author, post.author_name, post.published_at, reposts=original.id)


def engagement(counts: Mapping[str, Any]) -> dict[str, int]:
    """An archive gives counts as text. One that is no number is left out, since it is not worth a post."""
    return {name: int(count) for key, name in METRICS.items() if key in counts and COUNT(count := str(counts[key]))}


def has_words(text: str) -> bool:
    return "://" not in text or bool(LINK.sub("", text).strip())


def shared_opening(preview: str, whole: str) -> int:
    """How many letters two texts start with alike, links and mentions aside; 0 if too few for them to be one post."""
    short = _letters(preview)
    shared = 0
    for one, other in zip(short, _letters(whole), strict=False):
        if one != other:
            break
        shared += 1
    return shared if shared >= min(OPENING, len(short)) else 0


def _letters(text: str) -> str:
    words = MENTION.sub("", LINK.sub("", text[:2000]))
    return re.sub(r"\W", "", words).casefold()


def checked_id(id: Any) -> str:
    text = str(id)
    if not (text.isascii() and text.isdigit() and len(text) <= 20):
        raise SourceError(f"{text[:40]!r} is not the id of a post")
    return text


def checked_handle(handle: str) -> str:
    if not HANDLE.fullmatch(handle):
        raise SourceError(f"{handle[:40]!r} is not a handle")
    return handle.lower()


def best_copies(posts: Iterable[Post]) -> dict[str, Post]:
    """One of each post: the better copy, else the earlier. It counts as handed in if any copy was."""
    best: dict[str, Post] = {}
    for post in posts:
        if (other := best.setdefault(post.id, post)) is not post:
            winner = best[post.id] = max(other, post, key=lambda copy: (copy.rank, not copy.discovered))
            winner.discovered = other.discovered and post.discovered
    return best
