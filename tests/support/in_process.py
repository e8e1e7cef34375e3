"""The `agnus` command in the test's own process, which saves starting Python for each case.

Only for commands that do not join an installation: Django is already set up here.
"""

import sys
from subprocess import CompletedProcess

import pytest

from workers.cli import main


@pytest.fixture
def agnus_here(capfd):
    """Like `tests.support.command.agnus`. What the command's children print is caught too."""

    def run(*arguments, cwd, env=None):
        capfd.readouterr()
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(cwd)
            patch.setattr(sys, "argv", ["agnus", *arguments])
            for name, value in (env or {}).items():
                patch.setenv(name, value)
            with pytest.raises(SystemExit) as ended:
                main()
        return CompletedProcess(arguments, ended.value.code, *capfd.readouterr())

    return run
