"""Fills a store from an export. An older export is brought up to date in a scratch store first."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby, islice

import orjson

from graftwork.errors import UsageError
from graftwork.graph import open_store, tables
from graftwork.graph.migrations import migrate
from graftwork.graph.model import ANY, FORMAT
from graftwork.graph.store import Store
from graftwork.graph.transfer.exporting import PAGE, export_rows
from graftwork.graph.transfer.spool import Spool


def import_lines(store: Store, lines: Iterable[bytes], tenant: str = "", change_tenant: bool = False) -> dict[str, int]:
    """Fill an empty store from an export, or finish doing so. The whole file is checked before anything is written.

    `tenant` is the one that is configured for the store, if any. With `change_tenant` the export's own is dropped.
    """
    spool = Spool(lines)
    file = spool.digest
    if spool.format < FORMAT:
        with _scratch_store(spool) as scratch:
            spool = Spool(map(orjson.dumps, export_rows(scratch)))
    exported_tenant = spool.take(*tables.TENANT.address)
    if change_tenant:
        exported_tenant = None

    def reserve() -> None:
        owner = tables.TENANT.get(store) or tenant
        check_tenant(owner, exported_tenant)
        if _is_in_use(store) and tables.IMPORTING.get(store) != file:
            raise UsageError(
                "this store is not empty, and an import would overwrite it; name a new one with --store, "
                "or add only the export's decisions, interests and watches with --merge"
            )
        tables.IMPORTING.set(store, file)
        tables.TENANT.set(store, owner or exported_tenant)  # before there is anything to see

    store.atomically(reserve)
    _fill(store, spool)
    tables.IMPORTING.set(store, None)
    return spool.counts


@contextmanager
def opened_export(lines: Iterable[bytes]) -> Iterator[Store]:
    """An export of any format as a store of today's, without vectors, which lasts for the block."""
    with _scratch_store(Spool(lines)) as scratch:
        yield scratch


def check_tenant(ours: str | None, exported: str | None) -> None:
    if ours and exported and ours != exported:
        raise UsageError(f"this export belongs to another tenant than {ours}; to hand it over, pass --change-tenant")


@contextmanager
def _scratch_store(spool: Spool) -> Iterator[Store]:
    with tempfile.TemporaryDirectory(prefix="graftwork-") as folder, closing(open_store(folder)) as scratch:
        with scratch.accepting_retired_tables():
            _fill(scratch, spool)
        scratch.set_format(spool.format)
        migrate(scratch)
        yield scratch


def _is_in_use(store: Store) -> bool:
    if store.select(ANY, limit=1, fields=["name"]):
        return True
    return any(table.all(store, limit=1) for table in tables.exported() if table is not tables.TENANT.table)


def _fill(store: Store, spool: Spool) -> None:
    patches = spool.patches()
    while batch := list(islice(patches, PAGE)):
        store.apply(batch)
    for kind, rows in groupby(spool.states(), lambda row: row[0]):
        while page := list(islice(rows, PAGE)):
            store.put(kind, {key: value for _, key, value in page})
