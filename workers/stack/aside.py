"""Running a function in a child process, so that what it imports does not stay in this one."""

import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from agnus.errors import BadInput
from workers.stack.process import StackFailure


def run_aside(work: Callable[[], str | None]) -> str | None:
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe(duplex=False)
    child = forking.Process(target=_report, args=[work, theirs])
    child.start()
    theirs.close()
    try:
        outcome: str | BadInput | None = ours.recv()
    except EOFError:
        raise StackFailure("That step ended without a result; its error is above.") from None
    finally:
        child.kill()
        child.join()
    if isinstance(outcome, BadInput):
        raise outcome
    return outcome


def _report(work: Callable[[], str | None], parent: Connection) -> None:
    with suppress(KeyboardInterrupt):  # the parent has had it too
        try:
            parent.send(work())
        except BadInput as error:
            parent.send(BadInput(str(error)))
