"""Threads, and what one lets go of before it waits. Free of Django, so any client can use it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# The service passes in a hook that gives the thread's database connection back: a worker has far
# more threads than connections.
before_waiting: set[Callable[[], None]] = set()


def about_to_wait() -> None:
    """For a client to call before it turns to a forge, git or a model."""
    for hook in before_waiting:
        hook()


class ContextPool(ThreadPoolExecutor):
    """Runs each task with the context variables of whoever submitted it."""

    def submit(self, task: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        def run() -> T:
            try:
                return task(*args, **kwargs)
            finally:
                about_to_wait()  # for the next task

        about_to_wait()  # for this one
        return super().submit(copy_context().run, run)
