"""The Celery app. Redis carries job ids only; PostgreSQL holds the jobs."""

from celery import Celery
from django.conf import settings

from agnus.environment import broker_url

app = Celery("agnus")
app.add_defaults(
    lambda: {
        "broker_url": broker_url(settings.REDIS_URL),
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "task_ignore_result": True,
        # A webhook must be answered in seconds; the sweeper sends what could not be sent.
        "task_publish_retry": False,
        # A reserved message would wait here while another worker stands idle.
        "worker_prefetch_multiplier": 1,
        "worker_disable_prefetch": True,
        # Messages are acknowledged on arrival, so this cancels nothing. Unset, it logs a warning.
        "worker_cancel_long_running_tasks_on_connection_loss": True,
        "worker_hijack_root_logger": False,
        "worker_enable_remote_control": False,
    }
)
