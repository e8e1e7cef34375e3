"""The issues of the same repository that a pull request names. They may state requirements."""

import logging
import re
from contextlib import suppress

from agnus.errors import TryLater
from agnus.forges.protocol import Forge, ForgeRefused, NotOnForge
from agnus.forges.values import RemotePull
from reviews.core.request import Snippet, SnippetKind
from reviews.pipeline.ground.prompt import MAX_DESCRIPTION

logger = logging.getLogger(__name__)

MAX_ISSUES = 3
MAX_SEARCHED = 100_000  # characters
_CLOSES = re.compile(r"(?:clos|fix|resolv|implement)\w{0,3}:? $", re.IGNORECASE)


def linked_issues(forge: Forge, repository: str, pull: RemotePull) -> list[Snippet]:
    found = []
    try:
        for number in _numbers(forge, repository, pull):
            with suppress(NotOnForge):
                if issue := forge.issue(repository, number):
                    text = f"{issue.title}\n{issue.description}"[: 2 * MAX_DESCRIPTION]
                    found.append(Snippet(kind=SnippetKind.ISSUE, source=f"#{number}", text=text))
    except (ForgeRefused, TryLater) as error:  # a review is worth more than this context
        logger.warning("Could not read the issues of %s#%d: %s", repository, pull.number, error)
    return found


def _numbers(forge: Forge, repository: str, pull: RemotePull) -> list[int]:
    """Those that it says it closes come first."""
    text = f"{pull.title}\n{pull.description}"[:MAX_SEARCHED]
    forms = ("#", f"{repository}#", forge.issue_url(repository, 0).removesuffix("0"))
    reference = rf"(?<![\w/&.-])(?:{'|'.join(map(re.escape, forms))})([1-9][0-9]{{0,8}})\b"
    references = sorted(
        re.finditer(reference, text, re.IGNORECASE),
        key=lambda each: not _CLOSES.search(text, max(each.start() - 20, 0), each.start()),
    )
    numbers = dict.fromkeys(int(each[1]) for each in references)
    return [number for number in numbers if number != pull.number][:MAX_ISSUES]
