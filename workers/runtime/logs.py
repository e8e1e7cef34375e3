"""Log lines, as text or JSON, with secrets masked."""

import json
import logging
import sys
import threading
from datetime import UTC, datetime
from typing import Any

from django.apps import apps

from agnus.environment import setting
from agnus.errors import BadInput
from agnus.redaction.secrets import mask_message

FORMATS = ("text", "json")

logger = logging.getLogger(__name__)


class MaskingFormatter(logging.Formatter):
    def __init__(self, fmt: str | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(fmt, *args, **kwargs)
        self._as_json = _chosen_format() == "json"

    def format(self, record: logging.LogRecord) -> str:
        return self._json(record) if self._as_json else mask_message(super().format(record))

    def _json(self, record: logging.LogRecord) -> str:
        texts = {
            "message": record.getMessage(),
            "traceback": record.exc_info and self.formatException(record.exc_info),
            "stack": record.stack_info,
        }
        return json.dumps(
            {
                "time": datetime.fromtimestamp(record.created, UTC).isoformat("T", "milliseconds"),
                "level": record.levelname,
                "logger": record.name,
                **_job_at_hand(),
                "message": "",  # there even if empty, unlike the other texts
                # Masked first: the scanner would not know a secret by its escaped form.
                **{name: mask_message(text) for name, text in texts.items() if text},
            }
        )


def log_everything() -> None:
    """For a long-running process, before Django starts: what Python would print is logged."""
    if (chosen := _chosen_format()) not in FORMATS:
        raise BadInput(f"AGNUS_LOG_FORMAT must be {' or '.join(FORMATS)}, not {chosen!r}.")
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: _log_uncaught(error)
    threading.excepthook = lambda uncaught: _log_uncaught(uncaught.exc_value)


def _chosen_format() -> str:
    return (setting("AGNUS_LOG_FORMAT") or "text").lower()


def _log_uncaught(error: BaseException | None) -> None:
    logger.critical("%s ended with an error.", threading.current_thread().name, exc_info=error)


def _job_at_hand() -> dict[str, object]:
    if not apps.ready:  # Django sets logging up before models can be imported
        return {}
    from agnus.jobs.lease import current_job

    if not (job := current_job.get()):
        return {}
    review = {"review_id": job.arguments["review_id"]} if "review_id" in job.arguments else {}
    return {"job": job.name, "job_id": job.pk, **review}
