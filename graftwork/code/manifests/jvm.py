"""What pom.xml and Gradle's build files state plainly. Versions that are set outside the project stay unknown."""

import re
from collections.abc import Mapping

from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, Lines, runtime_entry
from graftwork.text.blanking import blanked

JAVA_PROPERTIES = "maven.compiler.release", "maven.compiler.source", "java.version", "release"
GRADLE_DEPENDENCY = (
    r"""^[ \t]*(?P<kind>\w*(?:[iI]mplementation|[aA]pi|Only|[cC]ompile|Processor|[rR]untime))"""
    r"""\s*\(?\s*(?:\w*[pP]latform\s*\()?"""
    r"""(?:["'](?P<name>[\w.-]+:[\w.-]+):?(?P<version>[^"':@!]*)"""
    r"""|group\s*[:=]\s*["'](?P<group>[\w.-]+)["'],\s*name\s*[:=]\s*["'](?P<artifact>[\w.-]+)["']"""
    r"""(?:,\s*version\s*[:=]\s*["'](?P<named_version>[^"']*))?)"""
)
GRADLE_JAVA = (
    r"(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility\s*=?\s*['\"]?(?:\w+\.VERSION_)?)([\d._]+)"
)
GRADLE_REPOSITORY = re.compile(
    r"""(?s)\bmaven\s*(?:\((?!MavenPublication)\s*(?:url\b)?|\{.*?(?:url|setUrl)\b)"""
    r"""[\s=(]*(?:(?:uri|URI)\()?["']?([^\s"')]+)"""
)
"""A repository's block always has a URL, but other blocks, such as its credentials, may come first."""
GRADLE_VARIABLE = re.compile(r"""\b(\w+)\s*=\s*["']([^"'$\n]+)["']""")
GRADLE_GROUP = re.compile(r"""(?m)(?:^|[{;])[ \t]*(?:project\.)?group[ \t=]+["']([\w.-]+)["'](?![ \t]*[,)])""")
"""As a statement. As an argument, in `exclude(group = "a.b")`, it is another project's."""
VARIABLE = re.compile(r"\$\{([\w.-]+)\}|\$(\w+)")
VERSION = re.compile(r"[\[(]?\d[\w.,+-]*[\])]?")


def pom(text: str) -> Declaration:
    text = blanked(text, r"(?s)<!--.*?-->|<exclusions>.*?</exclusions>|<plugins>.*?</plugins>")
    parent = _tags("".join(re.findall(r"(?s)<parent>.*?</parent>", text)))
    own = _tags(blanked(text, r"(?s)<(parent|dependencies|build|profiles)>.*?</\1>"))
    group = own.get("groupId") or parent.get("groupId", "")
    properties = own | {"project.groupId": group, "project.version": own.get("version") or parent.get("version", "")}

    entries = _pom_dependencies(text, properties)
    if key := next((key for key in JAVA_PROPERTIES if key in properties), ""):
        entries += _java(expanded(properties[key], properties), Lines(text).of(f"<{re.escape(key)}>"))
    repositories = "".join(re.findall(r"(?s)<repositories>.*?</repositories>", text))
    index = origins.of_indexes(re.findall(r"<url>\s*([^<\s]+)", repositories))
    return Declaration(
        "maven",
        entries,
        own.get("artifactId", ""),
        own.get("description", ""),
        searched=index,
        groups=[group] if group else [],
        variables=_versions_among(properties),
    )


def gradle(text: str) -> Declaration:
    lines = Lines(blanked(text, r"(?s)(?m:^[ \t]*/\*).*?\*/"))
    variables = dict(GRADLE_VARIABLE.findall(text))
    entries = []
    for line, found in lines.each(GRADLE_DEPENDENCY):
        name = found["name"] or f"{found['group']}:{found['artifact']}"
        entry = _entry(name, found["version"] or found["named_version"] or "", variables)
        entries.append(entry._replace(line=line, dev="test" in found["kind"].lower()))
    for line, found in lines.each(GRADLE_JAVA)[:1]:
        entries += _java(found[1].replace("_", "."), line)
    index = origins.of_indexes(GRADLE_REPOSITORY.findall(lines.text))
    groups = GRADLE_GROUP.findall(lines.text)
    return Declaration("maven", entries, searched=index, groups=groups, variables=_versions_among(variables))


def expanded(value: str, variables: Mapping[str, str]) -> str:
    """The value with its variables filled in, or nothing if one is set elsewhere."""
    value = _filled(value, variables)
    return "" if "$" in value else value


def _pom_dependencies(text: str, properties: dict[str, str]) -> list[Entry]:
    """Those that it asks for, with the versions that it manages, and then those that it only manages."""
    everything = _pom_entries(text, properties)
    asked = _pom_entries(blanked(text, r"(?s)<dependencyManagement>.*?</dependencyManagement>"), properties)
    managed = {entry.name: entry for entry in everything if entry not in asked}
    entries = []
    for entry in asked:
        if not entry.requirement and not entry.template and entry.name in managed:
            entry = managed[entry.name]._replace(dev=entry.dev)
        entries.append(entry._replace(inherited=not entry.requirement))
    names = {entry.name for entry in asked}
    entries += [entry._replace(direct=False) for entry in managed.values() if entry.name not in names]
    return entries


def _pom_entries(text: str, properties: dict[str, str]) -> list[Entry]:
    entries = []
    for line, found in Lines(text).each(r"(?s)<dependency>.*?</dependency>"):
        written = _tags(found[0])
        tags = {tag: expanded(value, properties) for tag, value in written.items()}
        if not (tags.get("groupId") and tags.get("artifactId")):
            continue
        name = f"{tags['groupId']}:{tags['artifactId']}"
        line += found[0].partition("<version>" if "version" in tags else "<artifactId>")[0].count("\n")
        origin = origins.PATH if "systemPath" in tags else ""
        entry = _entry(name, written.get("version", ""), properties)
        entries.append(entry._replace(line=line, dev=tags.get("scope") == "test", origin=origin))
    return entries


def _entry(name: str, version: str, variables: Mapping[str, str]) -> Entry:
    version = _filled(version, variables)
    return Entry(name, template=version) if "$" in version else Entry(name, version)


def _versions_among(variables: Mapping[str, str]) -> dict[str, str]:
    values = {name: expanded(value, variables) for name, value in variables.items()}
    return {name: value for name, value in values.items() if VERSION.fullmatch(value)}


def _java(version: str, line: int) -> list[Entry]:
    return runtime_entry("java", version and f"[{version.removeprefix('1.')},)", line)


def _tags(text: str) -> dict[str, str]:
    """The first text of each XML element."""
    return {tag: value.strip() for tag, value in reversed(re.findall(r"<([\w.-]+)>([^<]*)</\1>", text))}


def _filled(value: str, variables: Mapping[str, str]) -> str:
    """A variable's value may hold further variables. Those that are not set stay as they are."""
    for _ in range(3):
        value = VARIABLE.sub(lambda found: variables.get(found[1] or found[2], found[0]), value)
    return value
