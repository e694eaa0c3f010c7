"""pyproject.toml, Pipfile, setup.cfg and setup.py."""

import configparser
import re
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, Lines, as_list, python_name, runtime_entry, string
from graftwork.code.manifests.requirements import parse_line
from graftwork.code.manifests.setup_script import setup_arguments

DEV_GROUP = re.compile(
    r"(?i)(?<![a-z])(?:dev(?:el(?:op(?:ment)?)?)?|test(?:s|ing)?|docs?|documentation|lint(?:ing|ers?)?|typ(?:ing|es)"
    r"|mypy|ci|qa|bench(?:marks?)?|coverage|release|style)(?![a-z])"
)
INDEX_VARIABLES = re.compile(r"(?:PIP|UV)_(?:(?:EXTRA_)?INDEX_URL|(?:DEFAULT_)?INDEX|FIND_LINKS)|PDM_PYPI_URL")
Table = dict[str, Any]


def pyproject(text: str) -> Declaration:
    data = tomllib.loads(text)
    lines = Lines(text)
    project = data.get("project", {})
    tool = data.get("tool", {})
    poetry = tool.get("poetry", {})
    uv = tool.get("uv", {})

    entries = _listed(project.get("dependencies", []), lines, dev=False)
    entries += _extras(project.get("optional-dependencies", {}), lines)
    for group in _dev_groups(data):
        entries += _listed(group, lines, dev=True)
    entries += _poetry_entries(poetry, lines)

    indexes = [*uv.get("index", []), *poetry.get("source", []), *tool.get("pdm", {}).get("source", [])]
    indexes += tool.get("rye", {}).get("sources", [])
    searched = origins.of_indexes([*_searched_urls(indexes), *_uv_urls(uv), *_hatch_urls(tool.get("hatch", {}))])
    sources = {python_name(name): source for name, source in uv.get("sources", {}).items()}
    entries += [_with_source(Entry(name, direct=False), source, indexes) for name, source in sources.items()]

    python = project.get("requires-python") or poetry.get("dependencies", {}).get("python")
    entries += runtime_entry("python", python, lines.of(r"^requires-python\b", r"^python[ \t]*="))
    about = poetry | project
    name = string(about.get("name"))
    return Declaration("pypi", entries, name, string(about.get("description")), searched=searched)


def pipfile(text: str) -> Declaration:
    data = tomllib.loads(text)
    lines = Lines(text)
    indexes = data.get("source", [])
    entries = [
        *_tabled(data.get("packages", {}), lines, False, indexes),
        *_tabled(data.get("dev-packages", {}), lines, True, indexes),
    ]
    requires = data.get("requires", {})
    minor = string(requires.get("python_version"))
    line = lines.of(r"^python_(?:full_)?version\b")
    entries += runtime_entry("python", minor and f"=={minor}.*", line, string(requires.get("python_full_version")))
    return Declaration("pypi", entries, searched=origins.of_indexes(_searched_urls(indexes[:1])))


def setup_cfg(text: str) -> Declaration:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message) from error
    arguments: Table = {}
    for section in filter(parser.has_section, ("metadata", "options")):
        arguments |= parser[section]
    if "options.extras_require" in parser:
        arguments["extras_require"] = dict(parser["options.extras_require"])
    return _setuptools(arguments, Lines(text))


def setup_py(text: str) -> Declaration:
    return _setuptools(setup_arguments(text), Lines(text))


def _setuptools(arguments: Table, lines: Lines) -> Declaration:
    entries = _listed(arguments.get("install_requires"), lines, dev=False)
    entries += _listed(arguments.get("tests_require"), lines, dev=True)
    if isinstance(extras := arguments.get("extras_require"), dict):
        entries += _extras(extras, lines)
    entries += runtime_entry("python", arguments.get("python_requires"), lines.of(r"\bpython_requires\b"))
    return Declaration("pypi", entries, string(arguments.get("name")), string(arguments.get("description")))


def _listed(requirements: Any, lines: Lines, dev: bool) -> list[Entry]:
    entries = []
    for requirement in map(string, as_list(requirements)):
        if entry := parse_line(requirement, dev=dev):
            written = re.escape(re.split(r"[;\"']", requirement)[0].strip())
            line = lines.of(rf"""(?<!name = )["']{written}\s*["';]""", rf"(?:^|=)[ \t]*{written}[ \t]*(?:[;#]|$)")
            entries.append(entry._replace(line=line))
    return entries


def _extras(extras: Table, lines: Lines) -> list[Entry]:
    entries = []
    for name, requirements in extras.items():
        entries += _listed(requirements, lines, dev=DEV_GROUP.search(name) is not None)
    return entries


def _dev_groups(data: Table) -> Iterator[Any]:
    tool = data.get("tool", {})
    yield from data.get("dependency-groups", {}).values()
    yield from tool.get("pdm", {}).get("dev-dependencies", {}).values()
    yield tool.get("uv", {}).get("dev-dependencies")


def _poetry_entries(poetry: Table, lines: Lines) -> list[Entry]:
    indexes = poetry.get("source", [])
    entries = _tabled(poetry.get("dependencies", {}), lines, False, indexes)
    entries += _tabled(poetry.get("dev-dependencies", {}), lines, True, indexes)
    for name, group in poetry.get("group", {}).items():
        entries += _tabled(group.get("dependencies", {}), lines, name != "main", indexes)
    return entries


def _tabled(table: Table, lines: Lines, dev: bool, indexes: list[Table]) -> list[Entry]:
    """Poetry's and Pipenv's form: a range, a table, or a list of tables for several environments."""
    entries = []
    for name, asked in table.items():
        if name == "python":
            continue
        choices = asked if isinstance(asked, list) else [asked]
        ranges = [string(choice.get("version") if isinstance(choice, dict) else choice) for choice in choices]
        line = lines.of_key(name, after=r"^\[(?:tool\.poetry\..*dependencies|(?:dev-)?packages)")
        without_extras = name.partition("[")[0]
        entry = Entry(python_name(without_extras), " || ".join(filter(None, ranges)), line=line, dev=dev)
        entries.append(_with_source(entry, choices, indexes))
    return entries


def _with_source(entry: Entry, sources: Any, indexes: list[Table]) -> Entry:
    for source in sources if isinstance(sources, list) else [sources]:
        if isinstance(source, dict) and (origin := source_origin(source, indexes)):
            return entry._replace(origin=origin)
    return entry


def source_origin(source: Table, indexes: Iterable[Table]) -> str:
    if source.keys() & {"path", "workspace", "file"}:
        return origins.PATH
    if source.keys() & {"git", "url", "hg", "svn"}:
        return origins.REPOSITORY
    name = string(source.get("index") or source.get("source"))
    for index in indexes:
        if index.get("name") == name and "url" in index:
            return origins.of_index(index["url"])
    return "" if name.lower() in ("", "pypi") else origins.named_index(name)


def _searched_urls(indexes: list[Table]) -> list[str]:
    """Of the indexes that may serve any package, as against only those that name it."""
    searched = [index for index in indexes if not index.get("explicit") and index.get("priority") != "explicit"]
    return [index["url"] for index in searched if index.get("url")]


def _uv_urls(uv: Table) -> Iterator[str]:
    """`uv pip` has settings of its own."""
    for settings in (uv, uv.get("pip", {})):
        for key in ("index-url", "extra-index-url", "find-links"):
            yield from as_list(settings.get(key))


def _hatch_urls(hatch: Table) -> Iterator[str]:
    """Hatch names an index by the installer's environment variables."""
    for environment in hatch.get("envs", {}).values():
        for name, value in environment.get("env-vars", {}).items():
            if INDEX_VARIABLES.fullmatch(name):
                yield from string(value).split()
