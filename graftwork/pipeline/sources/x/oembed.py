"""A post through X's oEmbed endpoint, which needs no key. It cuts long posts and leaves links short."""

from html import escape

from lxml import html
from lxml.etree import LxmlError

from graftwork.core.engine import Engine
from graftwork.core.items import clean
from graftwork.errors import SourceError, reason
from graftwork.pipeline.sources import fetcher
from graftwork.pipeline.sources.x import urls
from graftwork.pipeline.sources.x.post import MALFORMED, Post, has_words, new_post
from graftwork.pipeline.sources.x.settings import X

KNOWN_POST = "20"
"""The first post on X."""


class Withheld(SourceError):
    """The post exists, but X does not show it."""


def lookup(engine: Engine, id: str) -> Post | None:
    """None if X says that there is no such post. A wrong address or a proxy says 404 too, but says it of every post."""
    post = _ask(engine, id)
    if post is None and (id == KNOWN_POST or _ask(engine, KNOWN_POST) is None):
        raise SourceError("oEmbed answers 404 even for a post that exists; check x.oembed_url and your proxy")
    return post


def _ask(engine: Engine, id: str) -> Post | None:
    address = engine.settings.read(X).oembed_url
    params = {"url": urls.post_url(id), "omit_script": "1", "dnt": "1"}
    response = fetcher.fetch(engine, address, service=True, params=params, check=False)
    if response.status == 404:
        return None
    if response.status == 403:
        raise Withheld("X does not show it: its author is protected or suspended")
    body = response.checked().json()
    try:
        paragraph = html.fromstring(clean(body["html"])).xpath("descendant-or-self::blockquote/p")[0]
        for line_break in paragraph.iter("br"):
            line_break.text = "\n"
        post = new_post(id, escape(paragraph.text_content(), quote=False), {})
        post.author = urls.handle_in(body["author_url"])
        post.author_name = clean(body.get("author_name") or "")
    except (*MALFORMED, LxmlError) as error:
        raise SourceError(f"X's oEmbed answer holds no post ({reason(error)})") from error
    post.bare = True
    if len(post.links) == 1 and "://t.co/" in post.text and not has_words(post.text):
        # A short link alone is how an X Article looks here, and nothing tells it from any other link.
        post.cut = True
        post.text = ""
    return post
