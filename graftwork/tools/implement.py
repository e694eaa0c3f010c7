import os

from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.errors import UsageError
from graftwork.evolution.attempts import options
from graftwork.evolution.attempts.shapes import Attempt


@tool(["admin"], destructive=True)
def implement(
    engine: Engine, id: Text, agent: str = "", test: str = "", pr: bool = False, timeout: str = ""
) -> Attempt:
    """Have the user's coding agent implement an accepted idea on a new git branch, run the tests, and commit. It runs
    the project's code. A remote caller also needs the setting `implement.allow_remote`.

    Args:
        id: An accepted idea's id, or a unique start of one.
        agent: claude, codex, aider or any command, in place of the setting. Not from a remote caller or a workflow.
        test: The command that runs the tests, in place of the setting. Not from a remote caller or a workflow.
        pr: Push the branch, and open a draft pull request through `gh`.
        timeout: For each run of the agent or of the tests, such as 10m; by default 30m.
    """
    options.check_caller(engine, names_command=bool(agent or test))
    if os.name != "posix":
        raise UsageError("implement needs Linux or macOS; on Windows, run it in WSL")
    from graftwork.evolution.attempts import implementing

    return implementing.implement(engine, id, agent, test, timeout, pr)
