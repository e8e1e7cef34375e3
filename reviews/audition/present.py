"""What the team keeps from models today is kept from them in old commits too."""

from collections.abc import Sequence

from pydantic import PrivateAttr

from agnus.config import OperatorConfig, ReviewSettings, repository_settings
from agnus.config.tags import TaggedPaths
from agnus.git.worktree import Worktree
from agnus.vocabulary import DataTag


# Today's patterns are matched on their own. In one list with the operator's or an old base's,
# a `!pattern` of either could undo the other's.
class _AlsoTagged(TaggedPaths):
    _today: TaggedPaths = PrivateAttr()

    def tags(self, paths: Sequence[str]) -> frozenset[DataTag]:
        return super().tags(paths) | self._today.tags(paths)


class _AlsoIgnored(ReviewSettings):
    _today: ReviewSettings = PrivateAttr()

    def ignores(self, path: str) -> bool:
        return super().ignores(path) or self._today.ignores(path)


def under_present_policy(config: OperatorConfig, worktree: Worktree) -> OperatorConfig:
    """Raises BadInput if today's `.agnus.yml` is invalid."""
    today = repository_settings(config.defaults, worktree.read)
    tags = _AlsoTagged(**dict(config.defaults.data_tags))
    defaults = _AlsoIgnored(**dict(config.defaults, data_tags=tags))
    tags._today, defaults._today = today.data_tags, today
    # The operator's commands, such as ESLint, would load an old commit's configuration.
    return config.model_copy(update={"defaults": defaults, "analysers": ()})
