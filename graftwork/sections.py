"""Every section of the settings. Each is declared beside the code that reads it, and found here by its `SECTION`."""

import re
from collections.abc import Collection, Iterable
from dataclasses import fields
from functools import cache
from importlib import import_module
from pathlib import Path

from graftwork.core.settings import General, Section, flag_name
from graftwork.errors import UsageError

DECLARATION = re.compile(rb'\n    SECTION: ClassVar\[str\] = "(\w*)"')


def every() -> list[type[Section]]:
    return [_load(name) for name in _modules()]


def flag_names(sections: Iterable[type[Section]]) -> set[str]:
    return {flag_name(section, field.name) for section in sections for field in fields(section)}


def check_names(given: Collection[str]) -> None:
    """Raise UsageError for a name that is no setting. Only the sections that the names begin with are loaded."""
    for name in sorted(set(given) - flag_names([General])):
        likely = [_load(section) for section in _modules() if name.startswith(f"{section}_")]
        if name not in flag_names(likely):
            raise UsageError(f"unknown setting {name}{hint(name, flag_names(every()))}")


def hint(name: str, known: Collection[str]) -> str:
    """A closing clause that names the nearest known name, if any is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(name, known, 1)
    return f"; did you mean {nearest[0]}?" if nearest else ""


@cache
def _modules() -> dict[str, str]:
    """The module that declares each section. The source is searched, since importing it all takes seconds."""
    package = Path(__file__).parent
    found = {}
    for path in sorted(package.rglob("*.py")):
        parts = path.relative_to(package.parent).with_suffix("").parts
        for section in DECLARATION.findall(path.read_bytes()):
            found[section.decode()] = ".".join(parts).removesuffix(".__init__")
    return found


def _load(name: str) -> type[Section]:
    declared = vars(import_module(_modules()[name])).values()
    return next(value for value in declared if isinstance(value, type) and getattr(value, "SECTION", None) == name)
