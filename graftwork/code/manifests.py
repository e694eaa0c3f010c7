"""What a manifest says about its package. Each is read as data: nothing in it is run."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import orjson

from graftwork.errors import SourceError, reason


class Manifest(NamedTuple):
    ecosystem: str
    name: str
    description: str
    dependencies: dict[str, str]
    """The version that is asked of each, which may be empty."""
    aliases: dict[str, list[str]]
    """Import prefixes that stand for paths, which are relative to the manifest."""


REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:([<>=!~(][^;#\\]*)|[@;#\\]|$)")
JSON_EXTRAS = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)
TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])')


def package_id(ecosystem: str, name: str) -> str:
    return f"package:{ecosystem}:{name}"


def is_manifest(path: str) -> bool:
    return NAMES.search(path) is not None


def parse(path: str, text: str) -> Manifest:
    read = next(read for pattern, read in READERS.items() if re.search(f"(?:^|/)(?:{pattern})$", path))
    try:
        return read(text)
    except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError) as error:
        raise SourceError(f"it is not a valid manifest ({reason(error)})") from error


def _manifest(ecosystem: str, about: dict[str, Any], dependencies: Iterable[tuple[str, Any]]) -> Manifest:
    versions = {name: _string(ask.get("version") if isinstance(ask, dict) else ask) for name, ask in dependencies}
    return Manifest(ecosystem, _string(about.get("name")), _string(about.get("description")), versions, {})


def _string(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _python(about: dict[str, Any], lines: Iterable[Any], tables: Iterable[dict[str, Any]] = ()) -> Manifest:
    listed = [(found[1], found[2]) for line in lines if (found := REQUIREMENT.match(_string(line)))]
    listed += [entry for table in tables for entry in table.items() if entry[0] != "python"]
    return _manifest("pypi", about, [(re.sub(r"[-_.]+", "-", name).lower(), version) for name, version in listed])


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def _json(text: str) -> dict[str, Any]:
    """With the comments and trailing commas that tsconfig files have."""
    return dict(orjson.loads(TRAILING_COMMA.sub(r"\1", JSON_EXTRAS.sub(r"\1", text))))


def _pyproject(text: str) -> Manifest:
    data = _toml(text)
    project, poetry = data.get("project", {}), data.get("tool", {}).get("poetry", {})
    groups = [project.get("dependencies", []), *project.get("optional-dependencies", {}).values()]
    groups += data.get("dependency-groups", {}).values()
    tables = [group.get("dependencies", {}) for group in (poetry, *poetry.get("group", {}).values())]
    tables += [data.get("packages", {}), data.get("dev-packages", {})]  # a Pipfile
    return _python(project or poetry, [line for group in groups for line in group], tables)


def _setup_cfg(text: str) -> Manifest:
    lists = re.findall(r"(?m)^install_requires[ \t]*=(.*(?:\n[ \t]+.*)*)", text)
    about = dict(reversed(re.findall(r"(?m)^(name|description)[ \t]*=(.*)", text)))
    return _python(about, "\n".join(lists).splitlines())


def _setup_py(text: str) -> Manifest:
    listed = re.search(r"""(?i)install_requires\s*=\s*[\[(]((?:"[^"\n]*"|'[^'\n]*'|#.*|[\s,])*+)""", text)
    about = dict(re.findall(r"""\b(name|description)\s*=\s*["']([^"'\n]*)""", text.rpartition("setup(")[2])[::-1])
    return _python(about, [found[1] for found in re.findall(r"""(["'])(.*?)\1""", listed[1] if listed else "")])


def _package_json(text: str) -> Manifest:
    data = _json(text)
    tables = [data.get(kind) or {} for kind in ("devDependencies", "peerDependencies", "optionalDependencies")]
    tables.append(data.get("dependencies") or {})
    return _manifest("npm", data, [entry for table in tables for entry in table.items()])


def _tsconfig(text: str) -> Manifest:
    options = _json(text).get("compilerOptions", {})
    base = options.get("baseUrl", ".")
    aliases = {prefix: [f"{base}/{path}" for path in paths] for prefix, paths in options.get("paths", {}).items()}
    return Manifest("npm", "", "", {}, ({"*": [f"{base}/*"]} if "baseUrl" in options else {}) | aliases)


def _composer(text: str) -> Manifest:
    data = _json(text)
    required = (data.get("require-dev") or {}) | (data.get("require") or {})
    return _manifest("composer", data, [entry for entry in required.items() if "/" in entry[0]])


def _go_mod(text: str) -> Manifest:
    blocks = "\n".join(map("".join, re.findall(r"(?m)^require\s*(?:\(([^)]*)\)|(.*))", text)))
    required = re.findall(r"(?m)^\s*([\w.~/-]+)[ \t]+(v\S+)(?!.*// indirect)", blocks)
    module = re.search(r'(?m)^module\s+"?([^\s"]+)', text)
    return _manifest("go", {"name": module and module[1]}, required)


def _cargo(text: str) -> Manifest:
    data = _toml(text)
    holders = data, data.get("workspace", {}), *data.get("target", {}).values()
    tables = [holder.get(f"{kind}dependencies", {}) for holder in holders for kind in ("dev-", "build-", "")]
    return _manifest("cargo", data.get("package", {}), [entry for table in tables for entry in table.items()])


def _tags(text: str) -> dict[str, str]:
    """The first text of each XML element."""
    return dict(reversed(re.findall(r"<(\w+)>([^<]*)</\1>", text)))


def _pom(text: str) -> Manifest:
    text = re.sub(r"(?s)<!--.*?-->|<parent>.*?</parent>", "", text)
    listed = map(_tags, re.findall(r"(?s)<dependency>(.*?)</dependency>", text))
    about = {"name": _tags(text).get("artifactId"), "description": _tags(text).get("description")}
    return _manifest("maven", about, [(f"{d.get('groupId')}:{d.get('artifactId')}", d.get("version")) for d in listed])


def _listing(ecosystem: str, pattern: str) -> Callable[[str], Manifest]:
    return lambda text: _manifest(ecosystem, {}, re.findall(pattern, text))


READERS: dict[str, Callable[[str], Manifest]] = {
    r"pyproject\.toml|Pipfile": _pyproject,
    r"setup\.cfg": _setup_cfg,
    r"setup\.py": _setup_py,
    r"(?:[\w-]*requirements[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)": lambda text: _python({}, text.splitlines()),
    r"package\.json": _package_json,
    r"[tj]sconfig(?:\.\w+)?\.json": _tsconfig,
    r"composer\.json": _composer,
    r"go\.mod": _go_mod,
    r"Cargo\.toml": _cargo,
    r"pom\.xml": _pom,
    r"build\.gradle(?:\.kts)?": _listing(
        "maven", r"""(?m)^\s*\w*(?:[iI]mplementation|[aA]pi|Only)\s*\(?["']([\w.-]+:[\w.-]+):?([^"']*)"""
    ),
    r"Gemfile|[\w.-]+\.gemspec": _listing(
        "gem", r"""(?m)^\s*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["'](?:,\s*["']([^"']*))?"""
    ),
    r"[\w.-]+\.csproj": _listing("nuget", r'<PackageReference\s+Include="([^"]+)"(?:\s+Version="([^"]*))?'),
}
NAMES = re.compile(f"(?:^|/)(?:{'|'.join(READERS)})$")
