"""What has been read of each repository, so that a run goes on where the last one stopped."""

import time
from collections.abc import Sequence

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Remember
from graftwork.core.report import FORGOTTEN
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.pipeline.sources.deps import note
from graftwork.pipeline.sources.deps.settings import TARGET, Deps
from graftwork.pipeline.sources.deps.wanted import Wanted

RETRY_SECONDS = 20 * 3600
"""Notes may be written after the release, so what was missing is looked for again by the next day's run."""


def record(
    engine: Engine, packages: Sequence[Wanted], items: Sequence[Item], notes: list[str], is_complete: bool
) -> Remember:
    row = {
        "asked": _asked(engine, packages),
        "items": [item.id for item in items],
        "notes": notes,
        "expires": None if is_complete else time.time() + RETRY_SECONDS,
    }
    return Remember(*tables.RELEASES_READ.at(_key(packages[0].repository)), row)


def recall(engine: Engine, repository: str, packages: Sequence[Wanted], discovered: bool) -> list[Found] | None:
    """What to say in place of reading the repository again. None if there is more to read, or an item has gone."""
    store = engine.store
    row = tables.RELEASES_READ.get(store, _key(repository))
    if not row or row["asked"] != _asked(engine, packages) or (row["expires"] and row["expires"] < time.time()):
        return None
    stored = store.owners(row["items"])
    missing = [id for id in row["items"] if id not in stored]
    forgotten = tables.TOMBSTONES.get_many(store, missing) if discovered else {}
    if len(forgotten) < len(missing):
        return None
    counts = [Outcome("unchanged", TARGET, times=len(stored)), Outcome("skipped", TARGET, FORGOTTEN, len(forgotten))]
    return [*(count for count in counts if count.times), *map(note, row["notes"])]


def was_read(engine: Engine, repository: str) -> bool:
    return tables.RELEASES_READ.get(engine.store, _key(repository)) is not None


def _key(repository: str) -> str:
    return f"releases:{repository}"


def _asked(engine: Engine, packages: Sequence[Wanted]) -> str:
    wanted = [(package.name, package.floor, sorted(package.published)) for package in packages]
    return digest(wanted, engine.settings.read(Deps).releases)
