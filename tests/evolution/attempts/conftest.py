"""A project in a real git repository, with one accepted idea, and scripted agents to work on it."""

import os
import subprocess
import sys

import pytest

from tests.conftest import write_files
from tests.evolution.shop import Shop

PYTEST = f"{sys.executable} -m pytest -q --disable-plugin-autoload"
CHECK = "! grep -q broken shop/retry.py"
"""A quick test command."""
IMPROVE = "echo '# jitter' >> shop/retry.py"
BREAK = "echo '# broken' >> shop/retry.py"


class Project(Shop):
    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files, message="More"):
        write_files(self.root, files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message)

    def accept(self, key):
        self.evolve(key)
        self.review(key, "accept")
        return self.show(key)["id"]

    def implement(self, agent, test="", **options):
        return self.call("implement", id=self.idea, agent=agent, test=test, **options)

    def branches(self):
        return self.git("branch", "--format=%(refname:short)").split()

    def state(self):
        """All that an attempt must leave alone."""
        paths = [path for path in self.root.rglob("*") if ".git" not in path.parts]
        paths += [self.root / ".git" / name for name in ("index", "HEAD", "config", "refs/heads/main")]
        paths += (self.root / ".git/hooks").iterdir()
        return {path: path.read_bytes() for path in paths if path.is_file()}, self.git("worktree", "list")


@pytest.fixture
def project(shop, tmp_path, monkeypatch):
    config = write_files(tmp_path, {"gitconfig": "[user]\nname = Tester\nemail = tester@example.invalid\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config / "gitconfig"))
    made = Project(shop.engine, shop.root)
    made.git("init", "--initial-branch=main")
    made.commit({".gitignore": ".env\n.venv/\nnode_modules/\n"}, "Start")
    made.idea = made.accept("jitter")
    return made


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Puts a shell script on the PATH."""
    folder = tmp_path / "bin"
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def add(name, script):
        (write_files(folder, {name: f"#!/bin/sh\n{script}\n"}) / name).chmod(0o755)

    return add
