import asyncio
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from pydantic import BaseModel
from xai_sdk.proto import chat_pb2, chat_pb2_grpc

from graftwork import llm
from graftwork.access import spend
from graftwork.errors import GraftworkError, TransientError, UsageError
from tests.conftest import embedded_only
from tests.model_server import COST, Fail

pytestmark = embedded_only


class Score(BaseModel):
    value: float


def ask(engine, **options):
    return llm.ask(engine, "Score it.", "A text.", Score, "judge", **options)


def test_a_key_in_the_environment_is_not_consent(engine, monkeypatch):
    monkeypatch.setenv("XAI_API_KEY", "key")
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    assert not llm.configured(engine)
    with pytest.raises(UsageError, match="provider"):
        ask(engine)


def test_an_invalid_answer_is_asked_again_and_both_are_charged(engine, model_server):
    model_server.script({"value": "high"}, {"value": 0.5})
    assert ask(engine) == Score(value=0.5)
    assert (model_server.requests[0].instructions, model_server.requests[0].prompt) == ("Score it.", "A text.")
    assert spend.by_purpose(engine) == {"judge": 2 * COST}


def test_a_server_that_passes_over_tools_is_held_to_a_schema(engine, model_server):
    model_server.always(lambda request: {"value": 0.5} if "response_format" in request.body else "It says: text.")
    assert ask(engine) == ask(engine) == Score(value=0.5)
    assert ["response_format" in request.body for request in model_server.requests] == [False, True, True]


def test_a_model_that_is_held_to_a_schema_is_shown_it_and_cannot_run_on(engine, model_server):
    class Remark(BaseModel):
        words: str

    model_server.script("What would you like to know?", {"words": "long " * 200})
    assert len(llm.ask(engine, "Remark on it.", "A text.", Remark, "judge").words) == 1000
    asked = model_server.requests[-1]
    assert asked.body["response_format"]["json_schema"]["schema"]["properties"]["words"]["maxLength"] == 500
    assert '"words"' in asked.instructions


def test_a_server_that_takes_no_schema_is_asked_again_with_the_tool(engine, model_server):
    model_server.script({"value": "high"}, Fail(400), {"value": 0.5})
    assert ask(engine) == Score(value=0.5) and model_server.requests[-1].tools


def test_answers_that_stay_invalid_are_an_error(engine, model_server):
    model_server.always({"value": "high"})
    with pytest.raises(GraftworkError, match="no valid answer"):
        ask(engine)


def test_a_preference_resolves_through_the_config_and_an_unknown_price_is_dear(engine, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_LLM_MODELS", '{"quality": "unlisted"}')
    model_server.always({"value": 1})
    ask(engine, preference="quality")
    assert spend.today(engine) == 0.0075
    ask(engine)
    assert [request.body["model"] for request in model_server.requests] == ["unlisted", "scripted"]
    with pytest.raises(UsageError, match=r"llm\.models"):
        ask(engine, preference="cheap")


def test_a_spent_budget_sends_nothing(engine, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_BUDGET_DAILY_USD", "0.01")
    with pytest.raises(spend.BudgetSpent):
        ask(engine)
    assert not model_server.requests


def test_the_output_is_limited_by_the_name_that_the_server_obeys(engine, model_server):
    refusal = Fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    model_server.script({"value": 1}, refusal, {"value": 1}, {"value": 1})
    for _ in range(3):
        ask(engine)
    limits = [(each.body.get("max_tokens"), each.body.get("max_completion_tokens")) for each in model_server.requests]
    assert limits == [(4096, None), (4096, None), (None, 4096), (None, 4096)]
    assert spend.today(engine) == 3 * COST


def test_text_with_a_token_for_each_byte_cannot_pass_the_budget(engine, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_BUDGET_DAILY_USD", "0.1")
    with pytest.raises(spend.BudgetSpent):
        llm.ask(engine, "Score it.", "7 " * 50_000, Score, "judge")
    assert not model_server.requests


def test_a_request_whose_connection_breaks_stays_charged(engine, model_server, monkeypatch):
    def hang_up(_):
        raise ConnectionResetError

    monkeypatch.setattr(model_server, "handle_error", lambda *_: None)
    model_server.script(hang_up)
    with pytest.raises(TransientError):
        ask(engine)
    assert spend.today(engine) > 0.04


def test_only_the_configured_key_is_sent_and_no_error_repeats_it(engine, model_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
    model_server.script({"value": 1}, Fail(401, "the key planted-key is wrong"))
    ask(engine)
    monkeypatch.setenv("GRAFTWORK_LLM_API_KEY", "env:KEY")
    monkeypatch.setenv("KEY", "planted-key")
    with pytest.raises(GraftworkError, match="401; check its api_key") as caught:
        ask(engine)
    assert "planted" not in str(caught.value)
    assert [r.headers["authorization"] for r in model_server.requests] == ["Bearer none", "Bearer planted-key"]
    assert spend.today(engine) == COST


def test_an_overloaded_model_is_tried_again(engine, model_server, monkeypatch):
    model_server.script(Fail(503), Fail(429), {"value": 1})
    with pytest.raises(TransientError):
        ask(engine)
    monkeypatch.setenv("GRAFTWORK_LLM_RETRIES", "1")
    assert ask(engine).value == 1


def test_it_works_inside_an_event_loop(engine, model_server):
    async def notebook():
        return ask(engine)

    model_server.script({"value": 1})
    assert asyncio.run(notebook()).value == 1


class Grok(chat_pb2_grpc.ChatServicer):
    def GetCompletion(self, request, context):
        self.seen = request.model, dict(context.invocation_metadata())["authorization"]
        if self.seen[1] != "Bearer key":
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "Incorrect API key provided: wr***ng.")
        message = {"role": "ROLE_ASSISTANT", "content": '{"value": 0.5}'}
        if request.tools:
            call = {"name": request.tools[0].function.name, "arguments": message.pop("content")}
            message["tool_calls"] = [{"id": "1", "type": "TOOL_CALL_TYPE_CLIENT_SIDE_TOOL", "function": call}]
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "reasoning_tokens": 900}
        outputs = [{"finish_reason": "REASON_STOP", "message": message}]
        return chat_pb2.GetChatCompletionResponse(id="1", model=request.model, outputs=outputs, usage=usage)


def test_xai_is_charged_at_its_list_price_with_its_reasoning(engine, monkeypatch):
    server, grok = grpc.server(ThreadPoolExecutor(1)), Grok()
    chat_pb2_grpc.add_ChatServicer_to_server(grok, server)
    settings = {
        "LLM_PROVIDER": "xai",
        "XAI_HOST": f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}",
        "XAI_INSECURE": "1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"GRAFTWORK_{name}", value)
    server.start()
    try:
        monkeypatch.setenv("XAI_API_KEY", "wrong")
        with pytest.raises(GraftworkError, match=r"400; check XAI_API_KEY, or api_key under \[xai\]$"):
            ask(engine)
        monkeypatch.setenv("XAI_API_KEY", "key")
        assert ask(engine).value == 0.5
    finally:
        server.stop(0)
    assert grok.seen == ("grok-4.3", "Bearer key")
    assert spend.today(engine) == llm.known_cost(engine, "grok-4.3", 1000, 1000)


def test_a_key_that_no_header_can_hold_is_not_repeated(engine, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_LLM_API_KEY", "env:KEY")
    monkeypatch.setenv("KEY", "planted\nkey")
    with pytest.raises(UsageError, match=r"^the api_key of \[llm\] holds a space, a line break"):
        ask(engine)
