"""Which repositories have changed, at one call for all of an owner's."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta

from agnus.errors import BadInput, TryLater
from agnus.forges.protocol import Forge, ForgeRefused
from agnus.limits.forge_pace import forge_of
from agnus.models import Connection
from reviews.models import CatchUp

logger = logging.getLogger(__name__)

MIN_REPOSITORIES = 5  # of one owner
MAX_CALLS = 20  # for each account: with one more list, that is GitHub's 30 searches a minute
INDEX_LAG = timedelta(minutes=10)


def note_activity(turns: Sequence[tuple[Connection, CatchUp]], calls_for_turns: int) -> None:
    """Only for an account whose repositories cannot all have their turn in one run."""
    sizes = Counter(connection.quota for connection, _ in turns)
    owners = defaultdict(list)
    for connection, place in turns:
        if sizes[connection.quota] > calls_for_turns:
            owner = place.repository.path.partition("/")[0].lower()
            owners[connection.quota, owner].append((connection, place))
    spent = Counter[str]()
    for (quota, owner), theirs in sorted(owners.items(), key=lambda each: -len(each[1])):
        if len(theirs) < MIN_REPOSITORIES or spent[quota] >= MAX_CALLS:
            continue
        with forge_of(theirs[0][0]) as forge:
            try:
                _note(forge, owner, [place for _, place in theirs])
            except (BadInput, ForgeRefused, TryLater) as error:
                logger.warning("Could not list the activity of %s: %s", owner, error)
                spent[quota] += MAX_CALLS * isinstance(error, TryLater)
            spent[quota] += forge.calls


def _note(forge: Forge, owner: str, places: Sequence[CatchUp]) -> None:
    seen = (each.changed_at - INDEX_LAG for each in places if each.changed_at)
    since = max([min(each.read_until for each in places), *seen])
    by_path = {each.repository.path.lower(): each for each in places}
    latest = {
        path.lower(): at
        for path, at in sorted(forge.activity(owner, since), key=lambda hit: hit[1])
    }
    for path, at in latest.items():
        if (place := by_path.get(path)) and place.changed_at != at:
            place.changed_at = at
            place.save()
