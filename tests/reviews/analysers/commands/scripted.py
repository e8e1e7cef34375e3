"""Analysers that are a few lines of Python."""

import sys

from agnus.config.analysers import CommandAnalyser
from reviews.analysers.commands.run import run_analyser
from tests.support.repository import change_between

FIND_BUGS = """
for name in sys.argv[1:]:
    for number, line in enumerate(open(name), 1):
        if "bug" in line:
            print(f"{name}:{number}: X100 A bug")
"""


def scripted(script, *, arguments=("{files}",), **settings):
    command = [sys.executable, "-S", "-c", f"import os, sys\n{script}", *arguments]
    return CommandAnalyser(**{"name": "tool", "command": command, "files": ["*.txt"], **settings})


def run(analyser, before, after):
    return run_analyser(analyser, change_between(before, after))


def places(analysis):
    return [(finding.place, finding.rule_id) for finding in analysis.findings]
