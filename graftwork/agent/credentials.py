"""Bearer tokens for remote servers. They are held in memory, for one run."""

from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import quote_plus, urlsplit

import httpx2

from graftwork.access import registry, tls
from graftwork.core.engine import Engine
from graftwork.core.settings import secret
from graftwork.errors import GraftworkError
from graftwork.llm import sendable

TIMEOUT = 15.0


class NoToken(GraftworkError):
    pass


class Bearer(httpx2.Auth):
    """Sends the credential's token. An issued one that is refused, as it is when it expires mid-run, is renewed."""

    def __init__(self, engine: Engine, name: str) -> None:
        self.engine = engine
        self.heading = f"[credentials.{name}]"
        self.credential = registry.entry(engine, registry.Credential, name)
        self.tokens: list[str] = []

    async def obtain(self) -> None:
        token = secret(self.credential.token) if self.credential.token else await self._issued()
        self.tokens.append(sendable(token, f"the token of {self.heading}"))

    async def async_auth_flow(self, request: httpx2.Request) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        request.headers["Authorization"] = f"Bearer {self.tokens[-1]}"
        response = yield request
        if response.status_code == 401 and not self.credential.token:
            await self.obtain()
            request.headers["Authorization"] = f"Bearer {self.tokens[-1]}"
            yield request

    def masked(self, text: str) -> str:
        """A server may repeat what it was sent, and what it says reaches the model and the answer."""
        for token in self.tokens:
            text = text.replace(token, "[masked]")
        return text

    async def _issued(self) -> Any:
        credential = self.credential
        form = {"grant_type": "client_credentials", "audience": credential.audience, "scope": credential.scope}
        client = quote_plus(credential.client_id), quote_plus(secret(credential.client_secret))
        try:
            async with httpx2.AsyncClient(verify=tls.context(self.engine, credential.tls), timeout=TIMEOUT) as http:
                url = credential.token_url or await self._discover(http)
                tls.require_protected(url, f"the token_url of {self.heading}")
                response = await http.post(url, data={key: value for key, value in form.items() if value}, auth=client)
                return response.raise_for_status().json()["access_token"]
        except httpx2.HTTPStatusError as error:
            why = f"answered with status {error.response.status_code}; check its address, client_id and client_secret"
        except httpx2.HTTPError as error:
            refusal = tls.refusal(error)
            why = f"cannot be verified ({refusal}); check its tls profile" if refusal else "cannot be reached"
        except (LookupError, TypeError, ValueError):
            why = "does not answer as an OIDC provider; check its address"
        raise NoToken(f"the issuer of {self.heading} {why}")

    async def _discover(self, http: httpx2.AsyncClient) -> str:
        issuer = self.credential.issuer.rstrip("/")
        tls.require_protected(issuer, f"the issuer of {self.heading}")
        response = await http.get(f"{issuer}/.well-known/openid-configuration")
        url = str(response.raise_for_status().json()["token_endpoint"])
        if urlsplit(url)[:2] != urlsplit(issuer)[:2]:  # the secret goes only where the operator has said
            raise NoToken(f"the issuer of {self.heading} gives out tokens from another host; name it as token_url")
        return url
