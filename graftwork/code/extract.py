"""From one file's text to its definitions and facts."""

from typing import NamedTuple

from tree_sitter import Node

from graftwork.code.bindings import bind
from graftwork.code.captures import Matches
from graftwork.code.facts import (
    EXTENSION,
    FILE,
    FIRST,
    FUNCTION,
    INSTANCE,
    PROPERTY,
    SEQUENCE,
    UNKNOWN,
    Facts,
    Symbol,
    Term,
)
from graftwork.code.languages.description import Language
from graftwork.code.outline import Definition, Draft, Outline
from graftwork.code.scopes import Scopes

Sites = dict[tuple[int, Term], None]
"""An ordered set of a symbol's position and a term."""


class Extracted(NamedTuple):
    doc: str
    definitions: list[Definition]
    facts: Facts


def extract(language: Language, source: bytes) -> Extracted:
    matches, scopes = Matches(language, source), Scopes(language, source)
    outline = Outline(scopes, matches)
    for node in matches.nodes("statement"):
        language.statements[node.type](scopes, node)
    bind(scopes, matches, outline)
    _add_bases(scopes, matches, outline)
    _add_returns(scopes, matches, outline)
    calls = _calls(scopes, matches, outline)
    uses = [use for use in _uses(scopes, matches, outline) if use[1] and use not in calls]
    symbols = [_symbol(scopes, draft) for draft in outline.drafts]
    exports = scopes.final(scopes.top) | {name: value() for name, value in scopes.exports.items()}
    if language.shares_folder:
        exports = {name: term for name, term in exports.items() if name not in scopes.imported}
    wildcards, imports = [value() for value in scopes.wildcards], list(dict.fromkeys(scopes.imports))
    facts = Facts(list(scopes.terms.positions), symbols, exports, wildcards, imports, list(calls), uses)
    scopes.release()
    return Extracted(outline.doc, outline.definitions, facts)


def _add_bases(scopes: Scopes, matches: Matches, outline: Outline) -> None:
    for node in matches.nodes("base"):
        scope = scopes.at(node.start_byte)
        if scope.subject in outline.classes and (base := scopes.term(node, scope.start)):
            outline.classes[scope.subject].bases.append(base)
            scope.has_bases = True


def _add_returns(scopes: Scopes, matches: Matches, outline: Outline) -> None:
    for role in "return", "yield":
        for node in matches.nodes(role):
            scope = scopes.at(at := node.start_byte)
            if scope.kind == FUNCTION and scope.symbol != FILE and (term := scopes.term(node, at)):
                outline.drafts[scope.symbol].returns.append(
                    scopes.terms.of(SEQUENCE, term) if role == "yield" else term
                )


def _calls(scopes: Scopes, matches: Matches, outline: Outline) -> Sites:
    """A decorator's call belongs to what it decorates."""
    calls: Sites = {}
    decorated = {node.start_byte: position for position, node in outline.decorators}
    for role, read in ("call", Scopes.term), ("invocation", scopes.language.callee):
        for node in matches.nodes(role):
            if read and (term := read(scopes, node, at := node.start_byte)):
                calls[decorated[at] if at in decorated else scopes.at(at).symbol, term] = None
    return calls


def _uses(scopes: Scopes, matches: Matches, outline: Outline) -> Sites:
    """Only a name that is defined or imported is worth following, and of `a.b.c` only the whole."""
    uses: Sites = {(position, scopes.term(node, node.start_byte)): None for position, node in outline.decorators}
    names = *scopes.top.names, *scopes.imported, *(definition.name for definition in outline.definitions)
    named = {name.encode() for name in names}
    done = {node.start_byte for node in (*matches.nodes("call"), *matches.nodes("decorator"))}
    done.update(at for at, _ in outline.names_at)
    for node in matches.nodes("use"):
        if (at := node.start_byte) not in done and (node.child_count or scopes.wildcards or node.text in named):
            done.add(at)
            uses[scopes.at(at).symbol, scopes.term(node, at)] = None
    return uses


def _symbol(scopes: Scopes, draft: Draft) -> Symbol:
    terms = scopes.terms
    if draft.kind in (FUNCTION, PROPERTY):
        declared = _instance(scopes, draft.node.child_by_field_name(scopes.language.return_field))
        hands = {key: _instance(scopes, type) for key, type in draft.scope.hands.items()}
        return Symbol(draft.kind, draft.key, terms.either([declared, terms.either(draft.returns)], FIRST), (), hands)
    members = scopes.final(draft.scope)
    for name, values in draft.assigned.items():
        members[name] = terms.either([members.get(name, UNKNOWN), *(value() for value in values)])
    owner = scopes.term(draft.node, draft.node.start_byte) if draft.kind == EXTENSION else UNKNOWN
    return Symbol(draft.kind, draft.key, owner, draft.bases, members)


def _instance(scopes: Scopes, type: Node | None) -> Term:
    return scopes.terms.of(INSTANCE, scopes.term(type, type.start_byte)) if type else UNKNOWN
