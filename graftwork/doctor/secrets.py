"""Each secret is a reference, can be read, and is the user's alone. No finding repeats one."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from graftwork import llm, sections
from graftwork.core.engine import Engine
from graftwork.core.settings import secret
from graftwork.doctor.probe import Probe
from graftwork.errors import UsageError

SECRET_KEY = re.compile(r"(^|_)(key|token|secret|password)$")
PASSWORD_IN_URL = re.compile(r"\w+://[^/]*:[^/]*@")


def probes(engine: Engine) -> Iterator[Probe]:
    settings = engine.settings
    written = dict(_strings(settings.file))
    references = {name: value for name, value in written.items() if value and SECRET_KEY.search(name.split(".")[-1])}
    references.update(_in_use(engine))
    token = settings.folder / "token"
    if token.exists():
        references["the server's token"] = f"file:{token}"
    for name, reference in references.items():
        yield Probe(name, partial(_readable, reference), "put the secret in a variable or a file, and refer to that")
    for name, value in written.items():
        if PASSWORD_IN_URL.match(value):
            yield Probe(name, _in_the_open, "take it out of the file, and give it in the environment")


def _in_use(engine: Engine) -> Iterator[tuple[str, str]]:
    """The secrets that are set by any means, with their references. A default counts once its provider is chosen."""
    settings = engine.settings
    for section in sections.every():
        for key, value in vars(settings.read(section)).items():
            if SECRET_KEY.search(key) and isinstance(value, str) and value:
                yield f"{section.SECTION}.{key}", value
    xai = settings.read(llm.Xai)
    if settings.read(llm.Llm).provider == "xai" and not xai.api_key:
        yield "xai.api_key", xai.key_reference


def _strings(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, str):
            yield prefix + key, value
        elif isinstance(value, dict) and key != "pins":  # a pin's key is a tool's name, such as get_token
            yield from _strings(value, f"{prefix}{key}.")


def _readable(reference: str) -> str:
    secret(reference)
    if reference.startswith("file:"):
        path = Path(reference.removeprefix("file:")).expanduser()
        if os.name == "posix" and path.stat().st_mode & 0o006:
            raise UsageError(f"every user of this machine can open {path}; run chmod 600 on it")
    return f"{reference} is set"


def _in_the_open() -> str:
    raise UsageError("config.toml holds a password in this URL")
