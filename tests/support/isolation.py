"""A pytest plugin, loaded before Django, that keeps the developer's own settings out of tests."""

import atexit
import os
import shutil
import tempfile

from tests.support.programs import cached_programs

_OURS = ("AGNUS_", "OPENAI_", "DATABASE_URL", "REDIS_URL", "SECRET_KEY", "FEEDBACK_SECRET")

for name in list(os.environ):
    if name.startswith((*_OURS, "PRECISION_THRESHOLD")):
        del os.environ[name]

os.environ["AGNUS_HOME"] = tempfile.mkdtemp(prefix="agnus-test-")
os.environ["AGNUS_TOOLS_DIR"] = str(cached_programs())
atexit.register(shutil.rmtree, os.environ["AGNUS_HOME"], ignore_errors=True)
