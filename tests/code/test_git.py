import pytest

from graftwork.code import git, listing
from tests.conftest import write_files


def test_a_git_that_hangs_counts_as_one_that_refuses(tmp_path, monkeypatch):
    programs = write_files(tmp_path / "bin", {"git": "#!/bin/sh\nexec sleep 30\n"})
    (programs / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(programs), prepend=":")
    monkeypatch.setattr(git, "MOST_SECONDS", 0.1)
    root = write_files(tmp_path / "shop", {".git/HEAD": "", ".gitignore": "*.log\n", "cart.py": "", "run.log": ""})
    with pytest.raises(OSError, match="git took over"):
        git.git(root, "rev-parse", "HEAD")
    assert [file.path for file in listing.files(root)] == [".gitignore", "cart.py"]
