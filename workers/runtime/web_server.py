"""Gunicorn, started from code so that it reads no configuration file from the working directory."""

from typing import Any

from django.urls import reverse
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from agnus.wsgi import application
from workers.runtime.memory import settle


class OurLogger(Logger):
    """Hands Gunicorn's lines to Django's logging, which masks and formats them."""

    def setup(self, cfg: Any) -> None:
        self.error_log.propagate = True


class WebServer(BaseApplication):
    def __init__(self, bind: str, processes: int) -> None:
        self.options = {
            "bind": bind,
            "workers": processes,
            "worker_class": "gthread",
            "threads": 8,
            "preload_app": True,  # so that the processes share its memory
            "graceful_timeout": 5,
            "logger_class": OurLogger,
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Any:
        reverse("schema")  # imports every view now, and not during the first webhook
        settle()
        return application
