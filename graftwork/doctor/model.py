"""The embedder runs and matches the store, and each configured language model answers."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from tempfile import TemporaryDirectory

from graftwork import llm
from graftwork.access import spend
from graftwork.core.engine import Engine
from graftwork.core.settings import Settings
from graftwork.doctor.probe import STORE_FIX, Caution, Probe


def probes(engine: Engine) -> Iterator[Probe]:
    yield Probe("embedder", partial(_embedder, engine), "set model to a folder that holds it, or allow one download")
    if not llm.configured(engine):
        yield Probe("[llm]", lambda: "none is configured, so nothing is spent on one", "")
        return
    preferences = {
        llm.model_name(engine, each): each for each in (*llm.PREFERENCES, *engine.settings.read(llm.Llm).models)
    }
    for name, preference in preferences.items():
        yield Probe(name, partial(_answers, engine, preference), "check the settings under [llm]")
    yield Probe("budget", partial(_budget, engine), STORE_FIX)


def _embedder(engine: Engine) -> str:
    vector = engine.embedder.embed(["A sentence to try."])[0]
    return f"{engine.settings.general.model} gives {len(vector)} dimensions"


def _answers(engine: Engine, preference: str) -> str:
    """Asks for structured output, which every use of the model depends on. That is one small paid request."""
    if not engine.has_store:  # the charge needs a ledger, and the doctor leaves no store behind
        with (
            TemporaryDirectory() as folder,
            closing(Engine(Settings(engine.settings.flags | {"store": folder}), engine.tools)) as scratch,
        ):
            scratch.store.revision()
            return _answers(scratch, preference)
    llm.ask(engine, "This tests the connection.", "Answer true.", bool, "doctor", preference)
    if llm.known_cost(engine, llm.model_name(engine, preference), 1, 1) is None:
        raise Caution("it answers, but is counted as a dear model; give its price under [llm.prices], 0 if it is free")
    return "it answers"


def _budget(engine: Engine) -> str:
    return f"${spend.today(engine):.4f} of today's ${engine.settings.read(spend.Budget).daily_usd:.2f} is spent"
