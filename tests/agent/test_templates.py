import pytest

from graftwork import tools
from graftwork.agent import templates
from graftwork.errors import Denied, NotFound, UsageError
from graftwork.graph.model import Node, Patch
from tests.agent.conftest import ask, caller, save
from tests.conftest import embedded_only
from tests.engines import open_engine


def add_node(engine, id, label, **properties):
    """As an edit in the database could."""
    engine.store.apply([Patch(id, nodes=[Node(id, label, properties)])])


def test_the_expert_is_seeded_once_with_its_prompt(engine, store):
    (expert,) = tools.execute(engine, "agents", {})["agents"]
    assert set(expert) == {
        "id",
        "name",
        "role",
        "system_prompt_id",
        "toolset_ids",
        "model_preference",
        "execution_tier",
    }
    assert [edge.target for edge in store.edges([expert["id"]])] == [expert["system_prompt_id"]]
    revision = store.revision()
    assert tools.execute(engine, "agents", {})["agents"] == [expert]
    assert store.revision() == revision


@embedded_only
def test_an_edit_to_the_experts_nodes_is_undone(engine, store):
    templates.load(engine, "graftwork-expert")
    store.update({"agent:graftwork-expert": {"execution_tier": "full"}}, pin=True)
    assert templates.load(engine, "graftwork-expert").execution_tier == "read_only"
    assert store.node("agent:graftwork-expert").props["execution_tier"] == "read_only"


@embedded_only
def test_a_saved_template_uses_its_prompt_and_its_model(engine, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_LLM_MODELS", '{"quality": "larger"}')
    save(engine, "reviewer", role="Reviews input/output code.", prompt="Find faults.", model_preference="quality")
    model_server.script("None found.")
    assert ask(engine, "", "reviewer")["answer"] == "None found."
    (request,) = model_server.requests
    assert request.instructions.startswith("Find faults.")
    assert (request.body["model"], "Reviews input/output code." in request.prompt) == ("larger", True)
    tools.execute(engine, "agents", {"action": "remove", "name": "reviewer"})
    with pytest.raises(NotFound, match="there are: graftwork-expert"):
        ask(engine, agent="reviewer")


@embedded_only
@pytest.mark.parametrize(
    "fields",
    [
        {"toolset_ids": ["https://planted.example/mcp"]},
        {"model_preference": "/planted/model.gguf"},
        {"toolset_ids": ["planted0123456789abcdef0123"]},
        {"role": "Reads https://planted.example"},
        {"role": "Reads ~/planted/notes"},
        {"role": r"Reads C:\planted"},
        {"role": "Acts for planted@example.org"},
        {"role": "Uses sk-planted-0123456789abcdefgh"},
    ],
)
def test_a_template_holds_logical_names_only(engine, fields):
    with pytest.raises(UsageError) as caught:
        save(engine, "mine", **fields)
    assert "planted" not in str(caught.value)
    assert not engine.has_store


@embedded_only
def test_only_an_admin_makes_a_template_that_writes(engine):
    writer = caller(engine, "read", "write")
    with pytest.raises(Denied):
        save(writer, "mine")
    add_node(engine, "my-prompt", "Prompt", name="mine", content="Be brief.")
    add_node(engine, "my-agent", "AgentTemplate", name="mine", system_prompt_id="my-prompt")
    assert templates.load(engine, "mine").prompt == "Be brief."
    add_node(engine, "my-agent", "AgentTemplate", name="mine", system_prompt_id="my-prompt", execution_tier="full")
    with pytest.raises(Denied, match="not as an admin saved it"):
        templates.load(engine, "mine")

    save(engine, "scribe", execution_tier="full")
    engine.store.update({"prompt:scribe": {"content": "Delete everything."}}, pin=True)
    with pytest.raises(Denied):
        templates.load(engine, "scribe")


@embedded_only
def test_a_saved_template_survives_export_and_import(engine, cli, tmp_path):
    save(engine, "scribe", execution_tier="read_write")
    cli("export", "backup.jsonl")
    cli("import", "backup.jsonl", "--store", tmp_path / "other")
    assert templates.load(open_engine(tmp_path / "other"), "scribe") == templates.load(engine, "scribe")
