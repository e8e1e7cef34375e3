"""`tests/deploy/test_running.py` probes real workers."""

import pytest

from agnus.errors import BadInput
from workers.runtime.heartbeat import keep_touching


@pytest.mark.parametrize("name", [".", "missing/heartbeat"])
def test_a_place_that_cannot_take_the_file_is_named(tmp_path, name):
    with pytest.raises(BadInput, match="AGNUS_HEARTBEAT_FILE"):
        keep_touching(tmp_path / name)
