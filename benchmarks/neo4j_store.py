"""Neo4j as a fleet uses it: `python -m benchmarks.neo4j_store writers` or `large`.

It starts a server of its own, unless TEST_NEO4J_URL names one, which it then empties.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from statistics import median, quantiles

import numpy as np

from benchmarks.speed import inputs
from graftwork.classifiers.vectors import pack
from graftwork.graph import open_store
from graftwork.graph.model import ANY, ITEM_LABELS, KNOWLEDGE, Node, where
from graftwork.pipeline.scoring import verdicts
from graftwork.text.words import terms
from tests import services
from tests.conftest import graph_of
from tests.engines import open_engine
from tests.graph.distant import distant

WRITERS = 8
ROUND_TRIP = 0.005
SAMPLE = 2000
BATCHES = 160
PASSAGES = 100_000


@contextmanager
def neo4j():
    if url := os.environ.get("TEST_NEO4J_URL"):
        yield url
        return
    with tempfile.TemporaryDirectory() as folder, services.Neo4j(folder, quick_start=False) as server:
        yield server.url


def classified_posts():
    """Posts with their real vectors, concepts and authors, so that only the writing is left to time."""
    with open_engine(inputs.CACHE / f"classified-{SAMPLE}") as engine:
        engine.ingest([str(inputs.posts(SAMPLE))])
        store = engine.store
        patches = store.patches([node.id for node in store.select(where(*ITEM_LABELS), fields=["name"])])
        shared = {node.id: node.with_props({"aliases": None}) for node in store.select(where("Concept", "Person"))}
    for patch in patches:
        patch.shared = [shared[edge.target] for edge in patch.edges if edge.target in shared]
    return patches


def in_batches(patches, size):
    return [patches[start : start + size] for start in range(0, len(patches), size)]


def write_share(url, batches, ready, results):
    with open_engine(url) as engine:
        engine.store.revision()
        ready.wait()
        for batch in batches:
            verdicts.land(engine, batch, embed=False)
        results.put(engine.store._server.conflicts)


def timed_writers(url, batches, count):
    """Seconds from when all are connected until all have finished, and how many transactions started again."""
    context = multiprocessing.get_context("spawn")
    ready = context.Barrier(count + 1)
    results = context.Queue()
    shares = [(url, batches[number::count], ready, results) for number in range(count)]
    processes = [context.Process(target=write_share, args=share) for share in shares]
    for process in processes:
        process.start()
    ready.wait()
    started = time.perf_counter()
    conflicts = sum(results.get(timeout=600) for _ in processes)
    seconds = time.perf_counter() - started
    for process in processes:
        process.join()
    return seconds, conflicts


def writers(url, *sizes):
    """Eight processes beside one, through the transaction that an ingest uses, with 5 ms added to each round trip."""
    patches = classified_posts()
    for size in map(int, sizes or (1, 4, 16)):
        batches = in_batches(patches, size)[:BATCHES]
        rates = []
        graphs = []
        for count in 1, WRITERS:
            services.empty_neo4j(url)
            with open_engine(url) as engine:
                verdicts.land(engine, patches[-500:], embed=False)  # the store is in use
                with distant(url, ROUND_TRIP) as far:
                    seconds, conflicts = timed_writers(far, batches, count)
                graphs.append(graph_of(engine.store))
            rates.append(len(batches) * size / seconds)
        outcome = "the same graph" if graphs[0] == graphs[1] else "ANOTHER GRAPH"
        one, many = rates
        print(f"batches of {size}: {one:.0f} and {many:.0f} items a second, {many / one:.1f}x;", end=" ")
        print(f"{conflicts} of {len(batches)} started again; {outcome}", flush=True)


def copy_of(patch, number, chance):
    """Another item with the same words, whose vector is made up: the original's, with noise."""
    id = f"{patch.owner}:{number}"
    passages = []
    for passage in patch.passages:
        vector = np.frombuffer(passage.vector, "<f2").astype(np.float32)
        vector += chance.normal(0, 0.04, len(vector))
        passages.append(passage._replace(node=id, vector=pack(vector / np.linalg.norm(vector))))
    node = Node(id, patch.nodes[0].label, patch.nodes[0].props)
    edges = [edge._replace(source=id) for edge in patch.edges]
    return replace(patch, owner=id, nodes=[node], edges=edges, passages=passages, state={})


def milliseconds(search, questions):
    times = []
    for question in questions:
        started = time.perf_counter()
        search(question)
        times.append(1000 * (time.perf_counter() - started))
    return f"median {median(times[10:]):.0f} ms, p95 {quantiles(times[10:], n=20)[-1]:.0f} ms"


def large(url):
    """Writing 100,000 passages in batches of 256, and then searching them. No question is asked twice."""
    patches = classified_posts()
    chance = np.random.default_rng(0)
    services.empty_neo4j(url)
    store = open_store(url)
    for tenth in range(10):
        rounds = range(tenth * PASSAGES // 10 // SAMPLE, (tenth + 1) * PASSAGES // 10 // SAMPLE)
        copies = [copy_of(patch, number, chance) for number in rounds for patch in patches]
        started = time.perf_counter()
        for batch in in_batches(copies, 256):
            store.apply(batch)
        print(f"tenth {tenth + 1}: {len(copies) / (time.perf_counter() - started):.0f} items a second", flush=True)
    store.close()
    searches(url)


def searches(url):
    """The searches of `large` alone, on a server that it has filled."""
    texts = list(inputs.texts(330, 25, 70))
    with open_engine(url) as engine:
        store = engine.store
        store.atomically(engine.claim_embedder)
        vectors = engine.embedder.embed(texts[:110])
        print("by vector:", milliseconds(lambda vector: store.search_vector(vector, [KNOWLEDGE], ANY, 50), vectors))
        print(
            "by words:", milliseconds(lambda text: store.search_text(terms(text), [KNOWLEDGE], ANY, 50), texts[110:220])
        )
        print("the tool graph_search:", milliseconds(engine.graph_search, texts[220:]))


if __name__ == "__main__":
    with neo4j() as server_url:
        {"writers": writers, "large": large, "searches": searches}[sys.argv[1]](server_url, *sys.argv[2:])
