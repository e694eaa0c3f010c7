"""Writers on Neo4j: who waits for whom, and that any interleaving ends in the same graph."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from graftwork.core.items import Item
from graftwork.graph import open_store, tables
from graftwork.graph.model import Edge, Node, Patch, where
from graftwork.graph.neo4j import server
from graftwork.graph.transfer import export_rows
from graftwork.pipeline.landing import land
from tests.conftest import graph_of
from tests.engines import open_engine
from tests.graph.distant import distant

pytestmark = pytest.mark.parametrize("location", ["neo4j"], indirect=True)
WRITERS = 8
PATIENCE = 60


def about(id, *concepts, alias="", links=()):
    shared = [Node(f"concept:{name}", "Concept", {"name": name}) for name in concepts]
    edges = [Edge(id, "ABOUT", concept.id, {"alias": alias} if alias else None) for concept in shared]
    edges += [Edge(id, "LINKS_TO", other) for other in links]
    return Patch(id, "print", nodes=[Node(id, "Article", {"name": id})], shared=shared, edges=edges)


def history(writer):
    """Items come, change and go. They share a few concepts, and link to other writers' items."""
    chance = random.Random(writer)
    for _ in range(12):
        id = f"item:{writer}:{chance.randrange(3)}"
        other = f"item:{chance.randrange(WRITERS)}:{chance.randrange(3)}"
        concepts = {"popular", f"rare {chance.randrange(12)}"}
        item = about(id, *sorted(concepts), alias=chance.choice("aab"), links=[other])
        third_party = Patch(f"link:{writer}", edges=[Edge(other, "RELATES_TO", f"item:0:{chance.randrange(3)}")])
        yield [Patch(id) if chance.random() < 0.25 else item, third_party]


@contextmanager
def held_open(store, work, keys):
    """Another thread has done `work` in a transaction, and commits when the block ends."""
    done, release = threading.Event(), threading.Event()

    def hold():
        work()
        done.set()
        release.wait(PATIENCE)

    with ThreadPoolExecutor(1) as pool:
        holder = pool.submit(store.atomically, hold, keys)
        assert done.wait(PATIENCE)
        try:
            yield
            assert not holder.done(), "the block had to wait for the other writer"
        finally:
            release.set()
        holder.result()


def test_eight_writers_end_in_the_graph_of_one(store, location):
    with distant(location, 0.005) as url, closing(open_store(url)) as far, ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(lambda writer: [far.apply(batch) for batch in history(writer)], range(WRITERS)))
    alone = open_store("alone")
    for writer in range(WRITERS):
        for batch in history(writer):
            alone.apply(batch)
    assert list(export_rows(store)) == list(export_rows(alone))


def test_a_writer_does_not_wait_for_one_that_shares_only_a_concept(store, monkeypatch):
    gates = iter(range(100))
    monkeypatch.setattr(random, "choice", lambda choices: choices[next(gates)])
    store.apply([about("first", "popular", alias="a")])
    with held_open(store, lambda: store.apply([about("second", "popular", alias="a")]), keys=[]):
        store.apply([about("third", "popular", alias="a")])
    assert store.degrees(["concept:popular"], "in") == {"concept:popular": 3}


def test_reads_and_leases_do_not_wait_for_an_exclusive_writer(store):
    store.apply([about("first")])
    with held_open(store, lambda: store.apply([about("second")]), keys=None):
        with store.snapshot():
            assert [node.id for node in store.select(where("Article"))] == ["first"]
        assert tables.TURNS.change(store, "turn:host", lambda _: [1, 2]) == [1, 2]


@pytest.mark.parametrize(("first", "second"), [(None, []), ([], None), (["a", "b"], ["b", "c"])])
def test_a_writer_waits_for_an_exclusive_one_and_for_its_own_keys(store, first, second):
    with ThreadPoolExecutor(1) as pool:
        with held_open(store, lambda: tables.CURSORS.put(store, {"seen": True}), first):
            later = pool.submit(store.atomically, lambda: tables.CURSORS.get(store, "seen"), second)
            with pytest.raises(TimeoutError):
                later.result(0.3)
        assert later.result() is True


def test_an_inner_call_without_keys_makes_the_whole_transaction_exclusive(store):
    def add_one():
        tables.CURSORS.put(store, {"count": (tables.CURSORS.get(store, "count") or 0) + 1})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: store.atomically(lambda: store.atomically(add_one), [key]), "abcdefgh"))
    assert tables.CURSORS.get(store, "count") == 8


def test_a_writer_that_hangs_loses_its_locks_and_tries_again(store, monkeypatch):
    monkeypatch.setattr(server, "USUAL_WRITE_SECONDS", 0.5)
    with held_open(store, lambda: store.increment("cursor", "count"), keys=None):
        monkeypatch.setattr(server, "USUAL_WRITE_SECONDS", PATIENCE)
        assert store.increment("cursor", "count") == 1
    assert tables.CURSORS.get(store, "count") == 2


def test_batches_that_land_side_by_side_link_the_same_duplicates(engine):
    def batch(writer):
        story = " ".join(f"word{writer % 2}x{number}" for number in range(60))
        return [Item(f"article:{copy}:{writer}", "Article", "", f"{story} copy {writer}", "list") for copy in range(2)]

    with ThreadPoolExecutor(WRITERS) as pool:
        landed = list(pool.map(lambda writer: land(engine, batch(writer), embed=False), range(WRITERS)))
    assert {outcome.status for one in landed for outcome in one.outcomes} == {"added"}
    alone = open_engine("alone")
    for writer in range(WRITERS):
        land(alone, batch(writer), embed=False)
    assert graph_of(engine.store) == graph_of(alone.store)
