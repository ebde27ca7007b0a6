"""Where genxpy keeps what it has built for this user."""

import os
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "genxpy").absolute()
