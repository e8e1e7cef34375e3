"""Which commit wrote a line."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from agnus.diffs import decode
from agnus.diffs.paths import unquote
from agnus.git.process import Git

TIMEOUT_SECONDS = 5

# The user's own `blame.ignoreRevsFile` may name a file that this repository lacks.
_BLAME = "blame --line-porcelain -w -M -C --no-textconv --no-ignore-revs-file"
_ENTRY = re.compile(r"^([0-9a-f]{40,64}) (\d+) \d+.*\n(?:.+\n)*?filename (.+)\n\t", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Origin:
    sha: str
    path: str  # as they were in that commit
    line: int


def blame(
    git: Git, sha: str, path: str, lines: Sequence[int], *, ignored: Collection[str]
) -> list[Origin]:
    """Looks past changes of spacing, moved code and the `ignored` commits."""
    options = [*(f"-L{n},{n}" for n in lines), *(f"--ignore-rev={each}" for each in ignored)]
    output = decode(git.run(*_BLAME.split(), *options, sha, "--", path, timeout=TIMEOUT_SECONDS))
    return [
        Origin(sha=origin, path=unquote(name), line=int(line))
        for origin, line, name in _ENTRY.findall(output)
    ]
