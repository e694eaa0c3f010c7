"""A repository at a git URL. It is cloned without a work tree, so none of its hooks, filters or links take effect."""

import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Ref
from graftwork.errors import SourceError, TransientError
from graftwork.pipeline.sources import files, network, politeness
from graftwork.pipeline.sources.fetcher import Web, is_trusted
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.ids import host_of, is_web, repository_id, site_of
from graftwork.pipeline.sources.repository import depth, folder_id, overview
from graftwork.pipeline.sources.repository.selection import LARGEST_FILE
from graftwork.pipeline.sources.repository.snapshot import File, Snapshot, tree_entries

SECONDS = 300
LARGEST = 500 << 20
LARGEST_LISTING = 32 << 20
PASSING = re.compile(r"(?i)could not resolve|timed out|failed to connect|connection re|error: (5\d\d|429)|early EOF")


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    url = ref.location
    options = _options(engine, url)
    with tempfile.TemporaryDirectory(prefix="graftwork-") as scratch:
        git = partial(_git, scratch, _environment(engine, scratch))
        clone = ["clone", "--quiet", "--bare", "--template=", "--depth=1", f"--filter=blob:limit={LARGEST_FILE + 1}"]
        git([*options, *clone, "--", url, "clone"], LARGEST)

        def in_clone(*arguments: str) -> bytes:
            return git([*options, "--git-dir=clone", *arguments])

        date = in_clone("log", "--all", "-1", "--format=%ct", "--no-show-signature")
        if not date:
            raise SourceError("the repository is empty")
        snapshot = _snapshot(url, in_clone).with_package()
        item = overview.describe_from_files(snapshot, ref)
        item.published_at = stamp_of(date.decode())
        yield item
        yield from depth.read(engine, ref, snapshot)


def id_of(url: str) -> str:
    site, path = _site_and_path(url)
    return repository_id(site, path) if site else folder_id(str(Path(path).resolve()))


def _site_and_path(url: str) -> tuple[str | None, str]:
    parts = urlsplit(url if "://" in url else "ssh://" + url.replace(":", "/", 1))
    return site_of(url) if is_web(url) else parts.hostname, unquote(parts.path)


def _snapshot(url: str, in_clone: Callable[..., bytes]) -> Snapshot:
    commit = in_clone("rev-parse", "--verify", "HEAD").decode().strip()
    # A file that was too large to be cloned is in the tree, but not among the objects.
    objects = in_clone("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objectsize)")
    sizes = dict(line.split() for line in objects.decode().splitlines())
    found = {}
    for path, (version,) in tree_entries(in_clone("ls-tree", "-rz", commit)).items():
        found[path] = File(int(sizes.get(version, LARGEST_FILE + 1)), version)
    site, location = _site_and_path(url)
    folders = location.strip("/").removesuffix(".git").rstrip("/").split("/")
    address = _without_user(url)
    return Snapshot(
        id_of(url),
        "/".join(folders[-2:]) if site else folders[-1],
        address,
        found,
        lambda path: in_clone("cat-file", "blob", found[path].version),
        commit,
        url=address if is_web(url) else None,
    )


def _without_user(url: str) -> str:
    if not is_web(url):
        return url
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def _options(engine: Engine, url: str) -> list[str]:
    """A remote caller gets only http and https, on a public address."""
    settings = ["protocol.allow=never", f"core.hooksPath={os.devnull}", "credential.interactive=false"]
    protocols = ["http", "https"] if engine.actor.remote else ["http", "https", "ssh", "git"]
    if url.lower().startswith("file://"):
        files.readable(engine, unquote(urlsplit(url).path))
        protocols = [] if engine.actor.remote else ["file"]  # a repository can name objects that lie elsewhere
    if engine.actor.remote:
        if not re.fullmatch(r"https?://[A-Za-z0-9.-]+(:\d+)?/[\w./~%+-]*", url):
            raise SourceError("a remote caller may clone only from a plain http or https address")
        settings += ["http.followRedirects=false"]
        if not is_trusted(engine, url, ""):
            settings.append(f"http.curloptResolve={host_of(url)}:{_checked_address(url)}")
    if is_web(url):
        web = engine.settings.read(Web)
        politeness.wait_turn(engine, host_of(url), web.pause, web.patience)
    settings += [f"protocol.{name}.allow=always" for name in protocols]
    return [word for setting in settings for word in ("-c", setting)]


def _checked_address(url: str) -> str:
    host, _, port = host_of(url).rpartition(":")
    try:
        address = network.public_addresses(host, int(port))[0]
    except OSError as error:
        raise TransientError(f"{host} cannot be reached: {error.strerror}") from error
    return f"[{address}]" if ":" in address else address


def _environment(engine: Engine, scratch: str) -> dict[str, str]:
    """The operator's git settings and credentials serve the operator alone."""
    kept = ("GIT_SSL",) if engine.actor.remote else ("GIT_SSL", "GIT_SSH", "GIT_CONFIG_")
    given = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name.startswith(kept)}
    if engine.actor.remote:
        given |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "GIT_CONFIG_NOSYSTEM": "1"}
    return given | {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}


def _git(scratch: str, environment: dict[str, str], arguments: list[str], largest: int = LARGEST_LISTING) -> bytes:
    """Run git in a scratch folder, and stop it if it takes too long or writes too much."""
    output = Path(scratch, "output")
    errors = Path(scratch, "errors")
    with output.open("wb") as out, errors.open("wb") as err:
        limit = _size(scratch) + largest
        deadline = time.monotonic() + SECONDS
        try:
            process = subprocess.Popen(
                ["git", *arguments],
                cwd=scratch,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise SourceError("git is not installed, and a git URL needs it") from None
        try:
            while process.poll() is None:
                if time.monotonic() > deadline or _size(scratch) > limit:
                    raise SourceError(f"it takes more than {SECONDS} s or {largest >> 20} MB, which is the limit")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
        finally:
            if process.poll() is None:  # Ctrl-C does not reach its session
                _kill(process)
    if process.returncode:
        said = errors.read_text(errors="replace")
        line = next(iter(re.findall(r"(?m)^fatal: (.+)", said)), said[-300:])
        raise (TransientError if PASSING.search(said) else SourceError)(f"git: {line}")
    return output.read_bytes()


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With the helpers that it has started."""
    if os.name == "posix":
        os.killpg(process.pid, signal.SIGKILL)
    else:
        process.kill()
    process.wait()


def _size(folder: str) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.path.getsize(os.path.join(parent, name))
    return total
