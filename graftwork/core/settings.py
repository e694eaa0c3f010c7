"""Settings come from flags, then GRAFTWORK_* variables, then the user's own config file; never from a project.

Each part of the product declares its own frozen dataclass with a `SECTION`, and reads it with `Settings.read`.
The field `key` of section `web` is `GRAFTWORK_WEB_KEY`, or `key` under `[web]` in the file.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

import orjson

from graftwork.errors import UsageError, reason


class Section(Protocol):
    SECTION: ClassVar[str]
    __dataclass_fields__: ClassVar[dict[str, Any]]


S = TypeVar("S", bound=Section)
SWITCHES = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class General:
    SECTION: ClassVar[str] = ""
    store: str = ""
    broker: str = ""
    model: str = "Xenova/all-MiniLM-L6-v2"
    model_file: str = "onnx/model_quantized.onnx"
    model_tokens: int = 256
    allowed_roots: tuple[str, ...] = ()


class Settings:
    def __init__(self, flags: Mapping[str, Any] | None = None) -> None:
        """`flags` are named like the variables, in lower case and without the prefix: `store`, `web_timeout`."""
        self.flags = {name: value for name, value in (flags or {}).items() if value is not None}
        self.folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "graftwork"

    @cached_property
    def general(self) -> General:
        general = self.read(General)
        is_reference = general.broker.startswith(("env:", "file:"))  # a broker's URL may hold a password
        return replace(general, broker=secret(general.broker)) if is_reference else general

    @cached_property
    def file(self) -> dict[str, Any]:
        path = self.folder / "config.toml"
        if not path.exists():
            return {}
        import tomllib

        try:
            return tomllib.loads(path.read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise UsageError(f"{path}: {reason(error)}") from error

    def read(self, section: type[S]) -> S:
        table = self._table(section)
        defaults = section()
        values = {}
        for field in fields(section):
            name = flag_name(section, field.name)
            given = self.flags.get(name, os.environ.get(f"GRAFTWORK_{name.upper()}") or table.get(field.name))
            if given is None:
                continue
            example = 0.0 if field.type is float else getattr(defaults, field.name)  # a float's default may be whole
            values[field.name] = _convert(name, given, example)
        return section(**values)

    def referenced_variables(self) -> set[str]:
        """The variables that some setting names as `env:NAME`. They hold secrets."""
        from graftwork.text.json_strings import strings_in

        variables = [value for name, value in os.environ.items() if name.startswith("GRAFTWORK_")]
        texts = strings_in([self.file, self.flags, variables])
        return {text.removeprefix("env:") for text in texts if text.startswith("env:")}

    def _table(self, section: type[Section]) -> dict[str, Any]:
        """The section's part of the config file. An unknown key in it is an error."""
        table = self.file.get(section.SECTION, {}) if section.SECTION else self.file
        if not isinstance(table, dict):
            raise UsageError(f"config.toml: {section.SECTION} must be a table, written [{section.SECTION}]")
        known = [field.name for field in fields(section)]
        for key, value in table.items():
            if key not in known and not isinstance(value, dict):
                raise UsageError(f"config.toml: unknown setting {key}; known here: {', '.join(known)}")
        return table


def flag_name(section: type[Section], key: str) -> str:
    return f"{section.SECTION}_{key}" if section.SECTION else key


def secret(reference: str) -> str:
    """The value behind `env:NAME` or `file:PATH`. A config never holds the secret itself."""
    scheme, _, place = reference.partition(":")
    if scheme not in ("env", "file"):
        raise UsageError("a secret must be given as env:NAME or file:PATH")
    try:
        value = os.environ.get(place, "") if scheme == "env" else Path(place).expanduser().read_text().strip()
    except OSError as error:
        raise UsageError(f"the secret {reference} cannot be read: {reason(error)}") from error
    if not value:
        raise UsageError(f"the secret {reference} is not set")
    return value


def _convert(name: str, given: Any, default: Any) -> Any:
    try:
        if isinstance(default, bool):
            return SWITCHES[str(given).lower()]
        if isinstance(default, tuple) and isinstance(given, str):
            return tuple(part.strip() for part in given.split(",") if part.strip())
        if isinstance(default, dict) and isinstance(given, str):
            return dict(orjson.loads(given))
        if not isinstance(default, int | float):
            return type(default)(given)
        if (number := type(default)(str(given))) >= 0:  # as text, since int(2.7) and float(True) would pass
            return number
        raise UsageError(f"the setting {name} must be a number of 0 or more")
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"the setting {name} must be of type {type(default).__name__}") from error
