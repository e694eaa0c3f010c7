import os
from importlib.metadata import metadata

import yaml

from graftwork import knowledge_packs
from graftwork.cli import idea_text, run
from tests.conftest import embedded_only
from tests.evolution.shop import NOTES, idea_id, note

pytestmark = embedded_only


def command(capsys, location, *arguments):
    assert run(["--store", location, *arguments]) == 0
    return capsys.readouterr()


def test_each_empty_view_says_what_to_do_next(shop, location, capsys, tmp_path):
    assert "graftwork init" in command(capsys, str(tmp_path / "none"), "ideas").err
    assert not (tmp_path / "none").exists()
    assert "graftwork ingest" in command(capsys, location, "ideas").err
    shop.evolve("bread")
    printed = command(capsys, location, "ideas")
    assert printed.out == "" and "Nothing today" in printed.err and "set_aside" in printed.err


def test_piped_output_is_rows_and_a_page_of_80_columns(shop, location, capsys):
    shop.evolve(note("jitter", "Full\tjitter \x1b[2J" + "退避" * 50, NOTES["jitter"][1]), "fusion")
    rows = [line.split("\t") for line in command(capsys, location, "ideas").out.splitlines()]
    assert {row[0]: row[4] for row in rows} == {
        idea_id("jitter"): "shop/retry.py:6",
        idea_id("fusion"): "shop/search.py:4",
    }
    page = command(capsys, location, "show", idea_id("jitter")).out
    assert "\x1b" not in page and "def retry_delay(attempt):" in page
    for line in [*page.splitlines(), *idea_text.cards(shop.call("ideas")["ideas"])]:
        assert len(line) + line.count("退") + line.count("避") <= 80
    assert command(capsys, location, "show", idea_id("fusion"), "--format", "markdown").out.startswith("# Reciprocal")
    assert "now dismissed" in command(capsys, location, "dismiss", idea_id("fusion")).out
    assert "now analyzed" in command(capsys, location, "undo", idea_id("fusion")).out


def test_ideas_and_show_load_nothing_heavy(shop, cli):
    shop.evolve("jitter")
    for arguments in ["ideas"], ["show", idea_id("jitter")]:
        imported = cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
        assert not {"numpy", "pydantic", "onnxruntime", "rich"} & {*imported}


def test_the_demo_finds_ideas_and_touches_nothing_of_the_users(cli, tmp_path, model_server):
    kept = tmp_path / "kept"
    ideas = cli.json("demo", "--keep", str(kept))["ideas"]
    assert not os.path.exists(cli.location) and model_server.requests == []
    assert len(ideas) == 5
    for idea in ideas:
        assert idea["quote"] in metadata("httpcore2")["Description"]
        assert idea["quote"] not in metadata("httpcore")["Description"]
        assert (kept / "demo/httpcore" / idea["plan"]["targets"][0]["path"]).is_file()
    places = {idea["name"]: idea["plan"]["targets"][0]["name"] for idea in ideas}
    assert [place for name, place in places.items() if "sniffio" in name] == ["current_async_library"]


def test_the_bundled_data_links_to_nothing_and_the_posts_are_marked(location):
    packs = list(knowledge_packs.FOLDER.glob("*.yaml"))
    (posts,) = knowledge_packs.FOLDER.glob("*.jsonl")
    assert len(packs) == 3 and all(yaml.safe_load(pack.read_text())["nodes"] for pack in packs)
    assert not any("://" in path.read_text() for path in (*packs, posts))
    assert all("Invented" in line and '"username": "invented_' in line for line in posts.read_text().splitlines())
