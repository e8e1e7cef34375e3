"""Writing the prompt for one batch."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agnus.config.sections import PathInstructions
from agnus.diffs import Change
from agnus.gateway import Prompt
from agnus.text_templates import text_templates
from reviews.core.batches import Batch
from reviews.core.finding import Finding
from reviews.core.request import Example, Snippet
from reviews.pipeline.ground.reply import REPLY_SCHEMA
from rules.values import Standard

MAX_TITLE = 300
MAX_DESCRIPTION = 4000
MAX_KNOWN_FINDINGS = 30

PROMPTS = text_templates("reviews.pipeline.ground", "prompts")


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """What every prompt of one review shares. Secrets in it are masked already."""

    change: Change
    scale: str
    known: Sequence[Finding]
    incremental: bool
    has_room: bool = True  # for a walkthrough; in a small window the code comes first
    language: str | None = None
    instructions: Sequence[PathInstructions] = ()
    issues: Sequence[Snippet] = ()
    so_far: str = ""  # the last review's summary, as JSON
    rules: Sequence[Standard] = ()
    guides: Sequence[Snippet] = ()
    messages: Sequence[Snippet] = ()  # of the change's own commits
    # A line on each changed file that the model may hear of, for the parts that do not show it.
    outlines: Mapping[str, str] = field(default_factory=dict)
    outlines_room: int = 0
    examples: Sequence[Example] = ()
    history: Sequence[Snippet] = ()
    related: Sequence[Snippet] = ()  # code that the change does not touch
    regulated: bool = False

    @property
    def quotable(self) -> list[str]:
        return [snippet.text for snippet in (*self.guides, *self.related)]

    @property
    def snippets(self) -> list[Snippet]:
        return [*self.guides, *self.history, *self.related, *self.messages, *self.issues]

    def prompt(self, batch: Batch) -> Prompt:
        shown = {piece.path for piece in batch}
        others = [line for path, line in self.outlines.items() if path not in shown]
        room = self.outlines_room
        told = [line for line in others if (room := room - len(line)) >= 0]
        user = PROMPTS.get_template("review.md").render(
            title=self.change.title[:MAX_TITLE],
            description=self.change.description[:MAX_DESCRIPTION],
            messages=self.messages,
            issues=self.issues,
            so_far=self.so_far,
            instructions=self.instructions,
            others=told,
            untold=len(others) - len(told),
            known=[finding for finding in self.known if finding.file in shown][:MAX_KNOWN_FINDINGS],
            blockers=[piece for piece in batch if piece.blocker],
            diffs=[piece for piece in batch if not piece.blocker],
            incremental=self.incremental,
            rules=self.rules,
            examples=self.examples,
            history=self.history,
            related=self.related,
            guides=self.guides,
            regulated=self.regulated,
        )
        system = PROMPTS.get_template("system.md").render(
            scale=self.scale, language=self.language, has_room=self.has_room
        )
        return Prompt(
            system=system,
            user=user,
            schema=REPLY_SCHEMA,
            schema_name="review",
            identity=identity_of([(each.heading, each.rows) for each in batch]),
        )


def identity_of(question: object) -> str:
    """Context is left out of it: on a retry, an index may have grown or a linter been slower."""
    return hashlib.sha256(repr(question).encode()).hexdigest()


def characters_in(prompt: Prompt) -> int:
    return len(prompt.system) + len(prompt.user)
