"""A remote MCP server's tools: verified, authenticated, and matched against the operator's allow-list and pins."""

import asyncio
import re
from contextlib import AsyncExitStack
from functools import partial
from hashlib import sha256
from typing import Any

import httpx2
import orjson
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent, Tool

from graftwork.access import policy, tls
from graftwork.access.registry import Toolset
from graftwork.agent.binding import BoundTool, NotBound
from graftwork.agent.credentials import TIMEOUT, Bearer, NoToken
from graftwork.core.actor import Right
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError, UsageError

LONGEST_NAME = 64


class Server:
    def __init__(self, engine: Engine, id: str, toolset: Toolset, needs: frozenset[Right]) -> None:
        self.engine = engine
        self.id = id
        self.toolset = toolset
        self.needs = needs
        self.bearer = Bearer(engine, toolset.credential) if toolset.credential else None
        self.status = 0

    async def bind(self, stack: AsyncExitStack) -> list[BoundTool]:
        """The connection lasts as long as `stack`."""
        tls.require_protected(self.toolset.url, f"the url of [toolsets.{self.id}]")
        trust = tls.context(self.engine, self.toolset.tls)
        try:
            async with asyncio.timeout(2 * TIMEOUT), AsyncExitStack() as opening:
                if self.bearer:
                    await self.bearer.obtain()
                waits = httpx2.Timeout(TIMEOUT, read=None)
                hooks = {"response": [self._note_status]}
                http = httpx2.AsyncClient(verify=trust, auth=self.bearer, timeout=waits, event_hooks=hooks)
                await opening.enter_async_context(http)
                transport = streamable_http_client(self.toolset.url, http_client=http, keep_open_on_network_error=True)
                client = await opening.enter_async_context(Client(transport))
                tools = [self._bound(client, tool) for tool in self._matched(await _listed(client))]
                stack.push_async_callback(opening.pop_all().aclose)
        except Exception as error:
            raise self._explained(error) from None
        return tools

    def _matched(self, live: dict[str, Tool]) -> list[Tool]:
        if missing := [name for name in self.toolset.tools if name not in live]:
            raise NotBound("mismatched", f"the server does not offer {', '.join(missing)}; correct its tools")
        pins = {name: pin(live[name]) for name in self.toolset.tools}
        if differing := [name for name in pins if self.toolset.pins.get(name) != pins[name]]:
            what = "has changed since it was pinned" if differing[0] in self.toolset.pins else "is not pinned"
            table = ", ".join(f'"{name}" = "{value}"' for name, value in pins.items())
            raise NotBound("mismatched", f"{differing[0]} {what}; if you trust it as it is, set pins = {{ {table} }}")
        return [live[name] for name in pins]

    def _bound(self, client: Client, tool: Tool) -> BoundTool:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{self.id}__{tool.name}")
        if len(name) > LONGEST_NAME:
            name = f"{name[: LONGEST_NAME - 9]}_{pin(tool)[:8]}"
        return BoundTool(name, tool.description or "", tool.input_schema, partial(self._call, client, name, tool.name))

    async def _call(self, client: Client, action: str, name: str, arguments: dict[str, Any]) -> str:
        policy.authorise(self.engine, action, self.needs)
        try:
            result = await client.call_tool(name, arguments)
        except Exception as error:
            raise self._explained(error) from None
        text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
        text = text or orjson.dumps(result.structured_content).decode()
        text = self.bearer.masked(text) if self.bearer else text
        if result.is_error:
            raise GraftworkError(text)
        return text

    async def _note_status(self, response: httpx2.Response) -> None:
        """The MCP client reports a refusal without its status."""
        if response.request.method == "POST":
            self.status = response.status_code

    def _explained(self, error: Exception) -> NotBound:
        """Never in the server's or the library's words, which may hold the address or the token."""
        for cause in tls.causes(error):
            if isinstance(cause, NotBound):
                return cause
            if isinstance(cause, NoToken | UsageError):
                return NotBound("unauthenticated", str(cause))
        if refusal := tls.refusal(error):
            return NotBound("unverified", f"the server cannot be verified ({refusal}); check its tls profile")
        if self.status == 401:
            return NotBound("unauthenticated", "the server refuses the credential; check its expiry and audience")
        if self.status == 403:
            return NotBound("forbidden", "the server forbids this credential; check its tenant and scope")
        what = f"answered with status {self.status}" if self.status >= 300 else "gave no answer that MCP allows"
        return NotBound("unreachable", f"the server {what if self.status else 'cannot be reached'}; check its url")


def pin(tool: Tool) -> str:
    """Covers all that the model is told about a tool, since a description can instruct it too."""
    told = [tool.name, tool.description, tool.input_schema]
    return sha256(orjson.dumps(told, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


async def _listed(client: Client) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            return tools
