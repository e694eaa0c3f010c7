"""`import --merge`: a teammate's decisions, interests and watches join a store that is in use."""

import orjson
import pytest

from graftwork.core import project
from graftwork.errors import UsageError
from graftwork.evolution import team
from graftwork.graph.model import where
from graftwork.graph.transfer import export_rows, opened_export
from graftwork.pipeline.candidates import decisions, records
from tests.conftest import embedded_only, write_files
from tests.engines import open_engine
from tests.evolution.shop import FILES, NOTES, Shop

PAPER = {"papers/fusion.md": "# {}\n\n{}\n".format(*NOTES["fusion"])}


@pytest.fixture
def mate(tmp_path):
    """A teammate with a store of their own, whose clone has another name."""
    with open_engine(tmp_path / "their-store") as engine:
        root = write_files(tmp_path / "their-clone", FILES)
        engine.init(str(root))
        project.change(engine, threshold=0.0)
        yield Shop(engine, root)


def merge(into, source):
    with opened_export(map(orjson.dumps, export_rows(source.engine.store))) as theirs:
        return team.merge(into.engine, theirs)


def entry(second, decision):
    return {"decision": decision, "reason": "", "at": f"2026-01-01T00:00:{second:02}Z"}


@pytest.mark.parametrize(
    ("ours", "theirs", "standing"),
    [
        ([(1, "accept")], [(2, "dismiss")], ["accept", "dismiss"]),
        ([(1, "accept"), (3, "undo")], [(2, "dismiss")], ["dismiss"]),
        ([(1, "accept"), (2, "dismiss"), (3, "undo")], [(1, "accept"), (2, "dismiss"), (4, "undo")], ["accept"]),
        (
            [(1, "accept"), (1, "undo"), (1, "accept")],
            [(1, "accept"), (1, "undo"), (2, "dismiss")],
            ["accept", "dismiss"],
        ),
        ([(1, "dismiss")], [(1, "accept")], ["accept", "dismiss"]),
    ],
)
def test_records_join_in_the_order_of_time_and_an_undo_takes_back_its_own_decision(ours, theirs, standing):
    own = [entry(*step) for step in ours]
    other = [entry(*step) for step in theirs]
    joined = records.merged(own, other)
    assert joined == records.merged(other, own) == sorted(joined, key=lambda one: one["at"])
    assert [one["decision"] for one in records.still_standing(joined)] == standing
    assert records.merged(joined, own) is records.merged(joined, other) is None


def test_decisions_show_with_their_items_and_a_second_merge_changes_nothing(shop, mate, cli):
    shop.evolve("lru")
    mate.evolve("lru", "jitter", "admission")
    mate.review("lru", "dismiss", reason="we have it")
    mate.review("jitter", "accept")
    backup = b"\n".join(map(orjson.dumps, export_rows(mate.engine.store))).decode()
    merged = cli.json("import", "-", "--merge", stdin=backup)
    assert (merged["decisions"], merged["items"]) == (2, 1)
    assert (shop.listed(status="accepted"), shop.listed(status="dismissed")) == (["jitter"], ["lru"])
    assert shop.engine.store.node("article:admission") is None
    shop.evolve()
    assert shop.show("jitter")["plan"]["targets"][0]["path"] == "shop/retry.py"
    before = list(export_rows(shop.engine.store))
    assert merge(shop, mate)["decisions"] == 0
    assert list(export_rows(shop.engine.store)) == before
    mate.review("jitter", "undo")
    merge(shop, mate)
    assert shop.listed(status="accepted") == []


@embedded_only
def test_a_paper_in_the_repository_is_the_same_item_in_both_clones(shop, mate):
    for one in shop, mate:
        one.call("ingest", targets=[str(write_files(one.root, PAPER) / "papers")])
    [theirs] = mate.engine.store.select(where("Article"))
    mate.call("review", id=theirs.id, decision="dismiss")
    assert merge(shop, mate)["items"] == 0
    [ours] = shop.engine.store.select(where("Article"))
    assert decisions.reviewed_items(shop.engine.store) == {ours.id} != {theirs.id}


@embedded_only
def test_what_we_have_forgotten_does_not_come_back(shop, mate):
    shop.read("jitter")
    shop.call("forget", target="article:jitter")
    mate.read("jitter")
    mate.review("jitter", "accept")
    merge(shop, mate)
    assert shop.engine.store.select(where("Article", "EvolutionCandidate")) == []


@embedded_only
def test_interests_and_watches_are_offered_once(shop, mate, tmp_path):
    shop.call("interests", action="add", texts=["Cache eviction"])
    mate.call("interests", action="add", texts=["cache eviction", "rank fusion"], pillar="search")
    for target in write_files(mate.root, PAPER) / "papers", write_files(tmp_path / "private", PAPER):
        mate.call("watch", action="add", target=str(target), every="1d")
    mate.call("watch", action="add", target="https://blog.example/feed", cron="0 7 * * *")
    mate.call("watch", action="add", target=(tmp_path / "repository.git").as_uri(), every="1d")
    merged = merge(shop, mate)
    assert merged["watches"] == [str(shop.root / "papers"), "https://blog.example/feed"]
    assert ["outside the project" in note for note in merged["notes"]] == [True, True]
    settings = project.load(shop.engine)
    assert (settings.interests, settings.pillars) == (["Cache eviction", "rank fusion"], {"search": ["rank fusion"]})
    shop.call("interests", action="remove", texts=["rank fusion"])
    shop.call("watch", action="remove", target="https://blog.example/feed")
    assert merge(shop, mate) == {"decisions": 0, "items": 0, "interests": [], "watches": [], "notes": []}


@embedded_only
def test_another_projects_export_is_refused(shop, tmp_path):
    with open_engine(tmp_path / "other-store") as engine:
        engine.init(str(write_files(tmp_path / "other", {"main.py": "print('other')\n"})), embed=False)
        with pytest.raises(UsageError, match="of the project other"):
            merge(shop, Shop(engine, None))
