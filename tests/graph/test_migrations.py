"""Older stores and exports are brought to today's format, all at once or not at all."""

import sys
from contextlib import closing
from types import SimpleNamespace

import orjson
import pytest

from graftwork.graph import migrations, open_store, tables
from graftwork.graph.model import FORMAT
from graftwork.graph.transfer import import_lines


@pytest.fixture
def step(monkeypatch):
    """The only step: it moves the rows of a retired table."""

    def run(store):
        tables.CURSORS.put(store, store.states("bookmark"))
        if module.fails:
            raise KeyboardInterrupt

    module = SimpleNamespace(run=run, fails=False)
    monkeypatch.setitem(sys.modules, f"{migrations.__name__}.sample", module)
    monkeypatch.setattr(migrations, "STEPS", {number: [] for number in migrations.STEPS} | {2: ["sample"]})
    return module


def test_a_store_is_migrated_in_one_transaction(store, location, step):
    with store.accepting_retired_tables():
        store.put("bookmark", {"feed": 7})
    store.set_format(1)
    step.fails = True
    with pytest.raises(KeyboardInterrupt):
        open_store(location)
    assert (store.format(), store.get("bookmark", "feed"), tables.CURSORS.all(store)) == (1, 7, {})
    step.fails = False
    with closing(open_store(location)) as opened:
        assert (opened.format(), opened.states("bookmark"), tables.CURSORS.all(opened)) == (FORMAT, {}, {"feed": 7})


def test_an_old_export_takes_the_same_steps(store, step):
    import_lines(store, map(orjson.dumps, [{"format": 1}, {"state": "bookmark", "key": "feed", "value": 7}]))
    assert (store.states("bookmark"), tables.CURSORS.all(store)) == ({}, {"feed": 7})
