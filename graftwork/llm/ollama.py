"""Ollama, through its own chat route.

Its OpenAI-compatible route cannot be told how much context to keep. On most machines it keeps 4,096 tokens, and drops
the oldest messages, the question among them, without a word.
"""

from typing import Any

import httpx2
import orjson
from openai import DefaultAsyncHttpxClient

from graftwork import llm

Json = dict[str, Any]
OPENAI_ROUTE = "/v1/chat/completions"
LEAST_CONTEXT = 16_384
"""Tokens. Ollama loads the model again whenever the size changes, so it starts large and doubles."""


class Client(DefaultAsyncHttpxClient):
    """Takes chat requests in OpenAI's form, and gives answers in it."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        url = str(request.url).removesuffix(OPENAI_ROUTE) + "/api/chat"
        response = await super().send(self.build_request("POST", url, json=_chat_request(request.content)), **options)
        if response.status_code != 200:
            return response
        return httpx2.Response(200, json=_completion(orjson.loads(await response.aread())), request=request)


def _chat_request(content: bytes) -> Json:
    asked = orjson.loads(content)
    context = LEAST_CONTEXT
    while context < len(content) // llm.CHARACTERS_PER_TOKEN + asked["max_tokens"]:
        context *= 2
    request = {
        "model": asked["model"],
        "messages": _messages(asked["messages"]),
        "tools": asked.get("tools", []),
        "options": {"num_ctx": context, "num_predict": asked["max_tokens"]},
        "stream": False,
        "truncate": False,  # what the model cannot hold is then an error
        "shift": False,
    }
    if schema := asked.get("response_format", {}).get("json_schema"):
        request["format"] = schema["schema"]
    return request


def _messages(given: list[Json]) -> list[Json]:
    tool_names: dict[str, str] = {}
    messages = []
    for each in given:
        message = {"role": each["role"], "content": each.get("content") or "", "tool_calls": []}
        for call in each.get("tool_calls") or ():
            name = tool_names[call["id"]] = call["function"]["name"]
            arguments = orjson.loads(call["function"]["arguments"])
            message["tool_calls"].append({"id": call["id"], "function": {"name": name, "arguments": arguments}})
        if call_id := each.get("tool_call_id"):
            message |= {"tool_call_id": call_id, "tool_name": tool_names.get(call_id, "")}
        messages.append(message)
    return messages


def _completion(answer: Json) -> Json:
    calls = [_tool_call(call) for call in answer["message"].get("tool_calls") or ()]
    message = {"role": "assistant", "content": answer["message"].get("content"), "tool_calls": calls or None}
    finish_reason = "length" if answer.get("done_reason") == "length" else "stop"
    usage = {"prompt_tokens": answer.get("prompt_eval_count", 0), "completion_tokens": answer.get("eval_count", 0)}
    return {
        "id": "ollama",
        "object": "chat.completion",
        "created": 0,
        "model": answer["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else finish_reason}],
        "usage": usage | {"total_tokens": sum(usage.values())},
    }


def _tool_call(call: Json) -> Json:
    """An older Ollama gives a call no id, and pydantic-ai then makes one."""
    arguments = orjson.dumps(call["function"].get("arguments") or {}).decode()
    function = {"name": call["function"]["name"], "arguments": arguments}
    return {"id": call.get("id", ""), "type": "function", "function": function}
