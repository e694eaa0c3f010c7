"""Queue each watch when it is due, until stopped."""

import logging
from argparse import Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.workers import loop
from graftwork.workers.scheduler import schedule
from graftwork.workers.supervisor import stop_on_signal


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    logging.basicConfig(format="graftwork scheduler: %(message)s")
    engine.store.revision()  # a store that is set up wrongly should fail here, once
    with loop.background(engine):
        schedule(engine, stop_on_signal())
    terminal.show({"stopped": True}, lambda _: [])
