"""In C and C++ a header declares a function and another file defines it. Links go to the definition."""

from graftwork.code.facts import FUNCTION, PROTOTYPE, STATIC, unnumbered
from graftwork.code.kinds import is_test
from graftwork.code.languages import family_of
from graftwork.code.linking.members import included, includes
from graftwork.code.linking.resolver import Resolver
from graftwork.code.linking.values import File, Place


def definitions(resolver: Resolver, prototype: Place) -> list[Place]:
    """There may be one for each platform. Among several, each further rule applies only if it leaves any."""
    header, position = prototype

    def sees_header(place: Place) -> bool:
        file = place[0]
        return file is header or header.path in includes(resolver, file) or header in included(resolver, file)

    def has_same_parameters(place: Place) -> bool:
        return _parameters(place) == _parameters(prototype)

    def is_no_stand_in(place: Place) -> bool:
        return is_test(header.path) or not is_test(place[0].path)

    found = _namesakes(resolver, prototype)
    if "." in header.symbols[position].key:  # a method cannot be defined out of sight of its class
        found = list(filter(sees_header, found))
    for rule in sees_header, has_same_parameters, is_no_stand_in:
        if len(found) > 1:
            found = list(filter(rule, found)) or found
    return found


def _namesakes(resolver: Resolver, prototype: Place) -> list[Place]:
    """The functions of its name that a linker would see."""
    header, position = prototype
    name = resolver.name_of(prototype)
    _read_ahead(resolver, header)
    found = []
    for path, key in resolver.functions_named([name])[name]:
        if family_of(path) == "c" and _is_same_name(header.symbols[position].key, key):
            file, at = resolver.place(path, key)
            symbol = file.symbols[at]
            if symbol.kind == FUNCTION and (file is header or not symbol.shape.startswith(STATIC)):
                found.append((file, at))
    return found


def _read_ahead(resolver: Resolver, header: File) -> None:
    """Ask the store once for all that a header declares."""
    if header.path not in resolver.library.headers_read:
        resolver.library.headers_read.add(header.path)
        places = [(header, position) for position, symbol in enumerate(header.symbols) if symbol.kind == PROTOTYPE]
        resolver.library.functions_named({resolver.name_of(place) for place in places})


def _is_same_name(declared: str, defined: str) -> bool:
    """A definition may leave out the classes around its own, and may spell out a namespace."""
    *declared_holders, _ = unnumbered(declared).split(".")
    *defined_holders, _ = unnumbered(defined).split(".")
    if not declared_holders:
        return not defined_holders or defined_holders[-1].islower()
    return declared_holders[-1:] == defined_holders[-1:]


def _parameters(place: Place) -> str:
    file, position = place
    return file.symbols[position].shape.removeprefix(STATIC)
