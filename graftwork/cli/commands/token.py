"""Show the server's token, or add, list and revoke tokens with fewer rights."""

from argparse import ArgumentParser, Namespace

from graftwork.access import policy
from graftwork.access.grants import record_revocation
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.server import tokens
from graftwork.server.options import rights_named


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("show", help="print the owner's token, which has every right (the default)")
    add = actions.add_parser("add", help="make a token and print it, this once")
    add.add_argument("name")
    add.add_argument("--rights", nargs="+", default=["read"], help="from read, write, spend, admin (default: read)")
    actions.add_parser("list", help="list the added tokens")
    actions.add_parser("revoke", help="end an added token, its jobs and its watches at once").add_argument("name")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    settings = engine.settings
    if arguments.action == "list":
        grants = tokens.grants(settings)
        lines = [f"{grant['name']}  {','.join(grant['rights'])}  {grant['created_at']}" for grant in grants]
        terminal.show({"tokens": grants}, lambda _: lines or ["None. Add one with `graftwork token add NAME`."])
    elif arguments.action == "revoke":
        tokens.revoke(settings, arguments.name)
        record_revocation(engine, arguments.name)
        terminal.show({"revoked": arguments.name}, lambda _: [f"Revoked {arguments.name}."])
    else:
        if arguments.action == "add":
            token = tokens.add(settings, arguments.name, rights_named(arguments.rights), policy.tenant(engine))
        else:
            token = tokens.owner_token(settings)
        terminal.show({"token": token}, lambda _: [token])
