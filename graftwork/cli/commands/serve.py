"""Serve the review page, the HTTP API and MCP."""

import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine

TEXT_BROWSERS = {"www-browser", "links", "elinks", "lynx", "w3m"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, help="default: 8765; 0 takes any free port")
    parser.add_argument("--allow", action="append", default=[], metavar="FOLDER", help="let callers ingest from here")
    parser.add_argument("--no-open", action="store_true", help="do not open the page in a browser")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    from graftwork.server import options, running

    def listening(address: str, link: str) -> None:
        terminal.say(f"Serving at {address}, with MCP at /mcp. `graftwork token show` prints the token.")
        if terminal.as_json:
            terminal.print_json({"url": address})
        # Anywhere but at a terminal, the link would end up in a log.
        if sys.stderr.isatty():
            terminal.say(f"This link signs a browser in, once: {link}")
            if not arguments.no_open:
                threading.Thread(target=_open, args=[link], daemon=True).start()

    options.apply_flags(engine, arguments.allow, server_host=arguments.host, server_port=arguments.port)
    running.run_http(engine, listening)


def _open(link: str) -> None:
    try:
        browser = webbrowser.get()
    except webbrowser.Error:
        return
    if browser.name not in TEXT_BROWSERS:
        browser.open(link)
