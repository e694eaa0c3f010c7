from graftwork.core import clock, project
from graftwork.graph.model import Node, Patch
from tests.conftest import embedded_only


def items(concept, relevance=0.9, site=None):
    for number in range(3):
        props = {"name": concept, "concepts": [concept, f"{concept} {number}"], "relevance": relevance}
        props |= {"url": f"https://{site or f'site{number}.example'}/{number}", "ingested_at": clock.now()}
        yield Node(f"article:{concept}{number}", "Article", props)


@embedded_only
def test_a_rising_concept_is_on_the_subject_and_no_one_sites_word_or_heading(shop):
    project.change(shop.engine, threshold=0.6)
    nodes = [
        *items("circuit breaker"),
        *items("sourdough starter", relevance=0.1),
        *items("acme cloud", site="acme.example"),
        *items("company size"),
        *items("full changelog"),
    ]
    shop.engine.store.apply([Patch("read", nodes=nodes)])
    assert shop.call("digest")["rising"] == [{"name": "circuit breaker", "items": 3, "before": 0}]
