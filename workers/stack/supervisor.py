"""Keeps the stack's processes running, and leaves none behind."""

import signal
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil

from workers.stack.ledger import end_family
from workers.stack.process import Process, StackFailure

MAX_RESTARTS = 5
RESTART_WINDOW_MINUTES = 5


def say(message: str) -> None:
    print(message, flush=True)


class Supervisor:
    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self.interrupted = False
        self._processes: list[Process] = []
        self._restarts: dict[str, list[float]] = defaultdict(list)

    def start(self, process: Process) -> None:
        self._processes.append(self.cleanup.enter_context(process))

    def interrupt(self, *_: object) -> None:
        """Python may wrap the exception in another, or drop it in a destructor, so it is noted."""
        self.interrupted = True
        raise KeyboardInterrupt

    def watch(self, until: Callable[[], bool] = lambda: False) -> None:
        while not until():
            if self.interrupted:
                raise KeyboardInterrupt
            for process in self._processes:
                if process.exit_code is not None:
                    self._restart(process)
            time.sleep(0.5)

    def _restart(self, process: Process) -> None:
        now = time.monotonic()
        earliest = now - RESTART_WINDOW_MINUTES * 60
        recent = [moment for moment in self._restarts[process.name] if moment > earliest]
        if len(recent) >= MAX_RESTARTS:
            raise process.failure(
                f"still exits after {MAX_RESTARTS} restarts in {RESTART_WINDOW_MINUTES} minutes"
            )
        self._restarts[process.name] = [*recent, now]
        say(f"The {process.name} process exited with code {process.exit_code}; restarting it.")
        process.stop()
        try:
            process.start()
        except StackFailure:
            # One that exited again gets its remaining tries; one that hangs does not.
            if process.exit_code is None:
                raise


@contextmanager
def supervising() -> Iterator[Supervisor]:
    """Ctrl-C, SIGTERM and SIGHUP leave the block, and everything started in it is stopped."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signals.append(signal.SIGHUP)
    with ExitStack() as cleanup:
        supervisor = Supervisor(cleanup)
        for number in signals:
            previous = signal.signal(number, supervisor.interrupt)
            cleanup.callback(signal.signal, number, previous)
        cleanup.callback(_end_strays)
        try:
            yield supervisor
        except BaseException:
            if not supervisor.interrupted:
                raise
            with suppress(OSError):  # after SIGHUP there is no terminal to write to
                say("Stopping...")
        finally:
            # A second Ctrl-C must not cut the clean-up short.
            for number in signals:
                signal.signal(number, signal.SIG_IGN)


def _end_strays() -> None:
    """A signal can arrive between starting a process and taking note of it."""
    for child in psutil.Process().children():
        end_family(child, signal.SIGKILL)
