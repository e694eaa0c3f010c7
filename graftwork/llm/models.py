"""The configured model as pydantic-ai sees it, with every request charged to the daily budget."""

import asyncio
import re
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, TypeVar

import httpx2
import pydantic_ai
from pydantic_ai import Agent, ModelMessage, ModelResponse, ModelSettings, NativeOutput, UnexpectedModelBehavior
from pydantic_ai.exceptions import (
    AgentRunError,
    ModelAPIError,
    ModelConnectionError,
    ModelHTTPError,
    ModelTimeoutError,
    OutputTokenLimitExceeded,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.output import OutputSpec
from pydantic_core import to_json

from graftwork import llm
from graftwork.access import spend, tls
from graftwork.core.engine import Engine
from graftwork.core.settings import secret
from graftwork.llm import ModelBusy, ModelFailed, endpoint

T = TypeVar("T")
pydantic_ai.BANNER_ENABLED = False
LONGEST_WAIT = 20.0
SCHEMA_PROMPT = "Answer with one JSON object that fits this schema, and nothing else:\n{schema}"
LONGEST_STRING = 500
"""A small model that is held to a schema often fails to end a string, and would run on to its limit of tokens."""
XAI_REASONING_TOKENS = 16_000
"""Reserved besides the output, since xAI's limit on the output does not count the reasoning before it."""
TOO_LONG = re.compile(r"context (size|length|window)|prompt length")
FIXES = {
    402: "its account is out of credit",
    403: "check that its api_key may use this model",
    404: "check the model's name and base_url",
    429: "it is rate-limited or out of credit",
}


class Metered(WrapperModel):
    def __init__(self, wrapped: Model, engine: Engine, purpose: str) -> None:
        super().__init__(wrapped)
        self.engine = engine
        self.purpose = purpose
        self.config = engine.settings.read(llm.Llm)

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        settings = model_settings or ModelSettings()
        parameters = _with_bounded_strings(model_request_parameters)
        for attempt in range(self.config.retries):
            try:
                return await self._limited(messages, settings, parameters)
            except ModelHTTPError as error:
                if not _passing(error):
                    raise
                await asyncio.sleep(min(error.retry_after or 2**attempt, LONGEST_WAIT))
        return await self._limited(messages, settings, parameters)

    async def _limited(
        self, messages: list[ModelMessage], settings: ModelSettings, parameters: ModelRequestParameters
    ) -> ModelResponse:
        """Limit the output by the name that this server obeys.

        Some pass over `max_completion_tokens` without a word, while one that wants it refuses `max_tokens` and says so.
        """
        limit = self.config.max_output_tokens
        if self.config.provider == "xai":
            return await self._charged(messages, settings | ModelSettings(max_tokens=limit), parameters)

        def limited_by(name: str) -> ModelSettings:
            return settings | ModelSettings(extra_body={name: limit})

        want_new_name: set[str] = self.engine.cached("models that refuse max_tokens", None, set)
        if self.model_name not in want_new_name:
            try:
                return await self._charged(messages, limited_by("max_tokens"), parameters)
            except ModelHTTPError as error:
                if error.status_code != 400 or "max_completion_tokens" not in str(error.body):
                    raise
                want_new_name.add(self.model_name)
        return await self._charged(messages, limited_by("max_completion_tokens"), parameters)

    async def _charged(
        self, messages: list[ModelMessage], settings: ModelSettings, parameters: ModelRequestParameters
    ) -> ModelResponse:
        most_output = self.config.max_output_tokens
        if self.config.provider == "xai":
            most_output += XAI_REASONING_TOKENS
        most_usd = llm.cost(self.engine, self.model_name, _most_input_tokens(messages, parameters), most_output)
        with spend.charge(self.engine, most_usd, self.purpose) as charge:
            try:
                response = await self.wrapped.request(messages, settings, parameters)
            except (ModelHTTPError, ModelConnectionError) as error:
                if not _may_have_been_answered(error):
                    charge.usd = 0
                raise
            usage = response.usage
            if usage.input_tokens:
                charge.usd = llm.cost(self.engine, self.model_name, usage.input_tokens, usage.output_tokens)
            return response


def _most_input_tokens(messages: list[ModelMessage], parameters: ModelRequestParameters) -> int:
    """A token is at least a byte. For the part of a conversation that the server has counted, its count is used."""
    uncounted = 0
    for message in reversed(messages):
        if isinstance(message, ModelResponse) and message.usage.input_tokens:
            return message.usage.input_tokens + message.usage.output_tokens + uncounted
        uncounted += _size(message.parts)
    return uncounted + _size(parameters)


def _size(value: object) -> int:
    return len(to_json(value, exclude_none=True, serialize_unknown=True))


def _may_have_been_answered(error: BaseException) -> bool:
    """Whether the request timed out, or its connection broke after it was sent."""
    if isinstance(error, ModelTimeoutError | httpx2.ReadError | httpx2.RemoteProtocolError):
        return True
    return error.__cause__ is not None and _may_have_been_answered(error.__cause__)


@asynccontextmanager
async def connect(engine: Engine, purpose: str, preference: str) -> AsyncIterator[Model]:
    """The model for a preference. Its failures leave the block as GraftworkErrors."""
    name = llm.model_name(engine, preference)
    is_xai = engine.settings.read(llm.Llm).provider == "xai"
    provider = _xai if is_xai else _openai
    async with provider(engine, name) as model:
        try:
            yield Metered(model, engine, purpose)
        except AgentRunError as error:
            raise _explained(name, error, llm.XAI_KEY if is_xai else "its api_key under [llm]") from None


async def answer(
    engine: Engine, instructions: str, prompt: str, output_type: type[T], purpose: str, preference: str
) -> T:
    """Ask for the answer as a tool call, which every hosted model can make.

    A local server may refuse the tools or pass over them, yet hold its model to a JSON schema. So the answer is then
    asked for again in that way, and once that has worked this process asks in that way first.
    """
    async with connect(engine, purpose, preference) as model:
        needs_schema: set[str] = engine.cached("models that need a schema", None, set)

        async def ask(output: OutputSpec[T], retries: int) -> T:
            agent = Agent(model, instructions=instructions, output_type=output, retries=retries)
            return (await agent.run(prompt)).output

        if engine.settings.read(llm.Llm).provider != "openai":
            return await ask(output_type, retries=1)
        if model.model_name not in needs_schema:
            try:
                return await ask(output_type, retries=0)
            except UnexpectedModelBehavior:
                pass
            except ModelHTTPError as error:
                if not _refuses_tools(error):
                    raise
        try:
            valid = await ask(NativeOutput(output_type, template=SCHEMA_PROMPT), retries=1)
        except ModelHTTPError as error:
            if error.status_code not in (400, 422) or _is_too_long(error):
                raise
            return await ask(output_type, retries=0)  # this server takes no schema
        needs_schema.add(model.model_name)
        return valid


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, also from a thread that already runs an event loop, as a notebook's does."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    return asyncio.run(work)


@asynccontextmanager
async def _xai(engine: Engine, name: str) -> AsyncIterator[Model]:
    options = llm.xai_options(engine)
    from pydantic_ai.models.xai import XaiModel
    from pydantic_ai.providers.xai import XaiProvider
    from xai_sdk import AsyncClient

    async with AsyncClient(**options) as client:
        yield XaiModel(name, provider=XaiProvider(xai_client=client))


@asynccontextmanager
async def _openai(engine: Engine, name: str) -> AsyncIterator[Model]:
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from graftwork.llm import ollama

    config = engine.settings.read(llm.Llm)
    key = "none"  # given no key, the client would send OPENAI_API_KEY
    if config.api_key:
        tls.require_protected(config.base_url, "with an api_key, the base_url of [llm]")
        key = llm.sendable(secret(config.api_key), "the api_key of [llm]")
    is_ollama = await asyncio.to_thread(endpoint.server, engine) == "ollama"
    client_class = ollama.Client if is_ollama else DefaultAsyncHttpxClient
    http = client_class(verify=tls.context(engine, config.tls), timeout=config.timeout)
    async with AsyncOpenAI(base_url=config.base_url, api_key=key, http_client=http, max_retries=0) as client:
        yield OpenAIChatModel(name, provider=OpenAICompatibleProvider("llm", openai_client=client))


def _with_bounded_strings(parameters: ModelRequestParameters) -> ModelRequestParameters:
    """Only the server is told the bound. A longer string is still a valid answer."""
    wanted = parameters.output_object
    if parameters.output_mode != "native" or wanted is None:
        return parameters
    return replace(parameters, output_object=replace(wanted, json_schema=_bounded(wanted.json_schema)))


def _bounded(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_bounded(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    bound = {"maxLength": LONGEST_STRING} if schema.get("type") == "string" else {}
    return bound | {key: _bounded(part) for key, part in schema.items()}


def _passing(error: ModelHTTPError) -> bool:
    return error.status_code in (408, 429) or error.status_code >= 500


def _is_too_long(error: ModelHTTPError) -> bool:
    return error.status_code == 400 and bool(TOO_LONG.search(str(error.body)))


def _refuses_tools(error: ModelHTTPError) -> bool:
    return error.status_code == 400 and "does not support tools" in str(error.body)


def _fix(error: ModelHTTPError, key_setting: str) -> str | None:
    if error.status_code == 401 or (error.status_code == 400 and llm.is_about_key(error.body)):
        return f"check {key_setting}"
    if _is_too_long(error):
        return "the request is too long for its context; use a model that holds more"
    if _refuses_tools(error):
        return "it cannot call tools; use a model that can"
    return FIXES.get(error.status_code)


def _explained(model: str, error: AgentRunError, key_setting: str) -> ModelFailed:
    """Never with the server's own words, which can repeat the key or the prompt."""
    if isinstance(error, ModelHTTPError):
        fix = _fix(error, key_setting)
        message = f"the model {model} answered with status {error.status_code}{f'; {fix}' if fix else ''}"
        return ModelBusy(message, error.retry_after) if _passing(error) else ModelFailed(message)
    if isinstance(error, ModelConnectionError):
        if refusal := tls.refusal(error):
            return ModelFailed(f"the model {model} cannot be verified ({refusal}); check tls under [llm]")
        what = "did not answer in time" if isinstance(error, ModelTimeoutError) else "cannot be reached"
        return ModelBusy(f"the model {model} {what}; check its address, and that it is running")
    if isinstance(error, OutputTokenLimitExceeded):
        return ModelFailed(f"the model {model} did not finish its answer; raise max_output_tokens under [llm]")
    what = "failed" if isinstance(error, ModelAPIError) else "gave no valid answer"
    return ModelFailed(f"the model {model} {what} ({type(error).__name__})")
