"""The steps that bring a store, or an export, from an older format to today's.

A step is a module in this folder with a function `run(store)`, listed in `STEPS` under the format that it leads to.
It describes the past, so it spells out the kinds, keys and ids that it needs and imports nothing from the layers above.
It must not count on vectors, which an export lacks.
"""

from importlib import import_module

from graftwork.graph import tables
from graftwork.graph.model import FORMAT
from graftwork.graph.store import Store

STEPS: dict[int, list[str]] = {
    2: ["run_traces", "job_records", "url_credentials"],
}


def migrate(store: Store) -> None:
    """Run every step that the store has not had, all in one transaction."""

    def write() -> None:
        if store.has_old_layout():
            store.renew_layout()
        found = store.format()
        if found >= FORMAT:  # another process was first
            return
        with store.accepting_retired_tables():
            for target in range(found + 1, FORMAT + 1):
                for name in STEPS[target]:
                    import_module(f"{__name__}.{name}").run(store)
        _drop_retired_tables(store)
        store.set_format(FORMAT)

    if store.format() < FORMAT or store.has_old_layout():
        store.atomically(write)
        store.purge()  # a step may have taken out a secret


def _drop_retired_tables(store: Store) -> None:
    """What no table declares could not be read, exported or forgotten."""
    for kind in store.kinds():
        if tables.table_of(kind, ""):
            continue
        retired = [key for key in store.states(kind) if not tables.table_of(kind, key)]
        store.put(kind, dict.fromkeys(retired))
