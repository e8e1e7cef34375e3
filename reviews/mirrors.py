"""Where each repository's code is kept on this machine, and how much of it."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from agnus.errors import TryLater
from agnus.git.mirror import Mirror
from agnus.models import Repository

logger = logging.getLogger(__name__)

MEGABYTE = 1_000_000
DAY = 24 * 3600
# A job reads its mirror again after the model has answered, and holds no lock in between.
GRACE_SECONDS = 900


def mirror_of(repository: Repository) -> Mirror:
    # By id, since names change.
    return Mirror(settings.AGNUS_HOME / "mirrors" / f"{repository.pk}.git")


def local_mirrors() -> list[Mirror]:
    return [Mirror(path) for path in (settings.AGNUS_HOME / "mirrors").glob("[0-9]*.git")]


@dataclass(frozen=True, kw_only=True)
class _Measured:
    mirror: Mirror
    used_at: float
    size: int

    @property
    def idle(self) -> float:
        return time.time() - self.used_at


class MirrorBudget:
    """Keeps this machine's mirrors within AGNUS_MIRRORS_MB."""

    def __init__(self) -> None:
        self._measured: dict[Path, _Measured] = {}
        self._compacted_at: dict[Path, float] = {}
        self._warned_at: dict[str, float] = {}

    def enforce(self) -> None:
        budget = settings.MIRRORS_MEGABYTES * MEGABYTE
        mirrors = sorted(self._survey(), key=lambda each: each.used_at)
        # One that can never fit is not counted, or it would push out every other one each time.
        for each in mirrors:
            if each.size > budget and not (each.idle > DAY and _evict(each)):
                self._warn(
                    f"The mirror {each.mirror.path} is larger than AGNUS_MIRRORS_MB by itself",
                    f"{each.size // MEGABYTE:,} MB, kept beside the budget while in daily use",
                )
        fitting = [each for each in mirrors if each.size <= budget]
        total = sum(each.size for each in fitting)
        for each in fitting:
            if total > budget and each.idle > GRACE_SECONDS and _evict(each):
                total -= each.size
        if total > budget:
            self._warn("The mirrors in use exceed AGNUS_MIRRORS_MB", f"{total // MEGABYTE:,} MB")

    def _survey(self) -> list[_Measured]:
        found = []
        for mirror in local_mirrors():
            with suppress(FileNotFoundError):  # another worker on this machine removed it
                found.append(self._compacted(self._measure(mirror)))
        # Walking thousands of mirrors is slow. One that is at rest keeps its size until it is used.
        self._measured = {each.mirror.path: each for each in found if each.idle > GRACE_SECONDS}
        return found

    def _measure(self, mirror: Mirror) -> _Measured:
        known, used_at = self._measured.get(mirror.path), mirror.used_at()
        if known and known.used_at == used_at:
            return known
        return _Measured(mirror=mirror, used_at=used_at, size=_size(mirror.path))

    def _compacted(self, measured: _Measured) -> _Measured:
        mirror = measured.mirror
        if time.time() - self._compacted_at.get(mirror.path, 0) < DAY:
            return measured
        try:
            if not mirror.compact():
                return measured
        except TryLater as error:
            logger.warning("Could not compact %s: %s", mirror.path, error)
        self._compacted_at[mirror.path] = time.time()
        self._measured.pop(mirror.path, None)
        return self._measure(mirror)

    def _warn(self, problem: str, detail: str) -> None:
        if time.time() - self._warned_at.get(problem, 0) > DAY:
            self._warned_at[problem] = time.time()
            logger.warning("%s: %s. Raise it from %d.", problem, detail, settings.MIRRORS_MEGABYTES)


def _evict(measured: _Measured) -> bool:
    mirror = measured.mirror
    try:
        # The survey takes time, and a job may have come meanwhile.
        if mirror.used_at() != measured.used_at or not mirror.remove():
            return False
    except FileNotFoundError:
        return True
    logger.info("Removed %s (%d MB) to make room.", mirror.path, measured.size // MEGABYTE)
    return True


def _size(folder: Path) -> int:
    """Blocks and not lengths: a loose object takes a whole one."""
    size = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # git's temporary files
            size += path.lstat().st_blocks * 512
    return size
