"""A change's data tags, and which retrieved text may go into a prompt with it."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace

from agnus.diffs import Change, FileDiff
from agnus.redaction import tags_in
from agnus.redaction.secrets.paths import holds_a_card, mask_path
from agnus.vocabulary import DataTag
from reviews.core.request import Request, Snippet
from rules.values import data_tags_of

_FRAME = 80  # a snippet's heading
ROW_PREFIX = 8


def tags_of_change(
    request: Request, change: Change, files: Sequence[FileDiff]
) -> frozenset[DataTag]:
    paths = [path for file in files for path in (file.path, file.old_path) if path]
    texts = ["\n".join(line.text for line in file.lines()) for file in files]
    return request.gateway.tags.union(
        tags_of_paths(request, paths),
        {DataTag.PCI} if any(map(holds_a_card, paths)) else (),
        *map(tags_in, [f"{change.title}\n{change.description}", *texts]),
    )


def tags_of_paths(request: Request, paths: Sequence[str]) -> frozenset[DataTag]:
    """By policy, and by the rules that cover them."""
    tagged = (each.content for each in request.standards if data_tags_of([each.content]))
    by_rules = data_tags_of(rule for rule in tagged if any(map(rule.covers, paths)))
    return request.config.tags_for(request.repository, paths, request.settings).union(by_rules)


@dataclass(frozen=True, kw_only=True)
class Screen:
    request: Request
    tags: frozenset[DataTag]
    mask: Callable[[str], str]

    def admits(self, path: str, text: str, inherited: Set[DataTag]) -> bool:
        """Context with a tag that the review lacks would change its route, so it stays out."""
        request = self.request
        if path and request.settings.ignores(path):
            return False
        by_policy = request.config.tags_for(
            request.repository, [path] if path else [], request.settings
        )
        return tags_in(text) | by_policy | inherited <= self.tags

    def fitted(self, snippets: Iterable[Snippet], room: int) -> list[Snippet]:
        """Those that are allowed and fit, masked, in the order given."""
        chosen = []
        for snippet in snippets:
            if size_of(snippet) <= room and self.admits(
                snippet.path, f"{snippet.about}\n{snippet.text}", snippet.tags
            ):
                text, about = self.mask(snippet.text), self.mask(snippet.about)
                chosen.append(with_source_masked(replace(snippet, text=text, about=about)))
                room -= size_of(snippet)
        return chosen


def with_source_masked(snippet: Snippet) -> Snippet:
    return replace(snippet, source=mask_path(snippet.source), path=mask_path(snippet.path))


def size_of(snippet: Snippet) -> int:
    rows = snippet.text.count("\n") + 1
    return _FRAME + len(snippet.source + snippet.about + snippet.text) + rows * ROW_PREFIX
