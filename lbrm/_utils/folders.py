"""Where we keep what can be lost without harm."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("LBRM_CACHE") or platformdirs.user_cache_dir("lbrm"))
