"""Scores stored items again from their vectors, after the code, the interests or the decisions have changed."""

from collections.abc import Collection, Mapping, Sequence

from graftwork.classifiers.profile import Profile
from graftwork.classifiers.verdict import Verdict
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import ANY, KNOWLEDGE, SKIPPED, Node, Where
from graftwork.pipeline.graph.store import Store
from graftwork.pipeline.patches import is_hidden, is_promising, judged
from graftwork.pipeline.scoring import judging, pillars
from graftwork.pipeline.scoring.embedding import stored_readings
from graftwork.pipeline.scoring.profile import current
from graftwork.pipeline.scoring.verdicts import SCORED, emit

EVERY = 2500
"""With no more items than this, all are scored again."""
SHORTLIST = 300
PAGE = 500


def rescore_stale(engine: Engine) -> str:
    """Returns the profile's version.

    Of a large store it takes the items that ranked highest and those nearest to what the profile wants, and goes on
    to twice as many for as long as that changes which are candidates. The rest wait until they are read.
    """
    store, profile = engine.store, current(engine)
    stale = SCORED.having("profile_version", "!=", profile.version)
    size = EVERY if len(store.select(SCORED, "evolution_potential", EVERY + 1, ["name"])) <= EVERY else SHORTLIST
    while leading := _ids(store, stale, size):
        near = _nearest(store, profile, size) if len(leading) == size else set()
        if rescore(engine, {*leading, *near}) < size // 10:
            break
        size *= 2
    return profile.version


def rescore(engine: Engine, ids: Collection[str], ask: bool = False) -> int:
    """Returns how many of the items became candidates or ceased to be. With `ask` the judge may be called."""
    store, version, ordered, changes = engine.store, current(engine).version, sorted(ids), 0
    for start in range(0, len(ordered), PAGE):
        nodes = store.nodes(ordered[start : start + PAGE]).values()
        items = [n for n in nodes if "action" in n.props and (ask or n.props["profile_version"] != version)]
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
        kept = store.get_many("kept", [item.id for item in items if item.props["discovered"]])
        moved = {i.id for i in items if is_hidden(i, verdicts[i.id], i.id in kept) != ("skipped" in i.props)}
        store.apply([judged(p, verdicts[p.owner], {}, p.owner in kept) for p in store.patches(moved)])
        store.update({item.id: dict(verdicts[item.id]) for item in items if item.id not in moved})
        after = [item.with_props(dict(verdicts[item.id])) for item in items]
        emit(store, after, rescoring=True)
        return after

    return store.atomically(transaction) if before else []


def _same_text(item: Node, other: Node) -> bool:
    return "action" in item.props and all(item.props.get(key) == other.props.get(key) for key in ("title", "text"))


def _ids(store: Store, wanted: Where, limit: int) -> list[str]:
    return [node.id for node in store.select(wanted, "-evolution_potential", limit, ["name"])]


def _nearest(store: Store, profile: Profile, limit: int) -> set[str]:
    searches = (store.search_vector(vector, (KNOWLEDGE, SKIPPED), ANY, limit) for vector in profile.leanings())
    return {match.passage.node for matches in searches for match in matches}
