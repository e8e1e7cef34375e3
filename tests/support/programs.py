"""Where the tests keep the servers and linters that they download."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from workers.stack.folders import passable_folder


def cached_programs():
    """One install for every test run. Root's own cache is closed to the servers' user."""
    cache = Path("/var/cache/agnus") if os.geteuid() == 0 else user_cache_path("agnus")
    return passable_folder(passable_folder(cache) / "test-programs")
