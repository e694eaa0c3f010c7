"""Serve the tools to a coding agent, by MCP on standard input and output."""

import signal
from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--mode", choices=["condensed", "full", "intent"], help="which tools to list")
    parser.add_argument("--rights", help="from read,write,spend,admin (default: read,write)")
    parser.add_argument("--allow", action="append", default=[], metavar="FOLDER", help="let it ingest from here too")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    from graftwork.server import options, running

    folders = [*running.project_folders(engine), *arguments.allow]
    options.apply_flags(engine, folders, mcp_tool_mode=arguments.mode, mcp_rights=arguments.rights)
    # Python's own handler would wait for the next line of input before it stopped.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    running.run_stdio(engine)
