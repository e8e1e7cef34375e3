"""Merge queues. No payload lists a group's pull requests, so they are read from its branches."""

import re

from agnus.forges import shapes
from agnus.forges.api import Api, repository_path
from agnus.forges.values import MergeGroup

# The name holds the group's own pull request, and the commit that it is built on.
_BRANCH = re.compile(r"refs/heads/gh-readonly-queue/.+/pr-([1-9][0-9]{0,8})-([0-9a-f]{40,64})")


class _Ref(shapes.Shape):
    ref: str
    object: shapes.Head


def merge_groups(api: Api, repository: str) -> list[MergeGroup]:
    path = f"{repository_path(repository)}/git/matching-refs/heads/gh-readonly-queue/"
    entries = {
        each.object.sha: (int(named[1]), named[2])
        for each in api.call("GET", path).items(_Ref)
        if (named := _BRANCH.fullmatch(each.ref))
    }

    def with_those_ahead(sha: str) -> tuple[int, ...]:
        numbers: dict[str, int] = {}
        while sha in entries and sha not in numbers:
            numbers[sha], sha = entries[sha]
        return tuple(numbers.values())

    return [MergeGroup(sha=sha, numbers=with_those_ahead(sha)) for sha in entries]
