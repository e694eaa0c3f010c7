"""The settings of `implement`, and who may start it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from graftwork.core.engine import Engine
from graftwork.errors import Denied


@dataclass(frozen=True)
class Options:
    SECTION: ClassVar[str] = "implement"
    agent: str = ""
    test: str = ""
    tests: dict[str, str] = field(default_factory=dict)
    """A test command for each project's folder. It goes before `test`."""
    timeout: str = "30m"
    """For each run of the agent or of the tests."""
    limit: int = 3
    """The most ideas that the workflow implements in one run."""
    pass_env: tuple[str, ...] = ()
    """Variables that the agent and the tests get although they look like secrets."""
    remote: str = "origin"
    allow_remote: bool = False


def for_call(engine: Engine, root: Path, agent: str, test: str, timeout: str) -> Options:
    """The user's settings, with the call's own arguments laid over them."""
    options = engine.settings.read(Options)
    by_folder = {Path(folder).expanduser().resolve(): command for folder, command in options.tests.items()}
    return replace(
        options,
        agent=agent.strip() or options.agent.strip(),
        test=test.strip() or str(by_folder.get(root, options.test)).strip(),
        timeout=timeout or options.timeout,
    )


def check_caller(engine: Engine, names_command: bool) -> None:
    """Raises Denied unless this caller may start an agent. The policy has already asked for the admin right."""
    if engine.actor.run:
        raise Denied("no agent's run may start implement; run it, or its workflow, yourself")
    if engine.actor.remote and not engine.settings.read(Options).allow_remote:
        raise Denied("a remote caller may start implement only if allow_remote is set under [implement]")
    if names_command and not engine.is_direct:
        raise Denied("a remote caller, workflow or job cannot name a command; set agent and test under [implement]")
