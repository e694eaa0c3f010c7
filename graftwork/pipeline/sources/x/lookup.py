"""Reads posts by id, in the best way that is open: the API or else oEmbed, and Grok for a body that they lack."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from graftwork.access.spend import BudgetSpent
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.core.report import FORGOTTEN
from graftwork.errors import SourceError, TransientError
from graftwork.graph import tables
from graftwork.pipeline.patches import UNAVAILABLE
from graftwork.pipeline.sources.x import api, grok, oembed, urls
from graftwork.pipeline.sources.x.nodes import stored_posts
from graftwork.pipeline.sources.x.post import Post, best_copies
from graftwork.pipeline.sources.x.retrieval import Retrieval
from graftwork.pipeline.sources.x.settings import Services, allowed_services
from graftwork.pipeline.sources.x.v2 import Absence

SIDE_BY_SIDE = 4
NO_RELAY = "Grok is not set up to relay it (x.relay)"
GONE = "X has no such post: it was deleted, or never existed"
LEFT_OUT = Absence(is_deleted=False, why="X left it out of its answer")


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    id = urls.post_id(ref.location)
    if not id:
        raise SourceError(urls.not_a_post(ref.location))
    services = allowed_services(engine, asked=False)
    if ref.discovered and engine.has_store:
        if tables.TOMBSTONES.get(engine.store, urls.node_id(id)):
            return iter([Outcome("skipped", urls.node_id(id), FORGOTTEN)])
        if engine.store.owners([urls.node_id(id)]):
            services = Services()  # oEmbed is free, and is enough to learn of a deletion
    retrieval = fetch(engine, services, [id], wanted=not ref.discovered)
    if retrieval.error:  # raised, so that a queue tries again when X says that it may
        raise retrieval.error
    complete(engine, services, retrieval)
    return retrieval.found(engine, ref)


def fetch(engine: Engine, services: Services, ids: Sequence[str], wanted: bool) -> Retrieval:
    """These posts, and which of them X says are deleted. A missing one fails if it is `wanted`."""
    retrieval = Retrieval()
    deleted: list[str] = []
    unread = ids
    while unread and services.token:
        try:
            deleted += _by_api(engine, services.token, unread[: api.PAGE], retrieval)
        except BudgetSpent as error:
            retrieval.note("X's API", f"oEmbed was used instead, since {error}")
            break
        unread = unread[api.PAGE :]
    deleted += _by_oembed(engine, unread, retrieval)
    _record_deletions(engine, deleted, retrieval, wanted)
    return retrieval


def _by_api(engine: Engine, token: str, ids: Sequence[str], retrieval: Retrieval) -> list[str]:
    """Returns the ids of the deleted posts."""
    try:
        answer = api.lookup(engine, token, ids)
    except (SourceError, TransientError) as error:
        retrieval.fail_request(ids, error)
        return []
    retrieval.add(answer.ids, answer.posts)
    deleted = []
    for id in ids:
        if id in answer.ids:
            continue
        absence = answer.absent.get(id, LEFT_OUT)
        if absence.is_deleted:
            deleted.append(id)
        else:
            retrieval.fail(urls.post_url(id), SourceError(absence.why))
    return deleted


def _by_oembed(engine: Engine, ids: Sequence[str], retrieval: Retrieval) -> list[str]:
    """Returns the ids of the deleted posts."""
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        requests = {id: pool.submit(oembed.lookup, engine, id) for id in ids}
        deleted = []
        for id, request in requests.items():
            try:
                post = request.result()
            except oembed.Withheld as error:
                retrieval.fail(urls.post_url(id), error)
                continue
            except (SourceError, TransientError) as error:
                retrieval.fail_request([id], error)
                continue
            if post:
                retrieval.add([id], [post])
            else:
                deleted.append(id)
    return deleted


def _record_deletions(engine: Engine, deleted: Sequence[str], retrieval: Retrieval, wanted: bool) -> None:
    if deleted and engine.has_store and "write" in engine.actor.rights:
        retrieval.deleted += engine.store.owners([urls.node_id(id) for id in deleted])
    for id in deleted:
        if urls.node_id(id) in retrieval.deleted:
            outcome = Outcome("skipped", urls.post_url(id), "X reports it as deleted, so it was forgotten")
        else:
            outcome = Outcome("failed" if wanted else "skipped", urls.post_url(id), GONE)
        retrieval.outcomes.append(outcome)


def complete(engine: Engine, services: Services, retrieval: Retrieval) -> None:
    """Find the bodies that are lacking: in the store, else through Grok. A post without one is kept as it is."""
    lacking = [id for id in retrieval.main_ids if retrieval.posts[id].lacks_body]
    if lacking and engine.has_store:
        stored = stored_posts(engine.store, lacking)
        retrieval.posts = best_copies([*retrieval.posts.values(), *stored.values()])
    for id in lacking:
        post = retrieval.posts[id]
        if not post.lacks_body:
            continue
        try:
            retrieval.posts[id] = _relayed(engine, services, post)
        except (SourceError, TransientError, BudgetSpent) as error:
            lack = "its text is cut" if post.cut and post.text else UNAVAILABLE
            retrieval.note(urls.post_url(id), f"{lack}; {error}")


def _relayed(engine: Engine, services: Services, post: Post) -> Post:
    if services.grok_relay:
        return grok.relay(engine, post)
    if services.token:
        raise SourceError(NO_RELAY)
    raise SourceError(f"X's API is not in use (x.bearer_token), and {NO_RELAY}")
