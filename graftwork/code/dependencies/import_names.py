"""The names by which code imports each dependency."""

import re
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain

from graftwork.code.dependencies.model import Dependency

UNGUESSABLE = {
    "attrs": "attr attrs",
    "beautifulsoup4": "bs4",
    "biopython": "Bio",
    "djangorestframework": "rest_framework",
    "djangorestframework-simplejwt": "rest_framework_simplejwt",
    "django-contrib-comments": "django_comments",
    "django-oauth-toolkit": "oauth2_provider",
    "dnspython": "dns",
    "google-api-python-client": "googleapiclient",
    "grpcio": "grpc",
    "ipython": "IPython",
    "matplotlib": "matplotlib mpl_toolkits",
    "mysqlclient": "MySQLdb",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "PIL",
    "protobuf": "google.protobuf",
    "pycryptodome": "Crypto",
    "pycryptodomex": "Cryptodome",
    "pygobject": "gi",
    "pyjwt": "jwt",
    "pymongo": "pymongo bson gridfs",
    "pymupdf": "pymupdf fitz",
    "pyopenssl": "OpenSSL",
    "pysocks": "socks",
    "pywin32": "win32api win32con win32com pywintypes",
    "pyyaml": "yaml",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
    "setuptools": "setuptools pkg_resources",
}
"""Well-known Python distributions whose modules do not follow from their names, or only in another case."""
AFFIXES = re.compile(r"^(?:python3?-|py-?|django-|apache-)|-(?:python3?|py|binary|client|sdk|core|slim|cpu|gpu)$")
NAMESPACES = "google", "azure", "zope", "ruamel", "jaraco", "backports", "opentelemetry", "sphinxcontrib"


def with_import_names(
    dependencies: Iterable[Dependency], imported: Mapping[str, Collection[str]], recorded: Mapping[str, list[str]]
) -> list[Dependency]:
    """`imported` holds the project's top-level imports by language, `recorded` what installed distributions list."""
    dependencies = list(dependencies)
    distributions = {d.name for d in dependencies if d.ecosystem == "pypi" and not d.runtime}
    python = _python_names(distributions, imported.get("python", ()), recorded)
    named = []
    for dependency in dependencies:
        if dependency.runtime:
            names: Iterable[str] = ()
        elif dependency.ecosystem == "pypi":
            names = python[dependency.name]
        elif dependency.ecosystem == "maven":
            names = _java_names(dependency.name, imported.get("java", ()))
        else:
            names = dependency.import_names or [dependency.name]
        if dependency.ecosystem == "cargo":
            names = [name.replace("-", "_") for name in names]
        named.append(replace(dependency, import_names=tuple(names)))
    return named


def _python_names(
    distributions: set[str], imported: Collection[str], recorded: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    spelled = {_squeezed(module): module for module in sorted(imported) if module not in sys.stdlib_module_names}
    known = {name: recorded.get(name) or _certain(name, spelled) for name in distributions}
    # `django-redis` is not what `import redis` means, where the project also has `redis`.
    taken = set(chain.from_iterable(known.values()))
    free = {squeezed: module for squeezed, module in spelled.items() if module not in taken}
    for name in distributions:
        guessed = [free[guess] for guess in _guesses(name) if guess in free]
        known[name] = known[name] or guessed[:1] or [_plain(name)]
    return known


def _certain(name: str, spelled: Mapping[str, str]) -> list[str]:
    if name in UNGUESSABLE:
        return UNGUESSABLE[name].split()
    return [spelled[_squeezed(name)]] if _squeezed(name) in spelled else []


def _guesses(name: str) -> list[str]:
    """Other names that the distribution's module may have. They count only if the project imports one."""
    if name.startswith(("types-", "pytest-")) or name.endswith("-stubs"):
        return []
    bare = _squeezed(AFFIXES.sub("", name))
    return [_squeezed(name) + "s", bare, bare.rstrip("0123456789"), f"py{bare}"]


def _plain(name: str) -> str:
    is_namespaced = name.partition("-")[0] in NAMESPACES
    return name.removeprefix("python-").replace("-", "." if is_namespaced else "_")


def _squeezed(name: str) -> str:
    return re.sub(r"[-_.]", "", name).lower()


def _java_names(coordinates: str, imported: Collection[str]) -> list[str]:
    """A library's packages lie under its group as a rule, and else under a shorter name of its organisation."""
    group, _, artifact = coordinates.partition(":")
    steps = group.split(".")
    word = artifact.rpartition("-")[2]
    prefixes = [f"{group}.{word}", group]
    prefixes += [".".join([*steps[:length], word]) for length in range(len(steps) - 1, 1, -1)]
    prefixes += [f"org.{group}"] if len(steps) == 1 else []
    for prefix in prefixes:
        if any(f"{package}.".startswith(f"{prefix}.") for package in imported):
            return [prefix]
    return [group]
