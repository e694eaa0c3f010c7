"""JWTs from the operator's own identity provider."""

import logging
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlsplit

import jwt

from graftwork.core.actor import ALL_RIGHTS, ActorContext
from graftwork.errors import GraftworkError, TransientError, UsageError, reason

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
"""No shared-secret algorithm: with one, the public key would be enough to sign."""
LEEWAY_SECONDS = 30


class Unauthorized(GraftworkError):
    http_status = 401


@dataclass(frozen=True)
class Issuer:
    SECTION: ClassVar[str] = "jwt"
    issuer: str = ""
    jwks_url: str = ""
    audience: str = ""
    ca_file: str = ""
    tenant_claim: str = "tenant"
    rights_claim: str = "scope"
    rights_prefix: str = ""

    @property
    def configured(self) -> bool:
        return bool(self.issuer or self.jwks_url or self.audience)


class Verifier:
    def __init__(self, options: Issuer) -> None:
        if not (options.issuer and options.jwks_url and options.audience):
            raise UsageError("to accept JWTs, set all of jwt.issuer, jwt.jwks_url and jwt.audience")
        if urlsplit(options.jwks_url).scheme != "https":
            raise UsageError("jwt.jwks_url must be an https:// URL")
        try:
            trust = ssl.create_default_context(cafile=Path(options.ca_file).expanduser() if options.ca_file else None)
        except OSError as error:
            raise UsageError(f"jwt.ca_file cannot be used: {reason(error)}") from error
        self.options = options
        self.keys = jwt.PyJWKClient(options.jwks_url, ssl_context=trust, timeout=5)

    def actor(self, token: str) -> ActorContext:
        options = self.options
        claims = self._claims(token)
        granted = claims.get(options.rights_claim)
        scopes = granted if isinstance(granted, list) else str(granted).split()
        rights = frozenset(right for right in ALL_RIGHTS if options.rights_prefix + right in scopes)
        return ActorContext(f"jwt:{claims['sub']}", rights, str(claims.get(options.tenant_claim, "")))

    def _claims(self, token: str) -> dict[str, Any]:
        try:
            return jwt.decode(
                token,
                self.keys.get_signing_key_from_jwt(token),
                ALGORITHMS,
                {"require": ["exp", "sub"]},
                audience=self.options.audience,
                issuer=self.options.issuer,
                leeway=LEEWAY_SECONDS,
            )
        except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, OSError, ValueError) as error:
            logging.getLogger(__name__).error("the keys at jwt.jwks_url cannot be read: %s", error)
            raise TransientError("the issuer's keys cannot be read, so no JWT is accepted") from error
        except jwt.PyJWTError as error:
            raise Unauthorized(f"the token is refused: {error}") from error
