"""Only what is declared can be stored, and each table is exported and scrubbed as it declares."""

import pytest

from graftwork.graph import tables
from graftwork.graph.model import Node, Patch
from graftwork.graph.scrubs import Scrub
from graftwork.graph.transfer import export_rows
from tests.conftest import embedded_only

TEXT = "Salary review notes for the whole platform team, with figures for each person"
NOTE = Patch("note:1", nodes=[Node("note:1", "Note", {"name": "note", "text": TEXT})])


@pytest.mark.parametrize("address", [("unheard_of", "key"), ("cache", "unheard_of")])
def test_no_undeclared_row_can_be_written(store, address):
    kind, key = address
    with pytest.raises(LookupError, match="no table is declared"):
        store.put(kind, {key: 1})
    with pytest.raises(LookupError, match="no table is declared"):
        store.apply([Patch("owner", state={address: 1})])
    assert store.owner_ids() == []


def test_no_two_tables_claim_the_same_rows():
    addresses = [table.at(table.prefix) for table in tables.declared()]
    assert len(set(addresses)) == len(addresses)


@embedded_only
def test_an_export_holds_the_exported_tables_and_no_others(store):
    for table in tables.declared():
        table.put(store, {table.prefix + "key": 1})
    exported = {(row["state"], row["key"]) for row in export_rows(store) if row.get("key", "").endswith("key")}
    assert exported == {table.at(table.prefix + "key") for table in tables.declared() if table.exported}


@embedded_only
def test_forget_scrubs_each_table_as_it_declares(engine, store):
    store.apply([NOTE])
    by_key = [table for table in tables.declared() if table.private is Scrub.BY_KEY]
    by_words = [table for table in tables.declared() if table.private is Scrub.IF_REPEATS]
    for table in by_key:
        table.put(store, {table.prefix + "note:1": {}, table.prefix + "other": {}})
    for table in by_words:
        table.put(store, {table.prefix + "quoting": {"said": [f"As in: {TEXT}."]}, table.prefix + "other": {}})
    engine.forget("note:1")
    for table in by_key + by_words:
        assert list(table.all(store)) == [table.prefix + "other"]


def test_what_is_worked_out_during_a_forget_is_not_kept(engine, store):
    store.apply([NOTE])
    kept = []
    assert store.unless_erased(lambda: "learnt before", kept.append) == "learnt before"
    assert store.unless_erased(lambda: engine.forget("note:1") and "learnt during", kept.append) == "learnt during"
    assert kept == ["learnt before"]
