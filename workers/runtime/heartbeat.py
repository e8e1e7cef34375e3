"""A file that stays fresh while a worker or scheduler turns. A probe only has to read its age."""

import os
from pathlib import Path
from typing import Any

from celery.bootsteps import StartStopStep

from agnus.celery import app
from agnus.errors import BadInput

BEAT_SECONDS = 10


def keep_touching(path: Path) -> None:
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise BadInput(f"AGNUS_HEARTBEAT_FILE must name a file in a writable folder, not {path}.")

    class Heartbeat(StartStopStep):
        """Runs on the loop that takes messages, so it stops if that hangs or loses Redis."""

        requires = ("celery.worker.consumer.tasks:Tasks",)

        def start(self, consumer: Any) -> None:
            path.touch()
            self.beats = consumer.timer.call_repeatedly(BEAT_SECONDS, path.touch)

        def stop(self, consumer: Any) -> None:
            if beats := getattr(self, "beats", None):
                beats.cancel()

    app.steps["consumer"].add(Heartbeat)
