"""Serve the tools to a coding agent, by MCP on standard input and output."""

import signal
from argparse import ArgumentParser, Namespace
from pathlib import Path

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.server import clients, options


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--mode", choices=["condensed", "full", "intent"], help="which tools to list")
    parser.add_argument("--rights", help="from read,write,spend,admin (default: read,write)")
    parser.add_argument("--allow", action="append", default=[], metavar="FOLDER", help="let it ingest from here too")
    parser.add_argument(
        "--print-config",
        type=lambda name: "claude-code" if name == "claude" else name,
        choices=clients.CLIENTS,
        metavar="CLIENT",
        help=f"print the entry for a client's config, and exit: {', '.join(clients.CLIENTS)}",
    )


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    folders = [*options.project_folders(engine), *arguments.allow]
    if arguments.print_config:
        _print_config(engine, arguments, folders, terminal)
        return
    from graftwork.server import running

    options.apply_flags(engine, folders, mcp_tool_mode=arguments.mode, mcp_rights=arguments.rights)
    # Python's own handler would wait for the next line of input before it stopped.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    running.run_stdio(engine)


def _print_config(engine: Engine, arguments: Namespace, folders: list[Path | str], terminal: Terminal) -> None:
    flags = []
    if arguments.mode:
        flags += ["--mode", arguments.mode]
    if arguments.rights:
        flags += ["--rights", ",".join(sorted(options.rights_named([arguments.rights])))]
    for folder in dict.fromkeys(Path(folder).expanduser().resolve() for folder in folders):
        flags += ["--allow", str(folder)]
    config = clients.config(engine, arguments.print_config, flags)
    terminal.show(config.value, lambda _: [config.text])
    terminal.say("\n".join(config.advice))
