import random

import pytest

from graftwork.graph.model import Node, Patch
from graftwork.pipeline.duplicates import relink
from tests.conftest import graph_of, write_lines
from tests.engines import open_engine
from tests.pipeline.sources.samples import articles, counts, prose, take

STORY = prose("story", 300)


def write(store, texts):
    store.apply(
        [Patch(id, nodes=[Node(id, "Article", {"name": id, "text": t})] if t else []) for id, t in texts.items()]
    )
    relink(store, list(texts))


def links(store):
    return {edge.source: edge.target for edge, _, _ in store.all_edges() if edge.type == "DUPLICATE_OF"}


def test_records_with_distinct_ids_stay_distinct_and_near_copies_are_linked(engine):
    texts = {"story": STORY, "copy": f"Reposted: {STORY.upper()} Subscribe now!", "other": prose("other", 300)}
    rows = [{"id": name, "title": name, "text": text} for name, text in texts.items()]
    assert counts(take(engine, write_lines("a.jsonl", rows))) == {"added": 3}
    first, second = sorted(articles(engine)[name].id for name in ("story", "copy"))
    assert links(engine.store) == {second: first}


def test_a_shared_opening_or_a_few_equal_words_make_no_copy(store):
    write(store, {"a": STORY, "b": STORY[:700] + prose(1, 200), "c": "Thank you!", "d": "Thank you!"})
    assert links(store) == {}


def test_many_copies_have_one_edge_each_and_outlive_their_original(store):
    write(store, {f"copy{n:03}": STORY for n in range(200)})
    assert links(store) == {f"copy{n:03}": "copy000" for n in range(1, 200)}
    write(store, {"copy000": None, "copy002": prose("new", 300)})
    assert links(store) == {f"copy{n:03}": "copy001" for n in range(3, 200)}


@pytest.mark.parametrize("seed", range(3))
def test_any_history_gives_the_graph_of_a_clean_build(store, tmp_path, seed):
    chance, final = random.Random(seed), {}

    def variant():
        words = prose(chance.randrange(3), 100).split()
        return " ".join(word if chance.random() > 0.03 else "changed" for word in words)

    for _ in range(30):
        batch = {f"a{chance.randrange(25)}": variant() if chance.random() > 0.2 else None for _ in range(3)}
        write(store, batch)
        final |= batch
    clean = open_engine(tmp_path / "clean")
    write(clean.store, final)
    assert links(store) and graph_of(store) == graph_of(clean.store)
    assert store.states("sketch_bucket") == clean.store.states("sketch_bucket")
    clean.close()
