import pytest

from graftwork.core.actor import ActorContext
from graftwork.errors import Denied
from tests.conftest import embedded_only, write_lines
from tests.evolution.shop import note

EXPIRY = "Add a time to live to each entry of the response cache, so that stale responses are evicted first."


def new_ideas(shop, **options):
    return [idea["item"].removeprefix("article:") for idea in shop.call("digest", new=True, **options)["ideas"]]


def test_each_idea_is_shown_once_and_none_is_lost_to_the_limit(shop):
    shop.evolve("jitter", "fusion")
    assert len(shop.call("digest")["ideas"]) == 2
    long_ago = {"ingested_at": "2020-01-01T00:00:00Z"}
    shop.engine.store.update({"article:jitter": long_ago, "article:fusion": long_ago})
    assert sorted(new_ideas(shop, limit=1) + new_ideas(shop, limit=1)) == ["fusion", "jitter"]
    assert new_ideas(shop) == []
    shop.evolve(note("expiry", "Expire cached responses", EXPIRY))
    assert new_ideas(shop) == ["expiry"]
    assert [idea["item"] for idea in shop.call("digest")["ideas"]] == ["article:expiry"]


@embedded_only
def test_a_better_telling_of_a_shown_idea_is_not_new(shop):
    shop.read("jitter-post")
    assert new_ideas(shop) == ["jitter-post"]
    shop.read("jitter")
    assert len(shop.listed()) == 1 and new_ideas(shop) == []
    shop.evolve()
    assert new_ideas(shop) == []


@embedded_only
def test_a_failing_source_is_news_each_time_it_starts_to_fail(shop, tmp_path):
    def failing_after_a_run():
        shop.call("watch", action="run", even_early=True)
        return len(shop.call("digest", new=True)["failing"])

    notes = tmp_path / "notes.jsonl"
    shop.call("watch", action="add", target=write_lines(notes, [{"text": "Some words on bread."}]), every="1d")
    away = notes.rename(tmp_path / "away")
    assert (failing_after_a_run(), failing_after_a_run()) == (1, 0)
    away.rename(notes)
    assert failing_after_a_run() == 0
    notes.unlink()
    assert failing_after_a_run() == 1


@embedded_only
def test_a_reader_cannot_use_up_what_is_new(engine):
    reader = engine.acting_as(ActorContext("reader", frozenset({"read"})))
    assert reader.digest()["ideas"] == engine.digest(new=True)["ideas"] == [] and not engine.has_store
    with pytest.raises(Denied):
        reader.digest(new=True)
