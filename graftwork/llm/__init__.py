"""The language model: xAI, or any OpenAI-compatible endpoint. Importing this module loads none of their libraries.

A model is used only when `provider` is set under `[llm]`. A key in the environment is not consent.
"""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from graftwork import errors
from graftwork.core.engine import Engine
from graftwork.core.settings import secret
from graftwork.errors import GraftworkError, TransientError, UsageError

if TYPE_CHECKING:
    from xai_sdk import Client

T = TypeVar("T")
PROVIDERS = ("xai", "openai")
PREFERENCES = ("economy", "balanced", "quality")
UNKNOWN_PRICE = {"input": 5.0, "output": 25.0}
"""Dollars per million tokens for a model of unknown price: that of a dear one, so that the budget errs safely."""
CHARACTERS_PER_TOKEN = 3
USUAL_OUTPUT_TOKENS = 500
XAI_KEY = "XAI_API_KEY, or api_key under [xai]"


@dataclass(frozen=True)
class Llm:
    SECTION: ClassVar[str] = "llm"
    provider: str = ""
    model: str = ""
    models: dict[str, str] = field(default_factory=dict)
    """By preference. One that is left out gets `model`."""
    base_url: str = ""
    api_key: str = ""
    tls: str = ""
    prices: dict[str, dict[str, float]] = field(default_factory=dict)
    """By model: `input` and `output`, in dollars per million tokens."""
    max_output_tokens: int = 4096
    timeout: float = 120.0
    retries: int = 2

    def __post_init__(self) -> None:
        if self.provider not in ("", *PROVIDERS):
            raise UsageError(f"the setting llm_provider must be {' or '.join(PROVIDERS)}")
        if self.provider == "openai" and not (self.base_url and self.model):
            raise UsageError('with provider = "openai", set base_url and model under [llm] in config.toml')
        if self.base_url and not self.base_url.startswith(("http://", "https://")):
            raise UsageError("the setting llm_base_url must start with https:// or http://")
        if self.provider == "xai" and (self.base_url or self.api_key or self.tls):
            raise UsageError('with provider = "xai", the host and api_key belong under [xai] in config.toml')
        for model, price in self.prices.items():
            if not _is_price(price):
                raise UsageError(f'write the price of a model as "{model}" = {{ input = 1.25, output = 2.5 }}')


@dataclass(frozen=True)
class Xai:
    SECTION: ClassVar[str] = "xai"
    api_key: str = ""
    host: str = "api.x.ai"
    insecure: bool = False
    """Without TLS, for a stand-in or a proxy on this machine."""
    model: str = "grok-4.3"
    timeout: float = 120.0

    @property
    def key_reference(self) -> str:
        return self.api_key or "env:XAI_API_KEY"


class ModelFailed(GraftworkError):
    pass


class ModelBusy(ModelFailed, TransientError):
    pass


def configured(engine: Engine) -> bool:
    return bool(engine.settings.read(Llm).provider)


def available(engine: Engine) -> bool:
    """Whether a model is configured and this caller may pay for it."""
    return "spend" in engine.actor.rights and configured(engine)


def model_name(engine: Engine, preference: str = "economy") -> str:
    config = engine.settings.read(Llm)
    if preference not in (*PREFERENCES, *config.models):
        raise UsageError(f"the model preference {preference!r} is unknown; name its model under [llm.models]")
    return config.models.get(preference) or config.model or engine.settings.read(Xai).model


def ask(
    engine: Engine, instructions: str, prompt: str, output_type: type[T], purpose: str, preference: str = "economy"
) -> T:
    """One validated answer, charged to the daily budget under `purpose`. Every failure is a GraftworkError."""
    require(engine)
    from graftwork.llm import models

    return models.finish(models.answer(engine, instructions, prompt, output_type, purpose, preference))


def require(engine: Engine) -> None:
    if not configured(engine):
        raise UsageError("no language model is configured; set provider under [llm] in config.toml")
    errors.require("pydantic_ai", "llm")


def estimate(engine: Engine, characters: int, preference: str = "economy") -> float:
    """Dollars that one question of this length is likely to cost."""
    return cost(engine, model_name(engine, preference), characters // CHARACTERS_PER_TOKEN, USUAL_OUTPUT_TOKENS)


def cost(engine: Engine, model: str, input_tokens: int, output_tokens: int) -> float:
    known = known_cost(engine, model, input_tokens, output_tokens)
    return _at(UNKNOWN_PRICE, input_tokens, output_tokens) if known is None else known


def known_cost(engine: Engine, model: str, input_tokens: int, output_tokens: int) -> float | None:
    """By the configured price; else nothing on the user's own server; else by the list price in genai-prices."""
    if price := engine.settings.read(Llm).prices.get(model):
        return _at(price, input_tokens, output_tokens)
    errors.require("genai_prices", "llm")
    from genai_prices import Usage, calc_price

    from graftwork.llm import endpoint

    if endpoint.is_free(engine, model):
        return 0.0
    try:
        listed = calc_price(Usage(input_tokens=input_tokens, output_tokens=output_tokens), model)
    except LookupError:
        return None
    return float(listed.total_price) or None


def xai_client(engine: Engine) -> "Client":
    """A new client, for the caller to close, whose calls it must put under `spend.charge`.

    It needs no `[llm]` section: a command such as `x_search` is itself the request to use xAI.
    """
    options = xai_options(engine)
    from xai_sdk import Client

    return Client(**options)


def xai_options(engine: Engine) -> dict[str, Any]:
    errors.require("xai_sdk", "llm")
    xai = engine.settings.read(Xai)
    if xai.insecure:
        from graftwork.access.tls import is_loopback

        if not is_loopback(xai.host.rpartition(":")[0].strip("[]")):
            raise UsageError("insecure under [xai] is only for a host and port on this machine; take it out")
    return {
        "api_key": sendable(secret(xai.key_reference), "the api_key of [xai]"),
        "api_host": xai.host,
        "use_insecure_channel": xai.insecure,
        "timeout": xai.timeout,
    }


def is_about_key(refusal: object) -> bool:
    """xAI, like Google, refuses a wrong key as an invalid argument. Only its words tell the two apart."""
    return "api key" in str(refusal).lower()


def sendable(token: Any, what: str) -> str:
    """The token, if a header can hold it. A library that is given a bad header repeats it in its error."""
    if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token):
        raise UsageError(f"{what} holds a space, a line break or a character outside ASCII")
    return token


def _is_price(price: object) -> bool:
    if not isinstance(price, dict) or price.keys() != UNKNOWN_PRICE.keys():
        return False
    return all(isinstance(usd, int | float) and usd >= 0 for usd in price.values())


def _at(price: dict[str, float], input_tokens: int, output_tokens: int) -> float:
    return (price["input"] * input_tokens + price["output"] * output_tokens) / 1e6
