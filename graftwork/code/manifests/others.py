"""The direct dependencies of PHP, Ruby and .NET projects."""

import re

from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, Lines, string
from graftwork.code.manifests.npm import read_json
from graftwork.text.blanking import blanked

GEM = r"""^[ \t]*(?P<verb>gem|\w+\.add_\w*dependency)[ (]+["'](?P<name>[\w.-]+)["'](?P<rest>.*)"""
GEM_RANGE = re.compile(r""",\s*\[?["']([<>=~!\s]*\d[^"']*)""")
GEM_ELSEWHERE = re.compile(r"\b(?:path|git|github|source)(?::| *=>)")
PACKAGE_REFERENCE = r"<PackageReference\s[^<>]*>(?:\s*<(?!/?PackageReference)\w+>[^<]*</\w+>)*"
NUGET_NAME = re.compile(r"""\sInclude\s*=\s*["']([^"']+)""")
NUGET_VERSION = re.compile(r"""(?:\sVersion\s*=\s*["']|<Version>)([^"'$<]*)["'<]""")


def composer(text: str) -> Declaration:
    data = read_json(text)
    lines = Lines(text)
    entries = []
    for section in ("require", "require-dev"):
        for name, wanted in (data.get(section) or {}).items():
            if "/" in name:
                line = lines.of(f'"{re.escape(name)}"', after=f'"{section}"')
                entries.append(Entry(name, string(wanted), line=line, dev=section == "require-dev"))
    return Declaration("composer", entries, string(data.get("name")), string(data.get("description")))


def gems(text: str) -> Declaration:
    entries = []
    for line, found in Lines(text).each(GEM):
        requirement = ", ".join(GEM_RANGE.findall(found["rest"]))
        origin = origins.REPOSITORY if GEM_ELSEWHERE.search(found["rest"]) else ""
        entries.append(Entry(found["name"], requirement, line=line, dev="development" in found["verb"], origin=origin))
    return Declaration("gem", entries)


def csproj(text: str) -> Declaration:
    entries = []
    for line, found in Lines(blanked(text, r"(?s)<!--.*?-->")).each(PACKAGE_REFERENCE):
        name = NUGET_NAME.search(found[0])
        version = NUGET_VERSION.search(found[0])
        if name:
            entries.append(Entry(name[1], version[1].strip() if version else "", line=line))
    return Declaration("nuget", entries)
