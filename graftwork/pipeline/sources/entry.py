"""A link with a few words about it, from a feed or a pack. The link is read; failing that, the words are kept."""

from collections.abc import Iterator
from dataclasses import replace

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref, clean
from graftwork.errors import SourceError, TransientError
from graftwork.pipeline import sources
from graftwork.pipeline.sources import receipts
from graftwork.pipeline.sources.articles import article
from graftwork.pipeline.sources.formats import Text
from graftwork.pipeline.sources.ids import credit, url_id


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    return receipts.once(engine, ref, "", _read(ref, engine))


def _read(ref: Ref, engine: Engine) -> Iterator[Found]:
    teaser = Text(**ref.data["text"])
    try:
        item = linked_item(engine, Ref.from_json(ref.data["link"]))
    except (SourceError, TransientError) as error:
        if not teaser.title and not teaser.text:
            raise
        yield replace(article(teaser, url_id(ref.location), ref, ref.location), whole=False, first_hand=False)
        why = f"only the feed's own words are kept, since {error}"
        yield Outcome("failed", ref.location, why, times=0, transient=isinstance(error, TransientError))
        return
    if item.label == "Article" and item.content_type != "research_paper":
        _take_from_feed(item, teaser)
    yield item


def _take_from_feed(item: Item, teaser: Text) -> None:
    """Give a page what its entry says better."""
    if len(item.text) < len(teaser.text) // 2:  # a player or a gallery
        item.text = clean(teaser.text).strip()
        item.places = []
        item.first_hand = False
    if teaser.title and (item.places or not item.title):  # a PDF's own title is a guess
        item.title = teaser.title
    if teaser.published_at:  # a feed's date is stated, not inferred
        item.published_at = teaser.published_at
    if not item.shared:
        credit(item, *teaser.authors)


def linked_item(engine: Engine, link: Ref) -> Item:
    """The one item at a link, read afresh."""
    why = "there is nothing to read there"
    for found in sources.read(replace(link, fresh=True), engine):
        if isinstance(found, Item):
            return found
        if isinstance(found, Outcome):
            if found.transient:
                raise TransientError(found.reason)
            why = found.reason or why
    raise SourceError(why)
