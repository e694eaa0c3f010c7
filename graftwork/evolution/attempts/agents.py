"""How a coding agent is started: a preset, with its sandbox on, or any other command."""

import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass

import orjson

from graftwork.errors import UsageError

CLAUDE_SANDBOX = {
    "enabled": True,
    "failIfUnavailable": True,  # else it runs commands with no sandbox, after a warning
    "allowUnsandboxedCommands": False,  # else it may try a blocked command again outside
    "autoAllowBashIfSandboxed": True,
}


@dataclass(frozen=True)
class Agent:
    command: str
    """For the shell."""
    own_keys: str = r".*_API_KEY"
    """The variables that it needs in order to reach its model."""
    readable: Callable[[str], str] = str
    """A line of its output as the user should see it; empty for one that says nothing."""


def claude_event(line: str) -> str:
    """Claude Code reports while it works only as JSON, with one event on each line."""
    try:
        event = orjson.loads(line)
    except orjson.JSONDecodeError:
        return line
    match event:
        case {"type": "assistant", "message": {"content": list(parts)}}:
            return "\n".join(filter(None, map(_claude_part, parts)))
        case {"type": "result", "is_error": True}:
            return str(event.get("result") or event.get("errors") or event.get("subtype"))
        case {"type": "result", "total_cost_usd": float(cost)}:
            return f"Claude Code puts its cost at ${cost:.2f}."
    return ""


def _claude_part(part: object) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "tool_use", "name": name, "input": dict(given)}:
            return f"{name}: {given.get('command') or given.get('file_path') or given.get('pattern') or ''}"
    return ""


PRESETS = {
    "claude": Agent(
        "claude --print --output-format stream-json --verbose --no-session-persistence --permission-mode acceptEdits "
        "--tools Bash,Read,Edit,Write,Glob,Grep --setting-sources user --strict-mcp-config "
        f"--settings {shlex.quote(orjson.dumps({'sandbox': CLAUDE_SANDBOX}).decode())}",
        own_keys=r"ANTHROPIC_.*|CLAUDE_.*",
        readable=claude_event,
    ),
    "codex": Agent(
        "codex exec --sandbox workspace-write --ephemeral --color never -c approval_policy=never "
        "-c sandbox_workspace_write.network_access=false -c sandbox_workspace_write.exclude_slash_tmp=true "
        "-c web_search=disabled",
        own_keys=r"OPENAI_.*|CODEX_.*",
    ),
    # aider has no sandbox, so it is kept from running commands and from opening the links in the brief.
    "aider": Agent(
        "aider --message-file /dev/stdin --yes-always --no-suggest-shell-commands --no-detect-urls --no-auto-lint "
        "--no-auto-test --no-auto-commits --no-dirty-commits --no-gitignore --no-analytics --no-check-update "
        "--no-show-release-notes --no-show-model-warnings --no-pretty --no-fancy-input",
        own_keys=r".*_API_KEY|AIDER_.*",
    ),
}


def named(command: str) -> Agent:
    """A command that starts with a preset's name is that preset, with the rest as further arguments."""
    if not command:
        raise UsageError(
            f"name your coding agent: --agent {', '.join(PRESETS)} or any command, or set agent under [implement]"
        )
    program, *further = command.split(maxsplit=1)
    if program not in PRESETS:
        return Agent(command)
    if not shutil.which(program):
        raise UsageError(f"the agent {program} is not installed, or not on the PATH")
    preset = PRESETS[program]
    return Agent(" ".join([preset.command, *further]), preset.own_keys, preset.readable)
