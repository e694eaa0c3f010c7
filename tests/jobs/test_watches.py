import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from graftwork.core import clock
from graftwork.errors import UsageError
from graftwork.jobs import health as watch_health
from graftwork.jobs import watches
from tests.conftest import embedded_only, write_lines
from tests.engines import open_engine
from tests.jobs.test_queue import drain

DAY = 86_400
NOTE = {"text": "Group commit cut fsync calls from 4,000 to 90 a second in our write-ahead log."}


def test_missed_times_run_once_and_two_schedulers_never_fire_one_watch_twice(engine, location):
    engine.call("watch", action="add", target=write_lines("notes.jsonl", [NOTE]), every="1h")
    for later in time.time() + DAY, time.time() + 2 * DAY:
        with ThreadPoolExecutor(4) as pool:
            fired = pool.map(
                lambda scheduler, now=later: watches.fire(scheduler, now), [engine, open_engine(location)] * 2
            )
        assert sorted(map(len, fired)) == [0, 0, 0, 1]
        assert watches.listing(engine.store)[0]["next_at"] == clock.stamp(later + 3600)
        drain(engine)


@embedded_only
def test_a_watch_shows_its_health(cli, engine, monkeypatch):
    def health():
        return engine.call("watch")["watches"][0]["health"]

    cli("watch", "add", write_lines("notes.jsonl", [NOTE]), "--cron", "0 7 * * *")
    assert health() == "waiting"
    [watch] = cli.json("watch", "run")["watches"]
    assert (watch["health"], watch["next_at"][10:]) == ("ok", "T07:00:00Z")
    assert watch["last_new_item"] and watch["last_success"]
    assert cli("watch", "run").stdout == "No watch is due.\n"
    monkeypatch.setattr(watch_health, "STALE_SECONDS", -5)
    assert health() == "stale"
    Path("notes.jsonl").unlink()
    cli("watch", "run", "--all", status=1)
    assert health() == "failing"
    assert "cannot see this path" in cli("watch", "list").stdout
    cli("watch", "remove", watch["id"])
    assert engine.call("watch")["watches"] == []


@embedded_only
def test_a_source_whose_newest_item_is_old_is_stale_from_the_start(engine):
    engine.call("watch", action="add", target=write_lines("old.jsonl", [NOTE | {"date": "2020-01-01"}]), every="1d")
    assert engine.call("watch", action="run")["watches"][0]["health"] == "stale"


@embedded_only
@pytest.mark.parametrize(
    "schedule", [{}, {"every": "soon"}, {"cron": "61 * * * *"}, {"every": "1h", "cron": "* * * * *"}]
)
def test_a_bad_schedule_is_refused(engine, schedule):
    with pytest.raises(UsageError):
        engine.call("watch", action="add", target=write_lines("notes.jsonl", [NOTE]), **schedule)


@embedded_only
def test_a_watch_picks_up_changes_to_a_file_that_was_first_ingested_by_hand(engine):
    file = write_lines("notes.jsonl", [NOTE | {"id": "a"}])
    engine.call("ingest", targets=[file])
    engine.call("watch", action="add", target=file, every="1d")
    write_lines(file, [{"id": "a", "text": "ok"}])
    assert engine.call("watch", action="run")["jobs"][0]["report"]["updated"] == 1
    assert engine.call("graph_search", query="ok")["results"][0]["content"] == "ok"
