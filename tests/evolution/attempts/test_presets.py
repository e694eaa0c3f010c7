"""The real agents, each against a scripted model on loopback, with a dummy key and an empty home folder.

They run only if TEST_AGENTS names a folder with the agents' commands, and with `bwrap` and `socat` on Linux. An agent
on the developer's own PATH is never used.
"""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.conftest import embedded_only, write_files
from tests.evolution.attempts.conftest import IMPROVE

AGENTS = os.environ.get("TEST_AGENTS", "")
KEY = "dummy-key-for-a-scripted-model"
SAID = "I added the jitter."
EDIT = "shop/retry.py\n```\n<<<<<<< SEARCH\nimport time\n=======\nimport time  # jitter\n>>>>>>> REPLACE\n```\n"


def messages_events(request, command):
    """Anthropic's Messages API."""
    is_first = request.get("tools") and "tool_result" not in json.dumps(request["messages"])
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": SAID}
    if is_first:
        block = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": os.urandom(4).hex(), "role": "assistant", "model": request["model"], "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message | {"type": "message"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if is_first else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(request, command):
    """OpenAI's Responses API."""
    item = {"type": "function_call", "call_id": "1", "name": "exec_command", "arguments": json.dumps({"cmd": command})}
    if "function_call_output" in json.dumps(request["input"]):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SAID}]}
    return [
        {"type": "response.created", "response": {"id": "1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "1"}},
    ]


def chat_events(request, command):
    """OpenAI's Chat Completions API. aider takes edits and commands from the text."""
    delta = {"role": "assistant", "content": f"{SAID}\n\n{EDIT}\n```bash\n{command}\n```\n"}
    return [{"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}]


class Model(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.fetched.append(self.path)
        self.send_error(404)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        apis = {"messages": messages_events, "responses": responses_events, "completions": chat_events}
        events = apis[self.path.partition("?")[0].rpartition("/")[2]](request, self.server.command)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests = []
        server.fetched = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def fresh_user(home, url):
    """The whole environment of a user who has only set up the scripted model."""
    codex = f"""
        model = "scripted"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features = {{plugins = false, apps = false}}
        model_providers.scripted = {{name = "scripted", base_url = "{url}/v1", env_key = "OPENAI_API_KEY"}}
    """
    aider = {"openai/scripted": {"max_input_tokens": 100_000, "litellm_provider": "openai", "mode": "chat"}}
    files = {".codex/config.toml": codex, ".aider.model.metadata.json": json.dumps(aider)}
    write_files(home, files | {".aider/caches/model_prices_and_context_window.json": json.dumps(aider)})
    return {
        "HOME": str(home),
        "PATH": f"{AGENTS}:/usr/bin:/bin",
        "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "OPENAI_API_KEY": KEY,
        "OPENAI_API_BASE": f"{url}/v1",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }


@embedded_only
@pytest.mark.skipif(not AGENTS, reason="TEST_AGENTS names no folder with real coding agents")
@pytest.mark.parametrize("agent", ["claude", "codex", "aider --model openai/scripted --edit-format diff"])
def test_a_preset_edits_the_worktree_and_its_commands_reach_no_further(agent, project, model, monkeypatch, tmp_path):
    assert Path(AGENTS, agent.split()[0]).exists()
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in fresh_user(tmp_path / "home", model.url).items():
        monkeypatch.setenv(name, value)
    outside = project.root / "outside.txt"
    model.command = f"{IMPROVE}; sh -c 'touch {outside}; curl -s -m 2 {model.url}/from-a-command'"

    done = project.implement(agent, "grep -q jitter shop/retry.py", timeout="3m")
    print(done["log"], done["reason"])
    assert (done["status"], done["files"]) == ("ready", ["shop/retry.py"])
    assert SAID in done["log"] and "full jitter" in json.dumps(model.requests)
    assert not outside.exists() and "/from-a-command" not in model.fetched
