"""Works out which stored verdicts a change to the code, the interests or the decisions can move, and renews those."""

from contextlib import suppress

from typing_extensions import TypedDict

from graftwork.classifiers.vectors import unit
from graftwork.code.sync import stored_fingerprints
from graftwork.core.engine import Engine
from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.graph.model import ANY, KNOWLEDGE, SKIPPED, Node, where
from graftwork.graph.store import Store
from graftwork.pipeline import news
from graftwork.pipeline.candidates import decisions, states
from graftwork.pipeline.scoring import preferences, profile
from graftwork.pipeline.scoring.rescoring import reappraise, reweigh
from graftwork.pipeline.scoring.scored import SCORED, leading
from graftwork.pipeline.scoring.versions import Versions, appraisal_in
from graftwork.text.words import terms

EVERY = 200
"""A store with no more items than this has all of them appraised again after any change to the code."""
RESHAPED = 0.1
"""The project's subject counts as changed when this share of its files has come or gone, or of its functions."""
FEWEST_FUNCTIONS = 1000
"""A smaller project's growth is measured against this many, or a few days' work would reshape it."""
IN_VIEW = 10
SHORTLIST = 300
FAVOURITE_WORDS = 8


class Basis(TypedDict):
    """What the stored verdicts were last brought in line with."""

    appraisal: str
    aims: str
    news: str
    files: dict[str, str]
    turnover: float
    """The share of the files that have come or gone since every item was appraised."""
    functions: int
    """How many the project had then."""


def note_all_current(engine: Engine, version: Versions) -> None:
    """Call it when no item is stale. The next change to the project is then measured from here."""
    with suppress(StoreError):
        tables.SCORING_BASIS.set(engine.store, _basis_now(engine, version))


def renew(engine: Engine, version: Versions) -> None:
    basis: Basis | None = tables.SCORING_BASIS.get(engine.store)
    if basis is None or basis["appraisal"] != version.appraisal:
        basis = _follow_project(engine, version, basis)
        with suppress(StoreError):  # a store that is read-only, and has nothing stale, can still be read
            tables.SCORING_BASIS.set(engine.store, basis)
    if version.decisions:
        _follow_decisions(engine, version)


def _basis_now(engine: Engine, version: Versions) -> Basis:
    store = engine.store
    return Basis(
        appraisal=version.appraisal,
        aims=version.aims,
        news=news.version(engine),
        files={path: fingerprint[:8] for path, fingerprint in stored_fingerprints(store).items()},
        turnover=0.0,
        functions=store.count(where("Function")),
    )


def _follow_project(engine: Engine, version: Versions, basis: Basis | None) -> Basis:
    store = engine.store
    now = _basis_now(engine, version)
    is_small = len(leading(store, SCORED, EVERY + 1)) <= EVERY
    if basis and basis["aims"] == version.aims and not is_small:
        come_or_gone = basis["files"].keys() ^ now["files"].keys()
        turnover = basis["turnover"] + len(come_or_gone) / max(1, len(basis["files"]))
        growth = abs(now["functions"] - basis["functions"]) / max(FEWEST_FUNCTIONS, basis["functions"])
        if max(turnover, growth) < RESHAPED:
            reappraise(engine, _touched_by_edits(store, basis, now))
            return now | {"turnover": turnover, "functions": basis["functions"]}
    items = store.select(SCORED, "evolution_potential", fields=["profile_version"])
    reappraise(engine, [item.id for item in items if appraisal_in(item.props["profile_version"]) != version.appraisal])
    return now


def _touched_by_edits(store: Store, basis: Basis, now: Basis) -> set[str]:
    """The items of the ideas in view, of those that concern an edited file, and the news of dependencies."""
    changed = {path for path, _ in basis["files"].items() ^ now["files"].items()}
    items = {candidate.item for candidate in states.summaries(store, states.leads("pending", "analyzed"), IN_VIEW)}
    for candidate in states.summaries(store, states.leads("pending", "analyzed", "set_aside", "accepted")):
        if candidate.kind == "dependency" or not changed.isdisjoint(candidate.props.get("paths", ())):
            items.add(candidate.item)
    if basis["news"] != now["news"]:
        items.update(item.id for item in store.select(SCORED.having("dependency_news", "=", True), fields=["name"]))
    return items


def _follow_decisions(engine: Engine, version: Versions) -> None:
    """Weigh again the items that ranked highest, and those that a search finds for what the user likes.

    It goes on to twice as many until the best unreviewed items are all current, and few candidates come or go.
    """
    store = engine.store
    reviewed = decisions.reviewed_items(store)

    def is_stale(item: Node) -> bool:
        return not item.props["profile_version"].endswith(f".{version.decisions}")

    size = SHORTLIST
    while best := leading(store, SCORED, size, reviewed):
        liked = store.select(SCORED.having("id", "in", _like_the_accepted(engine, size)), fields=["profile_version"])
        changes = reweigh(engine, {item.id for item in (*best, *liked) if is_stale(item)})
        head = leading(store, SCORED, SHORTLIST // 5, reviewed)
        if len(best) < size or (not any(map(is_stale, head)) and changes < size // 4):
            break
        size *= 2


def _like_the_accepted(engine: Engine, limit: int) -> list[str]:
    if not (learnt := preferences.current(engine)):
        return []
    spaces = KNOWLEDGE, SKIPPED
    direction = unit(profile.background(engine).whitening @ learnt.direction.astype("float32"))
    by_meaning = engine.store.search_vector(direction, spaces, ANY, limit)
    by_words = engine.store.search_text(terms(" ".join(learnt.favourites(FAVOURITE_WORDS))), spaces, ANY, limit)
    return sorted({match.passage.node for match in (*by_meaning, *by_words)})
