"""What an attempt writes: the agent's brief, the branch's name, the commit's message and the pull request."""

import re
import textwrap

from graftwork.code import secrets
from graftwork.evolution import documents
from graftwork.evolution.attempts.shapes import Attempt, Tests
from graftwork.evolution.shapes import Shown
from graftwork.text import inert

FORGE_COMMAND = re.compile(r"(?i)^(?:graftwork:\s*)+|\[[\w -]*(?:skip|ci)[\w -]*\]|\w+://\S+|(?:#|\bGH-)\d+|@(?=\w)")
"""What would, in a commit's message, close an issue, notify someone, skip the CI or pass for a trailer."""
LONGEST_SUBJECT = 72
LONGEST_QUOTE = 2000
MOST_LISTED = 20


def brief(idea: Shown, test_command: str) -> str:
    parts = [
        idea["prompt"].rstrip(),
        "The maintainer has accepted this idea. You are in a temporary git worktree, and nobody can answer questions. "
        "Edit the files here, and do not commit or push: the commit, with its trailer, is made for you. Leave CI "
        "files, git's hooks and config, agents' settings and key files alone, or the whole change is refused.",
    ]
    if test_command:
        parts.append(f"Afterwards the change is tested with this command:\n\n{inert.block(test_command, 'sh')}")
    return "\n\n".join(parts) + "\n"


def second_brief(first: str, new_failures: list[str], output: str) -> str:
    failures = "".join(f"Newly failing: {name}\n" for name in new_failures[:MOST_LISTED])
    parts = [
        first.rstrip(),
        "A first try at this is already in the working tree, and it makes the tests fail. This is the last try. "
        "Correct the change; do not delete or weaken a test to make it pass. The output of the tests follows.",
        documents.fenced(failures + output),
    ]
    return "\n\n".join(parts) + "\n"


def branch_stem(idea: Shown) -> str:
    words = textwrap.shorten(" ".join(re.findall(r"[a-z0-9]+", subject(idea).lower())), 40, placeholder="").split()
    return "-".join([*words, re.sub(r"\W", "", idea["id"].removeprefix("idea:"))[:8]])


def subject(idea: Shown) -> str:
    """The idea's name or, if that is too long, its first clauses or words."""
    name = _harmless(idea["name"]) or "Implement an idea"
    if len(name) <= LONGEST_SUBJECT:
        return name
    start = name[:LONGEST_SUBJECT]
    for separator in ", ", "; ", ": ", " ":
        if (end := start.rfind(separator)) > LONGEST_SUBJECT // 3:
            return start[:end]
    return start


def commit_message(idea: Shown) -> str:
    source = inert.source(idea["source"]).strip("<>` ")
    credit = ", ".join(filter(None, [source, _harmless(idea["author"] or ""), (idea["date"] or "")[:10]]))
    return f"{subject(idea)}\n\nSource: {credit}\nGraftwork: {idea['id']}\n"


def pull_request(idea: Shown, attempt: Attempt, diff_summary: str) -> str:
    """It ends with the trailer, which a squash that takes the description as its message then keeps."""
    parts = ["## The idea"]
    if idea["relayed"]:
        parts.append(documents.RELAYED)
    else:
        quotes = [evidence["quote"] for evidence in idea["plan"]["evidence"]] if idea["plan"] else []
        parts += [f"> {inert.inline(quote[:LONGEST_QUOTE])}" for quote in quotes or [idea["quote"] or idea["text"]]]
    parts += [f"Source: {documents.credit(idea)}", "## The change", inert.block(diff_summary)]
    parts += ["## Tests", f"`{attempt['status']}`: {attempt['reason']}"]
    if attempt["tests"]:
        parts += _test_results(attempt["tests"])
    parts.append("A coding agent wrote this change from outside text. Read it before you merge it.")
    parts.append(f"Graftwork: {idea['id']}")
    return "\n\n".join(parts) + "\n"


def _test_results(tests: Tests) -> list[str]:
    command = inert.code(secrets.mask(tests["command"]))
    parts = [f"{command} {tests['before']} before the change, and {tests['after']} after it."]
    if tests["old_failures"]:
        parts.append("\n".join(f"- Failed before too: {inert.code(name)}" for name in tests["old_failures"]))
    return parts


def _harmless(text: str) -> str:
    text = " ".join(inert.HIDDEN.sub(" ", text).split())
    while FORGE_COMMAND.search(text):  # taking one out may join two pieces into another
        text = " ".join(FORGE_COMMAND.sub("", text).split())
    return text
