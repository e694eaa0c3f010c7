"""The variables that the agent and the tests are given."""

import os
import re
from collections.abc import Collection

from graftwork.core.settings import Settings

OURS = re.compile(r"GRAFTWORK_.*|NEO4J_.*|X_BEARER_TOKEN|XAI_API_KEY")
SECRET_NAME = re.compile(
    r"(?i)(?:.*_)?(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|KEY|PAT|AUTH_SOCK)"
    r"|PGPASSWORD|.*SECRET_.*"
)
OTHER_REPOSITORY = re.compile(r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)")
"""Set when Graftwork is started from a git hook. They would point git at the user's own tree and index."""
SHORTEST_SECRET = 12


def for_git() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not OTHER_REPOSITORY.fullmatch(name)}


def for_command(settings: Settings, passed: Collection[str], own_keys: str = "") -> dict[str, str]:
    """Without Graftwork's settings and secrets, and without other secrets than the command's own keys."""
    referenced = settings.referenced_variables()

    def is_given(name: str) -> bool:
        if name in passed:
            return True
        if name in referenced or OURS.fullmatch(name):
            return False
        return bool(re.fullmatch(own_keys, name)) or not SECRET_NAME.fullmatch(name)

    given = {name: value for name, value in for_git().items() if is_given(name)}
    # Python would reuse the bytecode of a file that was rewritten to the same length within a second.
    return given | {"PYTHONDONTWRITEBYTECODE": "1"}


def without_push(variables: dict[str, str], urls: Collection[str], push_urls: Collection[str]) -> dict[str, str]:
    """With these variables, a `git push` to one of the URLs fails. It stops an eager agent, not a hostile one."""
    rules = [("pushInsteadOf", url) for url in urls]
    rules += [("insteadOf", url) for url in push_urls]  # git applies no pushInsteadOf to a remote's `pushurl`
    count = int(variables.get("GIT_CONFIG_COUNT") or 0)
    added = {"GIT_CONFIG_COUNT": str(count + len(rules))}
    for position, (rule, url) in enumerate(rules, count):
        added[f"GIT_CONFIG_KEY_{position}"] = f"url.do-not-push://.{rule}"
        added[f"GIT_CONFIG_VALUE_{position}"] = url
    return variables | added


def secret_values(settings: Settings) -> list[str]:
    """What must reach neither a log nor a commit."""
    referenced = settings.referenced_variables()
    values = {value.strip() for name, value in os.environ.items() if name in referenced or SECRET_NAME.fullmatch(name)}
    return [value for value in values if len(value) >= SHORTEST_SECRET and not value.startswith(("env:", "file:"))]
