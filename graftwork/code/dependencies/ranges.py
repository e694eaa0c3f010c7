"""Hands each ecosystem's ranges to the library that knows them, rewriting the dialects that none does."""

import re
from typing import Any

POETRY_CLAUSE = re.compile(r"(\^|~=|~|[<>=!]=*)?\s*v?([\d*][\w.*+!-]*)")


def admits(ecosystem: str, version: Any, requirement: str) -> bool:
    """`version` is from `versions.sort_key`. Raises ValueError for a range that cannot be read."""
    if ecosystem == "pypi":
        from packaging.specifiers import SpecifierSet

        choices = [SpecifierSet(_from_poetry(choice)) for choice in re.split(r"\|+", requirement)]
        return any(choice.contains(version, prereleases=True) for choice in choices)
    if ecosystem in ("maven", "nuget"):
        return _maven_admits(version, requirement)
    if ecosystem == "gem":
        from univers.gem import GemRequirement

        return bool(GemRequirement(*map(str.strip, requirement.split(","))).satisfied_by(version))
    import nodesemver

    return bool(nodesemver.make_range(_as_npm(ecosystem, requirement), loose=False).test(str(version)))


def _from_poetry(requirement: str) -> str:
    """Rewrite Poetry's carets, tildes and bare versions by PEP 440, whose own clauses stay as they are."""
    clauses = []
    for operator, version in POETRY_CLAUSE.findall(requirement):
        if version == "*":
            continue
        if operator in ("^", "~"):
            clauses += [f">={version}", f"<{_ceiling(operator, version)}"]
        elif operator in ("", "="):
            clauses.append(f"=={version}")
        else:
            clauses.append(operator + (version if operator in ("==", "!=") else version.removesuffix(".*")))
    return ",".join(clauses)


def _ceiling(operator: str, version: str) -> str:
    """The first version that `^version` or `~version` leaves out."""
    numbers = [int(number) for number in re.split(r"[^\d.]", version)[0].strip(".").split(".")]
    place = min(1, len(numbers) - 1)
    if operator == "^":
        place = next((at for at, number in enumerate(numbers) if number), len(numbers) - 1)
    return ".".join(map(str, [*numbers[:place], numbers[place] + 1]))


def _as_npm(ecosystem: str, requirement: str) -> str:
    if ecosystem == "go":  # a module asks for a version or any later one
        return ">=" + requirement if requirement[0] in "v0123456789" else requirement.replace(",", " ")
    if ecosystem == "cargo":  # a bare version is a caret
        clauses = [clause.strip() for clause in requirement.split(",")]
        return " ".join("^" + clause if re.fullmatch(r"\d[^*]*", clause) else clause for clause in clauses)
    if ecosystem == "composer":  # `~1.2` reaches to 2.0
        requirement = re.sub(r"~(\d+\.\d+)(?![.\d])", r"^\1", requirement)
        return re.sub(r"\|+", "||", requirement).replace(",", " ")
    return requirement


def _maven_admits(version: Any, requirement: str) -> bool:
    from univers import maven

    if requirement.endswith("+"):  # Gradle's prefix
        return f"{version}.".startswith(requirement[:-1])
    if requirement[0].isdigit():
        return bool(version == maven.Version(requirement))
    return version in maven.VersionRange(requirement)
