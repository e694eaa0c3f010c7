"""Where the model, and what is fitted with it, are kept between runs."""

import os
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "graftwork")
