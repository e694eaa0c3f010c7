"""Tells whether an OpenAI-compatible endpoint is a server that runs the model itself."""

from typing import Literal

import httpx2

from graftwork import llm
from graftwork.access import tls
from graftwork.core.engine import Engine

Server = Literal["ollama", "llama.cpp", "other"]
SECONDS = 3


def server(engine: Engine) -> Server:
    """By what its front page says. One that needs a key is taken for a hosted service, and is not asked."""
    config = engine.settings.read(llm.Llm)
    base_url = config.base_url.rstrip("/")
    if config.provider != "openai" or config.api_key or not base_url.endswith("/v1"):
        return "other"

    def ask() -> Server:
        page = httpx2.get(base_url.removesuffix("v1"), verify=tls.context(engine, config.tls), timeout=SECONDS)
        if page.text.startswith("Ollama is running"):
            return "ollama"
        return "llama.cpp" if page.headers.get("server") == "llama.cpp" else "other"

    try:
        return engine.cached("the model's server", base_url, ask)
    except httpx2.HTTPError:
        return "other"


def is_free(engine: Engine, model: str) -> bool:
    """An address on this machine proves nothing: it may be a proxy for a paid service, as Ollama is for its cloud."""
    return server(engine) != "other" and not model.endswith("cloud")
