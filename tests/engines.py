"""For tests that both call tools and look inside. `Graftwork` itself shows only the tools."""

from graftwork import Graftwork, tools
from graftwork.core.engine import Engine, engine_of
from graftwork.methods import Methods
from graftwork.workers import attach


class EngineWithTools(Engine):
    """An engine that also has the methods of `Graftwork`."""

    __getattr__ = Methods.__getattr__
    __enter__ = Graftwork.__enter__
    __exit__ = Graftwork.__exit__

    def call(self, tool, /, **arguments):
        return tools.execute(self, tool, arguments)


def open_engine(store=None, **settings):
    engine = EngineWithTools(engine_of(Graftwork(store, **settings)).settings, tools)
    attach(engine)
    return engine
