"""The embedded store's word and vector searches, at a size where they take their short cuts."""

import numpy as np
import pytest

from graftwork.classifiers.vectors import pack, unit
from graftwork.graph.model import ANY, KNOWLEDGE, Node, Passage, Patch, where
from tests.conftest import embedded_only

pytestmark = embedded_only
COUNT = 3000


def fill(store, width):
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(30, width))[np.arange(COUNT) % 30] + random.normal(size=(COUNT, width)))
    store.apply(
        [
            Patch(
                f"n{n}",
                nodes=[Node(f"n{n}", "Article", {"name": "", "odd": n % 2, "last": int(n >= COUNT - 3)})],
                passages=[Passage(f"n{n}", 0, KNOWLEDGE, "", "word " + "pad " * (n // 10), vector=pack(vectors[n]))],
            )
            for n in range(COUNT)
        ]
    )
    return vectors.astype(np.float32)


def nodes(matches):
    return [int(match.passage.node[1:]) for match in matches]


@pytest.mark.parametrize("width", [384, 100])
def test_the_nearest_are_those_of_an_exact_scan(store, width):
    vectors = fill(store, width)
    for query in vectors[:5]:
        exact = np.argsort(-vectors @ query).tolist()
        assert set(nodes(store.search_vector(query, [KNOWLEDGE], ANY, 10))) == set(exact[:10])
        assert nodes(store.search_vector(query, [KNOWLEDGE], where(odd=1), 1)) == [n for n in exact if n % 2][:1]
        assert len(store.search_vector(query, [KNOWLEDGE], where(last=1), 10)) == 3


def test_a_warm_process_follows_deletions_and_a_change_of_model(store):
    query = fill(store, 64)[0]
    assert nodes(store.search_vector(query, [KNOWLEDGE], ANY, 1)) == [0]
    assert nodes(store.search_text(["words"], [KNOWLEDGE], where(last=1), 5)) == [COUNT - 3, COUNT - 2, COUNT - 1]
    store.apply([Patch(f"n{n}") for n in range(COUNT - 1)])
    assert nodes(store.search_vector(query, [KNOWLEDGE], ANY, 5)) == [COUNT - 1]
    assert nodes(store.search_text(["word"], [KNOWLEDGE], where(last=1), 5)) == [COUNT - 1]
    store.clear_vectors()
    assert nodes(store.search_vector(fill(store, 128)[7], [KNOWLEDGE], ANY, 1)) == [7]


def test_rare_words_and_titles_count_more(store):
    rows = {"n0": ("", "common filler"), "n1": ("", "rare filler"), "n2": ("rare", "filler"), "n3": ("", "common x")}
    rows |= {"n4": ("", "common words, and many more of them")}
    passages = [Passage(id, 0, KNOWLEDGE, *row) for id, row in rows.items()]
    store.apply([Patch("all", nodes=[Node(id, "Article", {"name": id}) for id in rows], passages=passages)])
    assert nodes(store.search_text(["common", "rare"], [KNOWLEDGE], ANY, 5)) == [2, 1, 3, 0, 4]
