"""A file that stays fresh while a worker or scheduler turns. A probe only has to read its age."""

from pathlib import Path
from typing import Any

from celery.bootsteps import StartStopStep
from celery.signals import task_postrun

from agnus.celery import app

BEAT_SECONDS = 10


def keep_touching(path: Path) -> None:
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
    # The scheduler has no such loop, but runs its sweep as a task every few seconds.
    task_postrun.connect(lambda **_: path.touch(), weak=False)
