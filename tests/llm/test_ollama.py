"""Against a stand-in that answers as Ollama's `/api/chat` does."""

import json

import pytest

from graftwork import llm
from graftwork.access import spend
from graftwork.errors import GraftworkError
from tests.conftest import embedded_only
from tests.llm.test_llm import Score, ask
from tests.web_server import Reply, in_turn, web

__all__ = ["web"]
pytestmark = embedded_only


@pytest.fixture(autouse=True)
def ollama(isolated, web, monkeypatch):
    for name, value in {"PROVIDER": "openai", "BASE_URL": web.url("/v1"), "MODEL": "local"}.items():
        monkeypatch.setenv(f"GRAFTWORK_LLM_{name}", value)
    web.routes["/"] = "Ollama is running"


def says(content="", **calls):
    tool_calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls.items()]
    message = {"role": "assistant", "content": content} | ({"tool_calls": tool_calls} if calls else {})
    return {"model": "local", "message": message, "done": True, "done_reason": "stop", "prompt_eval_count": 9}


def asked(web):
    return [json.loads(request.body) for request in web.asked("/api/chat")]


def test_the_context_holds_the_request_and_the_output_is_limited(engine, web):
    web.routes["/api/chat"] = says(final_result={"value": 0.5})
    assert ask(engine) == llm.ask(engine, "Score it.", "word " * 20_000, Score, "judge") == Score(value=0.5)
    assert [each["options"] for each in asked(web)] == [
        {"num_ctx": 16_384, "num_predict": 4096},
        {"num_ctx": 65_536, "num_predict": 4096},
    ]
    assert not asked(web)[0]["truncate"] and len(web.asked("/")) == 1


def test_only_a_model_that_the_server_runs_itself_is_free(engine, web, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_BUDGET_DAILY_USD", "0")
    monkeypatch.setenv("GRAFTWORK_LLM_MODELS", '{"quality": "large:120b-cloud"}')
    web.routes["/api/chat"] = says(final_result={"value": 0.5})
    assert ask(engine).value == 0.5
    with pytest.raises(spend.BudgetSpent):
        ask(engine, preference="quality")


@pytest.mark.parametrize("first", [says("It is good."), Reply({"error": "local:latest does not support tools"}, 400)])
def test_a_model_that_calls_no_tool_is_held_to_the_schema(engine, web, first):
    web.routes["/api/chat"] = in_turn(first, says('{"value": 0.5}'))
    assert ask(engine) == Score(value=0.5) and "value" in asked(web)[1]["format"]["properties"]


def test_the_expert_calls_a_tool_and_reads_its_result(engine, web):
    engine.call("MemoryStoreTool", content="The store exists.")
    web.routes["/api/chat"] = in_turn(says(findNodesByName={"name": "lease"}), says("Nothing is known of leases."))
    result = engine.call("graph_orchestrate", action="execute_agent", agent_name="graftwork-expert", task="Leases?")
    call, reply = asked(web)[1]["messages"][-2:]
    assert call["tool_calls"][0]["function"] == {"name": "findNodesByName", "arguments": {"name": "lease"}}
    assert (reply["role"], reply["tool_name"]) == ("tool", "findNodesByName")
    assert result["answer"] == "Nothing is known of leases."


def test_a_request_that_the_model_cannot_hold_says_so(engine, web):
    web.routes["/api/chat"] = Reply({"error": "the input length exceeds the context length"}, 400)
    with pytest.raises(GraftworkError, match="too long for its context"):
        ask(engine)
