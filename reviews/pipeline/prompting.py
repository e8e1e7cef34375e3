"""Writing the prompt for one batch."""

from collections.abc import Sequence
from dataclasses import dataclass

from agnus.diffs import Change
from agnus.gateway import Prompt
from agnus.text_templates import text_templates
from agnus.vocabulary import Category
from reviews.pipeline.batches import Batch
from reviews.pipeline.context import Snippet
from reviews.pipeline.experience import Example
from reviews.pipeline.findings import Finding
from reviews.pipeline.replies import REPLY_SCHEMA
from rules.values import Standard

MAX_TITLE = 300
MAX_DESCRIPTION = 2000
MAX_OTHER_FILES = 30
MAX_KNOWN_FINDINGS = 30

PROMPTS = text_templates("reviews.pipeline", "prompts")


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """What every prompt of one review shares. Secrets in it are masked already."""

    change: Change
    paths: Sequence[str]  # of the changed files that the model may hear of
    known: Sequence[Finding]
    incremental: bool
    rules: Sequence[Standard] = ()
    examples: Sequence[Example] = ()
    history: Sequence[Snippet] = ()
    related: Sequence[Snippet] = ()  # code that the change does not touch
    focus: Category | None = None

    @property
    def quotable(self) -> list[str]:
        return [snippet.text for snippet in self.related]

    def prompt(self, batch: Batch) -> Prompt:
        shown = {piece.path for piece in batch}
        user = PROMPTS.get_template("review.md").render(
            title=self.change.title[:MAX_TITLE],
            description=self.change.description[:MAX_DESCRIPTION],
            other_files=[path for path in self.paths if path not in shown][:MAX_OTHER_FILES],
            known=[finding for finding in self.known if finding.file in shown][:MAX_KNOWN_FINDINGS],
            blockers=[piece for piece in batch if piece.blocker],
            diffs=[piece for piece in batch if not piece.blocker],
            incremental=self.incremental,
            rules=self.rules,
            examples=self.examples,
            history=self.history,
            related=self.related,
            focus=self.focus,
        )
        system = PROMPTS.get_template("system.md").render()
        return Prompt(system=system, user=user, schema=REPLY_SCHEMA, schema_name="review")


def characters_in(prompt: Prompt) -> int:
    return len(prompt.system) + len(prompt.user)
