import asyncio
import inspect
import subprocess
import sys

import pytest

import graftwork
from graftwork import Graftwork, GraftworkError, cli, methods, tools
from graftwork.server import reference
from tests.conftest import ROOT, embedded_only, write_files, write_lines
from tests.server.conftest import ARTICLES


def test_tools_are_methods_that_pass_the_executor(location):
    with Graftwork(location) as graph:
        assert graph.ingest([write_lines("articles.jsonl", ARTICLES)])["added"] == 2
        assert graph.graph_search("baking", top_k=1)["results"][0]["metadata"]["record_id"] == "bread"
        assert graph.find_nodes_by_name("Sourdough") == graph.call("findNodesByName", name="Sourdough")
        assert list(inspect.signature(graph.locate).parameters) == ["text", "limit"] and "locate" in dir(graph)
        with pytest.raises(GraftworkError, match="top_k"):
            graph.graph_search("baking", top_k=0)
        assert not hasattr(graph, "no_such_tool")


def test_type_checkers_know_every_tool():
    assert (ROOT / "graftwork" / "methods.pyi").read_text() == methods.stub(), "run: make generated"


def test_only_the_tools_are_public():
    public = {name for name in dir(Graftwork()) if not name.startswith("_")}
    assert public == {"call", "close", *tools.module_names()}
    assert not hasattr(Graftwork(), "store")


@pytest.mark.parametrize(("name", "meant"), [("modle", "model"), ("queue_retrys", "queue_retries")])
def test_an_unknown_setting_is_an_error(name, meant):
    with pytest.raises(GraftworkError, match=f"unknown setting {name}; did you mean {meant}"):
        Graftwork(**{name: "3"})
    Graftwork(**{meant: "3"})


def test_a_command_refuses_what_its_tool_refuses(capsys):
    assert cli.run(["ideas", "--limit", "5000"]) == 2
    assert "less than or equal to 1000" in capsys.readouterr().err


def test_the_everyday_commands_do_not_import_pydantic_or_its_bounds():
    commands = [["ideas"], ["show", "x"], ["status"], ["accept", "x"], ["ingest", "missing.md"]]
    loaded = "bool({'pydantic', 'annotated_types'} & sys.modules.keys())"
    code = f"import sys; from graftwork import cli; [*map(cli.run, {commands})]; sys.exit({loaded})"
    subprocess.run([sys.executable, "-c", code], check=True)


@embedded_only
def test_a_skill_becomes_a_workflow(location):
    engine = Graftwork(location)
    skill = write_files(
        "triage", {"SKILL.md": "### Step 1: Look\n[skill: inbox]\n\n### Step 2: Plan\n[skill: evolve]\n"}
    )
    assert {"workflow_id", "team_config_id"} <= graftwork.SkillCompiler.compile_skill(skill, engine).keys()
    plan = graftwork.get_workflow_plan("triage", engine)
    assert isinstance(plan, graftwork.GraphPlan) and plan == graftwork.WorkflowStore(engine).load_workflow("triage")


def test_the_x_functions_are_coroutines_over_the_tools(monkeypatch):
    monkeypatch.setattr(tools, "execute", lambda engine, name, arguments: (name, tools.load(name).check(arguments)))
    name, arguments = asyncio.run(graftwork.x_search("raft", ["ada"], to_date="2026-01-02", auto_ingest=True))
    wanted = {"query": "raft", "allowed_x_handles": ["ada"], "to_date": "2026-01-02", "auto_ingest": True}
    assert name == "x_search" and {key: str(arguments[key]) for key in wanted} == {k: str(v) for k, v in wanted.items()}
    assert asyncio.run(graftwork.browse_x_post("a post")) == ("browse_x_post", {"url": "a post", "auto_ingest": False})


def test_opening_a_store_loads_no_tool():
    code = "import sys, graftwork; graftwork.Graftwork(); print([name for name in sys.modules if '.tools.' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_reference_page_is_current():
    current = (ROOT / "docs" / "tools.md").read_text("utf-8") == reference.page()
    assert current, "run: make generated"
