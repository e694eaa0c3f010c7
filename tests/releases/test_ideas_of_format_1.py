"""Format 1 had one idea for each item. Its ids, decisions and trailers keep their meaning now that there are more."""

import pytest

from graftwork.core import project
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch
from graftwork.pipeline.candidates.shapes import Address
from tests.evolution.shop import shop  # noqa: F401
from tests.evolution.test_claim_ideas import rival
from tests.evolution.test_review import git

ITEM = "article:rival"
OLD_ID = Address(ITEM).idea_id
NEW_IN_FORMAT_2 = (
    "relevance",
    "novelty",
    "already_there",
    "claims",
    "relevance_reasoning",
    "ruled_out",
    "dependency_news",
)


@pytest.fixture
def upgraded(shop):  # noqa: F811
    """A changelog with three ideas, stored as the release stored it: with one candidate, and an old verdict."""

    def make(decision=None):
        store = shop.engine.store
        project.change(shop.engine, threshold=0.6)
        shop.read(rival())
        store.apply([Patch(edge.source) for edge in store.edges([ITEM], "in", ["EVOLUTION_CANDIDATE_OF"])])
        store.update({ITEM: dict.fromkeys(NEW_IN_FORMAT_2) | {"profile_version": "0123456789ab"}})
        tables.REFRESHED.set(store, None)
        tables.SCORING_BASIS.set(store, None)
        props = {"name": "Fetchling 2.1.0", "item": ITEM, "status": "pending", "evolution_score": 0.8}
        node = Node(OLD_ID, "EvolutionCandidate", props | {"evolution_reasoning": "", "matching_concepts": []})
        store.apply([Patch(OLD_ID, nodes=[node], edges=[Edge(OLD_ID, "EVOLUTION_CANDIDATE_OF", ITEM)])])
        if decision:
            tables.DECISIONS.put(
                store, {ITEM: [{"decision": decision, "reason": "then", "at": "2026-01-01T00:00:00Z"}]}
            )
            tables.DECISION_COUNT.increment(store)
            store.update({OLD_ID: {"status": {"accept": "accepted", "dismiss": "dismissed"}[decision]}}, pin=True)
        return shop

    return make


def test_a_dismissed_item_stays_dismissed_whole_until_that_is_undone(upgraded):
    opened = upgraded("dismiss")
    opened.evolve()
    assert opened.listed() == []
    assert opened.call("show", id=OLD_ID)["decisions"][0]["reason"] == "then"
    opened.call("review", id=OLD_ID, decision="undo")
    assert opened.listed() == ["rival"] * 3


def test_an_accepted_item_keeps_its_id_and_gets_a_plan(upgraded):
    opened = upgraded("accept")
    opened.evolve()
    (idea,) = opened.call("ideas", status="accepted")["ideas"]
    assert (idea["id"], bool(idea["plan"]["targets"])) == (OLD_ID, True)


def test_an_open_ideas_id_names_the_items_best_idea_in_a_command_or_a_trailer(upgraded):
    opened = upgraded()
    opened.evolve()
    assert opened.listed() == ["rival"] * 3
    best = opened.show("rival")["id"]
    assert opened.call("show", id=OLD_ID[5:13])["id"] == best != OLD_ID
    git(opened, "init", "-b", "main")
    git(opened, "commit", "--allow-empty", "-m", f"Add it\n\nGraftwork: {OLD_ID}")
    opened.evolve()
    assert [idea["id"] for idea in opened.call("ideas", status="implemented")["ideas"]] == [best]
