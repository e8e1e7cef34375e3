import time

import psutil
import pytest

from reviews.pipeline import review
from tests.reviews.analysers.commands.scripted import scripted


def test_ctrl_c_stops_a_running_analyser(reviewer, monkeypatch, tmp_path):
    started, finished = tmp_path / "started", tmp_path / "finished"
    script = f"import time; os.symlink(str(os.getpid()), {str(started)!r}); time.sleep(30)"
    reviewer.config = {"analysers": [scripted(f"{script}; open({str(finished)!r}, 'w')")]}

    def interrupt(*_):
        for _ in range(3000):
            if started.is_symlink():
                break
            time.sleep(0.01)
        raise KeyboardInterrupt

    monkeypatch.setattr(review, "plan_agenda", interrupt)
    with pytest.raises(KeyboardInterrupt):
        reviewer.review({"a.txt": "a\n"})
    assert not finished.exists()
    assert not psutil.pid_exists(int(started.readlink().name))
