"""What can be taken from a guide with no model: bullets that plainly command, about code."""

import re
from collections.abc import Iterator
from contextlib import suppress

from agnus.errors import BadInput
from feedback.discovery.guides import Guide
from feedback.discovery.passages import Discovery
from feedback.proposals.propose import Quote
from rules.values import RuleContent
from rules.vault.pages import Page
from rules.vault.prose import blocks_of

MAX_BULLET = 300

_COMMANDS = re.compile(
    r"^\W{0,3}(always|never|do not|don['\u2019]t|avoid|use|prefer|keep|name|add|write|raise|return"
    r"|catch|validate|annotate|document|handle|log|no)\b|\b(must|should)\b",
    re.IGNORECASE,
)
_ABOUT_CODE = re.compile(
    r"`[^`]+`|\b(function|method|class|classe|variable|constant|import|exception|error|docstring"
    r"|type|test|log|logging|quer(y|ie)|string|module|argument|parameter|loop|secret|sql|indent"
    r"|indentation|comment|endpoint|migration)s?\b",
    re.IGNORECASE,
)
_ABOUT_PROCESS = re.compile(
    r"\b(cla|dco|sign|pull request|pr|commit|branch|branche|fork|issue|rebase|squash|push|merge|git"
    r"|run|running|install|clone|release|e-?mail|ask|report|reviewer|maintainer|conduct)s?\b"
    r"|`(make|npm|npx|yarn|pnpm|pip|uv|poetry|cargo|docker|tox)\b",
    re.IGNORECASE,
)


def plain_bullets(guide: Guide) -> Iterator[Discovery]:
    for item in Page(blocks_of(guide.text)).items:
        said = item.lead + item.words
        if len(said) > MAX_BULLET or _ABOUT_PROCESS.search(" ".join([said, *item.topics])):
            continue
        if _COMMANDS.search(said) and _ABOUT_CODE.search(said):
            with suppress(BadInput):  # such as an example that is too long for a rule
                yield Discovery(
                    content=RuleContent.checked(item.fields() | {"scope": guide.scope}),
                    quotes=(Quote(source=guide.path, text=item.words),),
                    explanation=f"{guide.path} says so, in these words.",
                )
