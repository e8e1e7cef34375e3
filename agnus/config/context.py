"""How much a review is told beside the change itself."""

from typing import Literal, get_args

from pydantic import Field

from agnus.config.section import Section

HistorySource = Literal["review_threads", "commit_messages", "design_docs"]


class ContextSettings(Section):
    max_snippets: int = Field(default=5, ge=0, le=50)  # of module history
    sources: tuple[HistorySource, ...] = get_args(HistorySource)
    guides: bool = True  # AGENTS.md and its like
    graph: bool = True
    max_tokens: int = Field(default=8000, ge=0, le=200_000)
