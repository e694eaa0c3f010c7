"""One idea is one row, and a decision lands on the idea as its maker saw it."""

import pytest

from graftwork.errors import Conflict
from tests.conftest import embedded_only
from tests.evolution.shop import NOTES, idea_id, note


def ideas_in_inbox(shop):
    return {row["idea"] for row in shop.call("inbox")["items"]}


def test_two_posts_with_one_idea_are_one_row_before_and_after_they_are_merged(shop):
    shop.read("jitter", "jitter-page", "fusion")
    before = ideas_in_inbox(shop)
    assert len(before) == 2
    assert before == {idea["id"] for idea in shop.call("ideas")["ideas"]}
    shop.evolve()
    assert ideas_in_inbox(shop) == before


@embedded_only
def test_a_flood_of_copies_hides_nothing_below_it(shop):
    shop.read("bread", *(note(f"copy{number}", *NOTES["jitter"]) for number in range(60)))
    inbox = shop.call("inbox", limit=2)
    assert (inbox["items"][-1]["id"], len(inbox["items"]), inbox["truncated"]) == ("article:bread", 2, False)


@embedded_only
def test_a_duplicate_does_not_take_the_place_of_an_idea_decided_before_evolve(shop):
    shop.read("jitter", "jitter-page", "fusion")
    shop.review("jitter", "accept")
    assert ideas_in_inbox(shop) == {idea_id("fusion")}
    assert shop.listed() == ["fusion"]


@embedded_only
@pytest.mark.parametrize(
    ("on_lead", "on_duplicate", "status"),
    [("accept", "dismiss", "accepted"), ("implemented", "accept", "implemented"), ("dismiss", "accept", "accepted")],
)
def test_a_decision_on_a_duplicate_never_sets_its_idea_back(shop, on_lead, on_duplicate, status):
    shop.evolve("jitter")
    shop.evolve("jitter-post")
    shop.review("jitter", on_lead)
    shop.review("jitter-post", on_duplicate)
    assert shop.show("jitter")["status"] == status


@embedded_only
def test_a_decision_is_refused_if_another_was_made_since_but_not_for_a_new_plan(shop):
    shop.evolve("jitter")
    assert shop.review("jitter", "implemented", seen="pending") == "implemented"
    for seen in "undecided", "analyzed", "accepted":
        with pytest.raises(Conflict, match="implemented by now"):
            shop.review("jitter", "accept", seen=seen)
    assert shop.review("jitter", "undo", seen="implemented") == "analyzed"
