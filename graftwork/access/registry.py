"""The operator's named toolsets, credentials and TLS profiles: `[toolsets.NAME]` and so on in config.toml."""

from typing import Annotated, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from graftwork.core.actor import Right
from graftwork.core.engine import Engine
from graftwork.errors import UsageError

Reference = Annotated[str, StringConstraints(pattern=r"^(env:.+|file:.+)?$")]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)
    TABLE: ClassVar[str]


E = TypeVar("E", bound=Entry)


class TlsProfile(Entry):
    TABLE = "tls"
    ca_file: str = ""
    """Trusted in place of the system's authorities."""
    cert_file: str = ""
    key_file: str = ""
    key_password: Reference = ""


class Credential(Entry):
    """A static token, or an OIDC client."""

    TABLE = "credentials"
    token: Reference = ""
    issuer: str = ""
    token_url: str = ""
    client_id: str = ""
    client_secret: Reference = ""
    audience: str = ""
    scope: str = ""
    tls: str = ""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        client = [self.issuer or self.token_url, self.client_id, self.client_secret]
        is_token = self.token and not any(client)
        is_client = all(client) and not self.token
        if not (is_token or is_client):
            raise ValueError("give either token, or client_id and client_secret with issuer or token_url")
        return self


class Toolset(Entry):
    """With a `url`, a remote MCP server's tools; else Graftwork's own."""

    TABLE = "toolsets"
    tools: list[str]
    needs: frozenset[Right] | None = None
    url: str = ""
    tls: str = ""
    credential: str = ""
    pins: dict[str, str] = {}


def names(engine: Engine, kind: type[Entry]) -> list[str]:
    table = engine.settings.file.get(kind.TABLE, {})
    if not isinstance(table, dict):
        raise UsageError(f"config.toml: write each entry as [{kind.TABLE}.NAME]")
    return list(table)


def entry(engine: Engine, kind: type[E], name: str) -> E:
    heading = f"[{kind.TABLE}.{name}]"
    if name not in names(engine, kind):
        raise UsageError(f"there is no {heading} in config.toml; add it")
    try:
        return kind.model_validate(engine.settings.file[kind.TABLE][name])
    except ValidationError as error:
        fault = error.errors()[0]
        is_secret = fault["type"] == "string_pattern_mismatch"
        why = "a secret must be given as env:NAME or file:PATH" if is_secret else fault["msg"]
        raise UsageError(": ".join([f"config.toml: {heading}", *map(str, fault["loc"][:1]), why])) from None
