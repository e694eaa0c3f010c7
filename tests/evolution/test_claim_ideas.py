"""An item's several ideas, at the default threshold."""

import json

import pytest

from graftwork.core import clock, project
from graftwork.evolution import cycle, fading
from graftwork.graph.transfer import export_rows
from tests.conftest import embedded_only, write_files
from tests.evolution.shop import FILES, RETRY, note

RIVAL = """# Fetchling 2.1.0

See also the releases page.

## Added

- Add `retry_jitter` option to randomise the backoff delay
  between retries of a failed request.
- Add support for the `Retry-After` header when retrying failed HTTP requests.
- Add `merge_rankings()` to combine keyword search and vector search results.
- New `stale_while_revalidate` option for the response cache.

## Documentation

- Fix a typo in the README.
"""
TUTORIAL = """# Getting started with HTTP retries

In this tutorial we will build a small client. First, make sure that you have installed Python.

## Step 1

Now let's retry a failed request with exponential backoff. Run the following command and you will see the delay.
"""


@pytest.fixture
def shop(shop):
    project.change(shop.engine, threshold=0.6)
    return shop


def rival(text=RIVAL, key="rival"):
    return note(key, text.partition("\n")[0].lstrip("# "), text)


def ideas(shop, **filters):
    return {idea["name"].split("`")[1]: idea for idea in shop.call("ideas", limit=20, **filters)["ideas"]}


def test_a_changelog_gives_an_idea_for_each_thing_that_the_project_lacks(shop):
    shop.evolve(rival(), rival(TUTORIAL, "tutorial"))
    found = ideas(shop)
    assert found.keys() == {"retry_jitter", "Retry-After", "stale_while_revalidate"}
    jitter = found["retry_jitter"]
    assert (jitter["kind"], jitter["item"], jitter["title"]) == ("capability", "article:rival", "Fetchling 2.1.0")
    (evidence,) = jitter["plan"]["evidence"]
    assert evidence["quote"].endswith("the backoff delay\n  between retries of a failed request.")
    assert (evidence["place"], evidence["line"]) == ("Added", 7)
    assert jitter["plan"]["targets"][0]["path"] == "shop/retry.py"
    assert found["stale_while_revalidate"]["plan"]["targets"][0]["path"] == "shop/memcache.py"
    (aside,) = ideas(shop, status="set_aside").values()
    assert "merge_rankings" in aside["name"] and "shop/search.py:4" in aside["set_aside_because"]


def test_a_decision_on_one_idea_leaves_the_others_open(shop):
    shop.evolve(rival())
    before = ideas(shop)
    shop.call("review", id=before["retry_jitter"]["id"], decision="dismiss")
    assert ideas(shop).keys() == before.keys() - {"retry_jitter"}
    shop.evolve(
        rival(
            RIVAL.replace("## Added\n", "## Added\n\n- Add a `circuit_breaker` that stops retries to a failing host.")
        )
    )
    assert ideas(shop, status="dismissed").keys() == {"retry_jitter"}
    assert ideas(shop)["Retry-After"]["id"] == before["Retry-After"]["id"]


@embedded_only
def test_an_items_id_stands_for_its_best_idea_and_then_for_the_decided_one(shop):
    shop.evolve(rival())
    best = max(ideas(shop).values(), key=lambda idea: idea["evolution_score"])
    shown = shop.show("rival")
    assert shown["id"] == best["id"]
    assert {other["status"] for other in shown["other_claims"]} >= {"analyzed", "set_aside"}
    for decision in "accept", "implemented", "undo":
        assert shop.call("review", id="article:rival", decision=decision)["id"] == best["id"]


@embedded_only
def test_an_accepted_item_with_no_claim_is_planned_whole(shop):
    shop.evolve(rival(TUTORIAL, "tutorial"))
    assert shop.listed() == []
    shop.review("tutorial", "accept")
    shop.evolve()
    assert shop.show("tutorial")["plan"]["targets"][0]["path"] == "shop/retry.py"


@embedded_only
def test_the_first_ideas_come_from_several_items_and_can_be_filtered(shop):
    shop.evolve(rival(), "fusion")
    assert set(shop.listed(limit=2)) == {"rival", "fusion"}
    assert shop.listed(source="notes.example/fusion") == shop.listed(source="article:fusion") == ["fusion"]
    assert shop.listed(kind="dependency") == []
    assert set(shop.listed(kind="capability")) == {"rival"}


@embedded_only
def test_the_projects_own_docs_are_never_ideas(shop):
    manual = RIVAL.replace("Fetchling", "shop")
    shop.edit({"docs/roadmap.md": manual})
    from_site = note("site", "Features", RIVAL.replace("`", ""), url="https://shop.readthedocs.example/features")
    shop.evolve(rival(manual, "copy"), from_site)
    assert shop.listed() == []
    assert "docs/roadmap.md" in shop.show("copy")["why"]


@embedded_only
@pytest.mark.parametrize(
    "template",
    [
        "Added `.{}()` to configure the retries of a failed request.",
        "Fetchling {} adds options to configure the backoff delay between the retries of a failed request.",
    ],
)
def test_claims_that_name_different_things_are_never_merged(shop, template):
    names = ["addRetryOption", "addRetryCommand"] if "`" in template else ["1.23", "1.24"]
    project.change(shop.engine, threshold=0.0)
    assert shop.evolve(*(note(name, "", template.format(name)) for name in names))["merged"] == []


@embedded_only
def test_one_entry_in_two_items_is_one_idea(shop):
    shop.evolve(rival(), rival(RIVAL.replace("# Fetchling 2.1.0", "# Changelog"), "again"))
    assert [idea["support"] for idea in shop.call("ideas")["ideas"]] == [1, 1, 1]


def test_forget_leaves_no_claim_behind(shop):
    shop.evolve(rival())
    shop.call("review", id=ideas(shop)["retry_jitter"]["id"], decision="accept")
    shop.call("ideas")
    shop.call("forget", target="article:rival")
    store = shop.engine.store
    kept = [store.states(kind) for kind in store.kinds()]
    assert "jitter" not in str([*export_rows(store), *kept])
    assert store.states("claim_vectors") == {}


@embedded_only
def test_evolve_catches_up_with_the_folder_first(shop):
    shop.evolve(rival())
    (shop.root / "shop/retry.py").unlink()
    write_files(shop.root, {"shop/backoff.py": RETRY + "\n\ndef retry_jitter(delay):\n    return delay\n"})
    shop.evolve()
    found = ideas(shop)
    assert "retry_jitter" not in found
    assert found["Retry-After"]["plan"]["targets"][0]["path"] == "shop/backoff.py"
    assert not found["Retry-After"]["plan"]["stale"]


@embedded_only
def test_what_was_set_aside_never_starves_what_waits(shop, monkeypatch):
    monkeypatch.setattr(cycle, "TRIES_PER_PLAN", 1)
    project.change(shop.engine, threshold=0.0)
    assert len(shop.evolve("bread", limit=1)["set_aside"]) == 1
    shop.edit({"shop/client.py": FILES["shop/client.py"] + "\n# edited\n"})
    bread = shop.show("bread")["id"]
    shop.engine.store.update({bread: {"evolution_score": 1.0}})
    assert shop.evolve("jitter", limit=1)["analyzed"] == [shop.show("jitter")["id"]]


@embedded_only
def test_unreviewed_ideas_fade_when_old_or_outranked_and_stay_findable(shop, monkeypatch):
    shop.evolve(rival(), "fusion")
    shop.engine.store.update({"article:fusion": {"ingested_at": clock.stamp(0)}})
    monkeypatch.setattr(fading, "MOST_PLANNED", 2)
    assert len(shop.evolve()["faded"]) == 2
    assert (shop.listed(), sorted(shop.listed(status="faded"))) == (["rival", "rival"], ["fusion", "rival"])
    assert shop.review("fusion", "accept") == "accepted"


@embedded_only
def test_cypher_agrees_with_the_lists_after_the_code_has_changed(shop):
    shop.read(note("jitter", "", "Add `full_jitter` to randomise the backoff delay between retries."))
    shop.edit({"shop/retry.py": RETRY + "\n\ndef full_jitter(delay):\n    return delay\n"})
    rows = shop.call("graph_query", cypher="MATCH (c:EvolutionCandidate) RETURN c.status AS status")["rows"]
    assert rows == [{"status": "set_aside"}]
    assert shop.listed() == []


@embedded_only
def test_the_judge_answers_for_each_claim_in_one_call(model_server, shop):
    answers = [{"number": number, "evolution_potential": 0.1, "reason": "It does not fit."} for number in (1, 2)]
    model_server.always({"evolution_potential": 0.9, "reason": "It fits.", "claims": answers})
    shop.read(rival())
    (idea,) = shop.call("ideas")["ideas"]
    assert (len(model_server.requests), "It fits." in idea["why"]) == (1, True)


@embedded_only
def test_an_advisory_is_found_for_a_project_of_one_line(engine, tmp_path):
    files = {
        "pyproject.toml": '[project]\nname = "tea"\ndependencies = ["kettle==2.4.0"]\n',
        "tea.py": "import kettle\n",
    }
    engine.call("init", path=str(write_files(tmp_path / "tea", files)))
    affected = {
        "package": {"ecosystem": "PyPI", "name": "kettle"},
        "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "2.5.0"}]}],
    }
    record = {
        "id": "TEST-2026-1",
        "modified": "2026-01-01T00:00:00Z",
        "summary": "It boils over",
        "affected": [affected],
    }
    engine.call("ingest", targets=[str(write_files(tmp_path, {"flaw.json": json.dumps(record)}) / "flaw.json")])
    assert [idea["kind"] for idea in engine.call("ideas")["ideas"]] == ["dependency"]


@embedded_only
def test_a_post_is_an_idea_only_if_it_is_on_the_subject(shop):
    def verdict(text):
        return shop.call("classify", text=text, source_type="x_post")

    on_subject = verdict("Add full jitter to your exponential backoff delay, or all clients retry at the same instant.")
    assert on_subject["action"] == "ingest_and_evolve"
    near = verdict(
        "Added support for `--dry-run` when a client downloads a page, so that nothing is written to the disk."
    )
    assert near["claims"] and near["evolution_potential"] == near["relevance"] < 0.6
    far = verdict("Added `vector_layers` support to our drawing product, which makes search for shapes faster.")
    assert far["claims"] == []
