"""For a job that goes through many repositories: a fault in one must not stop the rest."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError

from agnus.diffs.text import storable
from agnus.errors import BadInput, RateLimited, TryLater
from agnus.forges.protocol import ForgeRefused
from agnus.jobs import LeaseLost
from agnus.redaction.secrets import mask_message
from agnus.vocabulary import counted

logger = logging.getLogger(__name__)

MAX_NAMED = 10
MAX_REASON = 500
# These would strike the next repository too, so the whole job stops or is retried.
_OF_THE_WHOLE_JOB = (LeaseLost, RateLimited, OperationalError, InterfaceError)


class Skipped:
    def __init__(self) -> None:
        self.reasons: dict[str, str] = {}  # by what was skipped

    @contextmanager
    def on_error(self, subject: object) -> Iterator[None]:
        """Use it outside any transaction, which a database error would leave broken."""
        try:
            yield
        except _OF_THE_WHOLE_JOB:
            raise
        except Exception as error:
            expected = isinstance(error, BadInput | TryLater | ForgeRefused)
            text = str(error) if expected else f"{type(error).__name__}: {error}"
            why = " ".join(mask_message(storable(text)).split())[:MAX_REASON]
            logger.warning("%s was skipped: %s", subject, why, exc_info=not expected)
            self.reasons[str(subject)] = why

    @property
    def lines(self) -> list[str]:
        """For the job's outcome."""
        named = [f"{subject} was skipped: {why}" for subject, why in self.reasons.items()]
        if len(named) <= MAX_NAMED:
            return named
        return [*named[:MAX_NAMED], f"The log names {counted(len(named) - MAX_NAMED, 'other')}."]
