"""What was known when each labelled comment was made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from uuid import NAMESPACE_OID, UUID, uuid5

import numpy as np

from feedback.scoring.resemblance import NEIGHBOURS, Precedent
from feedback.scoring.values import Label, Record

SEARCHED = 5000  # a repository's latest comments; searching them all would take quadratic time


def in_time_order(labels: Iterable[Label]) -> list[Label]:
    """A repository that lacks a time goes by pull request number, after those that lack none."""
    labels = list(labels)
    undated = {label.repository for label in labels if label.created_at is None}

    def place(label: Label) -> tuple[bool, float, tuple[str, int], str]:
        if label.created_at is None or label.repository in undated:
            return True, label.pr_number, label.pull, str(label.id)
        return False, label.created_at.timestamp(), label.pull, str(label.id)

    return sorted(labels, key=place)


def records_in_order(labels: Sequence[Label]) -> list[Record]:
    """For labels in time order: each one's record from before its pull request's first comment."""
    records: dict[int, Record] = {}
    by_repository = defaultdict(list)
    for index, label in enumerate(labels):
        by_repository[label.repository].append(index)
    for indexes in by_repository.values():
        history = _History([labels[index] for index in indexes])
        records.update((indexes[place], record) for place, record in history.records())
    return [records[index] for index in range(len(labels))]


class _History:
    """One repository's labels, in time order."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self._labels = labels
        self._ids = [_uuid(label.id) for label in labels]
        self._rules: dict[tuple[str | None, bool], float] = defaultdict(float)
        self._signatures: dict[tuple[str, bool], float] = defaultdict(float)
        # A vector of another size than the latest came from another model.
        size = next((len(label.vector) for label in reversed(labels) if label.vector), 0)
        self._embedded = np.array(
            [bool(each.vector) and len(each.vector or ()) == size for each in labels]
        )
        self._vectors = np.zeros((len(labels), size), dtype=np.float32)
        for index in np.flatnonzero(self._embedded).tolist():
            self._vectors[index] = labels[index].vector

    def records(self) -> Iterator[tuple[int, Record]]:
        waiting = defaultdict(list)
        for index, label in enumerate(self._labels):
            waiting[label.pr_number].append(index)
        for now, label in enumerate(self._labels):
            for index in waiting.pop(label.pr_number, ()):
                yield index, self._record(index, now)
            if label.rule_id:
                self._rules[label.rule_id, label.accepted] += label.outcome.strength
            if label.signature:
                self._signatures[label.signature, label.accepted] += label.outcome.strength

    def _record(self, index: int, now: int) -> Record:
        label = self._labels[index]
        return Record(
            rule_accepted=self._rules[label.rule_id, True],
            rule_rejected=self._rules[label.rule_id, False],
            signature_accepted=self._signatures[label.signature, True],
            signature_rejected=self._signatures[label.signature, False],
            neighbours=tuple(self._nearest(index, now)) if self._embedded[index] else (),
        )

    def _nearest(self, index: int, now: int) -> Iterator[Precedent]:
        start = max(0, now - SEARCHED)
        cosines = self._vectors[start:now] @ self._vectors[index]
        nearest = np.flatnonzero(self._embedded[start:now])
        if len(nearest) > NEIGHBOURS:
            nearest = nearest[np.argpartition(-cosines[nearest], NEIGHBOURS)[:NEIGHBOURS]]
        for place, cosine in zip(nearest.tolist(), cosines[nearest].tolist(), strict=True):
            earlier = self._labels[start + place]
            yield Precedent(
                id=self._ids[start + place],
                text=earlier.description,
                cosine=cosine,
                accepted=earlier.accepted,
                weight=earlier.outcome.strength,
            )


def _uuid(name: UUID | str) -> UUID:
    return name if isinstance(name, UUID) else uuid5(NAMESPACE_OID, ascii(name))
