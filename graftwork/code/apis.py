"""Finds the outside API that a user or an agent asks about, and its uses."""

from graftwork.code.facts import api_id
from graftwork.code.languages import family_of
from graftwork.code.uses import SEPARATORS, Use, Uses, parts_of
from graftwork.graph.model import Node

LABEL = "OutsideApi"


def apis_named(uses: Uses, asked: str) -> list[Node]:
    """What `ReadAll`, `ioutil.ReadAll`, `ioutil` or an id may mean. A module need not have a node of its own."""
    language = ""
    if asked.startswith("outside:"):
        language, _, asked = asked.removeprefix("outside:").partition(":")
    wanted = parts_of(asked)
    containing = uses.names_containing(asked)
    names = [name for name in containing if name in uses.sure_names] or containing
    found: set[tuple[str, str]] = set()
    for name in names:
        families = {family_of(path) for path in uses.files_using([name])}
        found.update((family, _cut_after(name, wanted)) for family in families if language in ("", family))
    whole = {(family, name) for family, name in found if parts_of(name) == wanted}
    return [_node(family, name) for family, name in sorted(whole or found)]


def uses_of(uses: Uses, api: Node) -> list[Use]:
    """Of it and of all that is in it. For a member, also those on a receiver whose type is not known."""
    names = uses.names_under(api.name)
    *holders, last = parts_of(api.name)
    if holders and holders[-1][:1].isupper():
        names += [name for name in uses.names_ending(last) if _has_unknown_receiver(uses, name)]
    return [use for use in uses.of(names) if family_of(use.path) == api.props["language"]]


def _has_unknown_receiver(uses: Uses, name: str) -> bool:
    holder = name.rpartition(".")[0]
    return name not in uses.sure_names and (not holder or holder.endswith("()"))


def _cut_after(name: str, wanted: list[str]) -> str:
    """The name up to the end of the wanted parts."""
    steps = parts_of(name)
    ends = [separator.start() for separator in SEPARATORS.finditer(name)] + [len(name)]
    last = next(end for end in range(len(wanted), len(steps) + 1) if steps[end - len(wanted) : end] == wanted)
    return name[: ends[last - 1]]


def _node(language: str, name: str) -> Node:
    return Node(api_id(language, name), LABEL, {"name": name, "language": language})
