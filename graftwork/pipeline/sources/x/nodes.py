"""From a post to the items that store it, and from the store back to the post."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from graftwork.core.items import Item, Ref
from graftwork.graph.model import Edge, Node, Props
from graftwork.graph.store import Store
from graftwork.pipeline import sources
from graftwork.pipeline.patches import UNAVAILABLE
from graftwork.pipeline.sources.ids import url_id
from graftwork.pipeline.sources.x import urls
from graftwork.pipeline.sources.x.post import Post

MOST_FOLLOWED = 5
"""Links of one post."""
KEPT = (
    "author",
    "author_name",
    "published_at",
    "engagement",
    "links",
    "mentions",
    "replies_to",
    "quotes",
    "reposts",
    "reposted_by",
    "continues",
    "article",
    "cut",
    "bare",
)
"""The fields of a Post that are properties of its node, under the same names."""


def post_item(post: Post, follow: bool, thread: Sequence[Post] = ()) -> Item:
    """`thread` is all that is known of the post's thread, in order. Its first post is scored with the rest."""
    props: Props = {key: value for key in KEPT if (value := getattr(post, key))}
    props["url"] = urls.post_url(post.id)
    props["post_type"] = _post_type(post)
    title = post.title
    if not post.text and post.lacks_body:
        title = title or UNAVAILABLE
        props["body"] = UNAVAILABLE
    id = urls.node_id(post.id)
    item = Item(id, "SocialPost", title, post.text, post.source, "x_post", props, whole=not post.cut)
    included = [post]
    if thread:
        props["thread"] = urls.node_id(thread[0].id)
        if post is thread[0]:
            included += _later_posts(thread)
            _join(item, included)
    _attribute(item, post, post.relayed)
    _refer(item, post)
    for each in included:
        if each.links:
            _link(item, each, follow)
    return item


def article_item(post: Post) -> Item:
    props: Props = {"url": post.article}
    if post.published_at:
        props["published_at"] = post.published_at
    item = Item(url_id(post.article), "Article", post.title, post.article_text, post.source, "x_article", props)
    _attribute(item, post, post.article_relayed)
    return item


def stored_posts(store: Store, ids: Collection[str]) -> dict[str, Post]:
    nodes = store.nodes([urls.node_id(id) for id in ids]).values()
    posts = [_post_of(node) for node in nodes if "post_type" in node.props]
    articles = store.nodes([url_id(post.article) for post in posts if post.article])
    for post in posts:
        if post.article and (article := articles.get(url_id(post.article))):
            post.article_text = article.props["text"]
            post.article_relayed = _is_relayed(article)
    return {post.id: post for post in posts}


def _post_of(node: Node) -> Post:
    props = node.props
    title = props.get("title", "")
    return Post(
        id=node.id.rpartition(":")[2],
        text=props["text"][: props.get("own_length")],
        title="" if title == UNAVAILABLE else title,
        relayed=_is_relayed(node),
        discovered=props["discovered"],
        source=props["source"],
        **{key: props[key] for key in KEPT if key in props},
    )


def _is_relayed(node: Node) -> bool:
    return node.props.get("text_origin") == "model"


def _post_type(post: Post) -> str:
    if post.reposts or post.reposted_by:
        return "repost"
    if post.article:
        return "article"
    if post.replies_to:
        return "reply"
    return "quote" if post.quotes else "post"


def _later_posts(thread: Sequence[Post]) -> list[Post]:
    """Those whose words join the first post's. Relayed words stay out of a text that may be quoted."""
    first, *later = thread
    return [post for post in later if post.text and (first.relayed or not post.relayed)]


def _refer(item: Item, post: Post) -> None:
    """Add the edges to the posts, people and X Article that the post names."""
    for kind, other in ("REPLIES_TO", post.replies_to), ("QUOTES", post.quotes), ("REPOSTS", post.reposts):
        if other:
            item.edges.append(Edge(item.id, kind, urls.node_id(other)))
    for handle in post.mentions:
        _relate(item, "MENTIONS", handle)
    if post.reposted_by:
        _relate(item, "REPOSTED_BY", post.reposted_by)
    if post.article:
        item.edges.append(Edge(item.id, "PROMOTES_RESEARCH", url_id(post.article)))


def _join(item: Item, posts: Sequence[Post]) -> None:
    if len(posts) > 1:
        item.props |= {"post_type": "thread", "own_length": len(item.text)}
        item.places = [(0, "post 1")]
    for number, post in enumerate(posts[1:], 2):
        if item.text:
            item.text += "\n\n"
        item.places.append((len(item.text), f"post {number}"))
        item.text += post.text


def _attribute(item: Item, post: Post, relayed: bool) -> None:
    item.first_hand = not relayed
    item.discovered = post.discovered
    if relayed:
        item.props["text_origin"] = "model"
    if post.author:
        _relate(item, "CREATED_BY_PERSON", post.author, {"alias": post.author_name} if post.author_name else None)


def _relate(item: Item, kind: str, handle: str, props: Props | None = None) -> None:
    person = urls.person_id(handle)
    item.shared.append(Node(person, "Person", {"name": handle}))
    item.edges.append(Edge(item.id, kind, person, props))


def _link(item: Item, post: Post, follow: bool) -> None:
    """These edges wait, unseen, until what they point at is stored."""
    refs: list[Ref] = []
    for url in post.links:
        if urls.ON_X.match(url):
            other = urls.post_id(url)
            if other and other != post.quotes:
                item.edges.append(Edge(item.id, "LINKS_TO", urls.node_id(other)))
        elif url.startswith("http"):
            target = url_id(url)
            item.edges += [Edge(item.id, "LINKS_TO", target), Edge(item.id, "PROMOTES_RESEARCH", target)]
            if follow and len(refs) < MOST_FOLLOWED:
                ref = sources.web_ref(url, discovered=True)
                refs.append(replace(ref, cited_by=(item.id, "PROMOTES_RESEARCH")))
    item.follow += refs
