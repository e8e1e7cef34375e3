"""What a process and all its descendants use."""

import threading
from contextlib import suppress

import psutil


class Usage:
    def __init__(self, pid):
        self._root = psutil.Process(pid)

    def cpu(self):
        """Seconds so far. A process's own times include those of its children that have ended."""
        return self._sum(lambda process: sum(process.cpu_times()[:4]))

    def megabytes(self):
        """Proportional set size, which counts a shared page once."""
        return self._sum(lambda process: process.memory_full_info().pss) / 10**6

    def _sum(self, measure):
        total = 0
        for process in (self._root, *self._root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += measure(process)
        return total


class PeakMemory:
    """Samples once a second, for as long as its block runs."""

    def __init__(self, usage):
        self.megabytes = 0
        self._usage = usage
        self._ended = threading.Event()

    def __enter__(self):
        threading.Thread(target=self._sample, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._ended.set()

    def _sample(self):
        while not self._ended.wait(1):
            self.megabytes = max(self.megabytes, self._usage.megabytes())
