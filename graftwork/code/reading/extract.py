"""From one file's text to its definitions and facts."""

from typing import NamedTuple

from tree_sitter import Node

from graftwork.code.facts import (
    CALLABLE,
    CLASS,
    EXTENSION,
    FILE,
    FIRST,
    FUNCTION,
    INSTANCE,
    SEQUENCE,
    UNKNOWN,
    Body,
    Facts,
    Symbol,
    Term,
)
from graftwork.code.languages.description import Language
from graftwork.code.reading.bindings import bind
from graftwork.code.reading.captures import Matches
from graftwork.code.reading.outline import Definition, Draft, Outline
from graftwork.code.reading.scopes import Scopes
from graftwork.code.reading.sites import sites_of


class Extracted(NamedTuple):
    doc: str
    definitions: list[Definition]
    facts: Facts
    body: Body


def extract(language: Language, source: bytes) -> Extracted:
    matches = Matches(language, source)
    scopes = Scopes(language, source)
    outline = Outline(scopes, matches)
    for node in matches.nodes("statement"):
        language.statements[node.type](scopes, node)
    bind(scopes, matches, outline)
    facts = _facts(scopes, matches, outline)  # first, so that its table holds no term that only the body needs
    sites = sites_of(scopes, matches, outline)
    body = Body(list(scopes.terms.positions)[len(facts.terms) :], sites, outline.marked_tests())
    scopes.release()
    return Extracted(outline.doc, outline.definitions, facts, body)


def _facts(scopes: Scopes, matches: Matches, outline: Outline) -> Facts:
    _add_bases(scopes, matches, outline)
    _add_returns(scopes, matches, outline)
    symbols = [_symbol(scopes, draft) for draft in outline.drafts]
    exports = scopes.final(scopes.top)
    for name, value in scopes.exports.items():
        exports[name] = value()
    if scopes.language.shares_folder:
        exports = {name: term for name, term in exports.items() if name not in scopes.imported}
    wildcards = [value() for value in scopes.wildcards]
    return Facts(list(scopes.terms.positions), symbols, exports, wildcards)


def _add_bases(scopes: Scopes, matches: Matches, outline: Outline) -> None:
    for node in matches.nodes("base"):
        scope = scopes.at(node.start_byte)
        if scope.subject in outline.classes and (base := scopes.term(node, scope.start)):
            outline.classes[scope.subject].bases += (base,)
            scope.has_bases = True


def _add_returns(scopes: Scopes, matches: Matches, outline: Outline) -> None:
    for role in "return", "yield":
        for node in matches.nodes(role):
            start = node.start_byte
            scope = scopes.at(start)
            if scope.kind != FUNCTION or scope.symbol == FILE:
                continue
            term = scopes.term(node, start)
            if role == "yield":
                term = scopes.terms.of(SEQUENCE, term)
            if term:
                outline.drafts[scope.symbol].returns.append(term)


def _symbol(scopes: Scopes, draft: Draft) -> Symbol:
    terms = scopes.terms
    if draft.kind in CALLABLE:
        declared = _instance(scopes, draft.node.child_by_field_name(scopes.language.return_field))
        hands = {key: _instance(scopes, type) for key, type in draft.scope.hands.items()}
        returned = terms.either([declared, terms.either(draft.returns)], FIRST)
        return Symbol(draft.kind, draft.key, returned, (), hands, _shape(scopes, draft))
    members = scopes.final(draft.scope)
    for name, values in draft.assigned.items():
        members[name] = terms.either([members.get(name, UNKNOWN), *(value() for value in values)])
    owner = scopes.term(draft.node, draft.node.start_byte) if draft.kind == EXTENSION else UNKNOWN
    return Symbol(draft.kind, draft.key, owner, draft.bases, members, _shape(scopes, draft))


def _shape(scopes: Scopes, draft: Draft) -> str:
    """Only methods and classes are ever compared, unless functions have prototypes."""
    language = scopes.language
    if language.includes:
        return language.shape(draft.node) if draft.kind in CALLABLE else ""
    if draft.kind == CLASS:
        return language.class_shape(draft.node)
    return language.shape(draft.node) if draft.kind == FUNCTION and "." in draft.key else ""


def _instance(scopes: Scopes, type: Node | None) -> Term:
    return scopes.terms.of(INSTANCE, scopes.term(type, type.start_byte)) if type else UNKNOWN
