"""Scores stored items again from their vectors, after the code, the interests or the decisions have changed."""

from collections.abc import Collection, Mapping, Sequence

from graftwork.classifiers.profile import Profile
from graftwork.classifiers.verdict import Verdict
from graftwork.core.engine import Engine
from graftwork.graph import tables
from graftwork.graph.model import ANY, KNOWLEDGE, SKIPPED, Node
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import decisions
from graftwork.pipeline.patches import is_hidden, is_promising, judged
from graftwork.pipeline.scoring import judging, pillars
from graftwork.pipeline.scoring.embedding import stored_readings
from graftwork.pipeline.scoring.profile import current
from graftwork.pipeline.scoring.verdicts import SCORED, emit, leading
from graftwork.text.words import terms

EVERY = 2500
"""After a change to the project, a store with no more items than this has all of them scored again."""
SHORTLIST = 300
FAVOURITE_WORDS = 8
PAGE = 500


def rescore_stale(engine: Engine, only_decisions: bool) -> None:
    """Score again the items that ranked highest, and those that a search finds for what has changed in the profile.

    It goes on to twice as many until the best unreviewed items are all current, and few candidates come or go. The
    rest wait until they are read.
    """
    store, profile = engine.store, current(engine)
    if not only_decisions and len(every := store.select(SCORED, "evolution_potential", EVERY + 1, ["name"])) <= EVERY:
        rescore(engine, [item.id for item in every])
    else:
        reviewed, size = decisions.latest(store), SHORTLIST
        while best := leading(store, SCORED, size, reviewed):
            changes = rescore(engine, {*(item.id for item in best), *_sought(store, profile, only_decisions, size)})
            head = {item.props["profile_version"] for item in leading(store, SCORED, SHORTLIST // 5, reviewed)}
            if len(best) < size or (head == {profile.version} and changes < size // 4):
                break
            size *= 2


def rescore(engine: Engine, ids: Collection[str], ask: bool = False) -> int:
    """Returns how many of the items became candidates or ceased to be. With `ask` the judge may be called."""
    store, version, ordered, changes = engine.store, current(engine).version, sorted(ids), 0
    for start in range(0, len(ordered), PAGE):
        nodes = store.nodes(ordered[start : start + PAGE]).values()
        items = [n for n in nodes if n.props.get("profile_version") and (ask or n.props["profile_version"] != version)]
        readings = stored_readings(store, items)
        verdicts = dict(zip(readings, judging.verdicts(engine, list(readings.values()), ask), strict=True))
        before = {item.id: item for item in items if item.id in verdicts}
        after = _write(store, before, verdicts)
        pillars.label(engine, [item for item in after if pillars.is_near(item) > pillars.is_near(before[item.id])])
        changes += sum(is_promising(item) != is_promising(before[item.id]) for item in after)
    return changes


def _write(store: Store, before: Mapping[str, Node], verdicts: Mapping[str, Verdict]) -> Sequence[Node]:
    """Only properties are written, unless the item moves into or out of search."""

    def transaction() -> list[Node]:
        # An item may have been replaced or forgotten since it was read.
        items = [item for id, item in store.nodes(before).items() if _same_text(item, before[id])]
        kept = tables.RESTORED.get_many(store, [item.id for item in items if item.props["discovered"]])
        moved = {i.id for i in items if is_hidden(i, verdicts[i.id], i.id in kept) != ("skipped" in i.props)}
        store.apply([judged(p, verdicts[p.owner], {}, p.owner in kept) for p in store.patches(moved)])
        store.update({item.id: dict(verdicts[item.id]) for item in items if item.id not in moved})
        after = [item.with_props(dict(verdicts[item.id])) for item in items]
        emit(store, after, rescoring=True)
        return after

    return store.atomically(transaction) if before else []


def _same_text(item: Node, other: Node) -> bool:
    return "action" in item.props and all(item.props.get(key) == other.props.get(key) for key in ("title", "text"))


def _sought(store: Store, profile: Profile, only_decisions: bool, limit: int) -> set[str]:
    spaces = KNOWLEDGE, SKIPPED
    searches = [store.search_vector(vector, spaces, ANY, limit) for vector in profile.leanings(only_decisions)]
    if profile.taste:
        searches.append(
            store.search_text(terms(" ".join(profile.taste.favourites(FAVOURITE_WORDS))), spaces, ANY, limit)
        )
    return {match.passage.node for matches in searches for match in matches}
