"""What decides when a forge may be called."""

from agnus.errors import RateLimited


class Throttled(RateLimited):
    """Our own limit held the call back. The wait is the job's place in a line, however long, so
    it must be neither shortened nor counted against the job."""


class Pace:
    """Holds nothing back: for a client with no database."""

    def before_call(self, *, write: bool) -> None:
        """Returns when the call may be made, or raises RateLimited."""

    def pause(self, seconds: float) -> None:
        """The forge has asked for no more calls for that long."""


UNPACED = Pace()
