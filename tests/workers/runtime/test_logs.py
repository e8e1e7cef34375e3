import json
import logging
import os
import subprocess
import sys

import pytest

from agnus.errors import BadInput
from agnus.jobs.lease import working_for
from agnus.models import Job
from agnus.threads import ContextPool
from workers.runtime.logs import MaskingFormatter, log_everything

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
REVIEW_ID = "0b9f6c1e-6a53-4c0e-9d55-0d2f1c7a8e41"

logger = logging.getLogger("reviews.example")


@pytest.fixture
def lines(caplog, monkeypatch):
    monkeypatch.setenv("AGNUS_LOG_FORMAT", "JSON")
    caplog.handler.setFormatter(MaskingFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def test_text_is_the_default_and_is_masked():
    line = MaskingFormatter("%(message)s").format(logging.makeLogRecord({"msg": f"Sent {TOKEN}"}))
    assert line.startswith("Sent ")
    assert TOKEN not in line


def test_a_record_is_one_masked_line_with_its_traceback(lines, caplog):
    try:
        raise ValueError(f"Refused:\n{TOKEN}")
    except ValueError:
        logger.exception("First\nsecond\u2028%s", TOKEN)
    [line] = lines()
    assert (line["level"], line["logger"]) == ("ERROR", "reviews.example")
    assert line["message"].startswith("First\nsecond")
    assert "ValueError: Refused" in line["traceback"]
    assert TOKEN not in caplog.text


def test_lines_name_the_job_and_review_in_helper_threads_too_and_not_afterwards(lines):
    with ContextPool(1) as pool:
        with working_for(Job(pk=7, name="review", arguments={"review_id": REVIEW_ID})):
            logger.info("In the job's thread.")
            pool.submit(logger.info, "In a helper.").result()
        pool.submit(logger.info, "Afterwards.").result()
    named = [(line.get("job_id"), line.get("review_id")) for line in lines()]
    assert named == [(7, REVIEW_ID), (7, REVIEW_ID), (None, None)]


def test_warnings_and_uncaught_errors_are_json_too():
    script = (
        "import logging, threading, warnings; from workers.runtime.logs import *; log_everything();"
        "logging.basicConfig(); logging.root.handlers[0].setFormatter(MaskingFormatter());"
        "warnings.warn('old');"
        "t = threading.Thread(target=lambda: 1 / 0); t.start(); t.join(); [][0]"
    )
    env = os.environ | {"AGNUS_LOG_FORMAT": "json"}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    warning, in_thread, in_main = map(json.loads, done.stderr.splitlines())
    assert "UserWarning: old" in warning["message"]
    assert "ZeroDivisionError" in in_thread["traceback"]
    assert "IndexError" in in_main["traceback"]


def test_an_unknown_format_is_refused(monkeypatch):
    monkeypatch.setenv("AGNUS_LOG_FORMAT", "xml")
    with pytest.raises(BadInput, match="AGNUS_LOG_FORMAT must be text or json, not 'xml'"):
        log_everything()
