"""The learned score. It is plain numbers, so a review needs no scikit-learn."""

import math
import re
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from feedback.scoring.resemblance import Precedent
from feedback.scoring.values import Comment, Record
from reviews.core.likeness import names

# A comment as named numbers, each of about unit size. One that is left out counts as zero.
Features = dict[str, float]

MAX_CHARACTERS = 4000  # of a text or a hunk; the rest is left out
_NEAREST = 10
_SHARPNESS = 10  # a neighbour's say falls by e with each tenth of cosine

_HEDGE = re.compile(
    r"\b(consider|could|might|may|maybe|perhaps|possibly|potential(ly)?|probably|seems?)\b", re.I
)
_CHORE = re.compile(r"\b(ensure|make sure|verify|double.check|confirm)\b", re.I)
_PRAISE = re.compile(
    r"\b(looks? (good|fine|ok)|lgtm|well done|good job|no (obvious )?(bugs?|issues?))\b", re.I
)
_DEFECT = re.compile(
    r"\b(typo|bug|wrong|incorrect|crash(es)?|fails?|leaks?|unused|missing)\b", re.I
)
_LIST_ITEM = re.compile(r"^ {0,4}(\d{1,2}[.)]|[-*]) ", re.M)
_TEST_FILE = re.compile(r"(^|[/_.])(tests?|specs?)[/_.]", re.I)


def features(comment: Comment, record: Record) -> Features:
    return {
        **_kind(comment),
        **_text(comment),
        **_neighbours(record.neighbours),
        "rule_record": _odds(record.rule_accepted, record.rule_rejected),
        "signature_record": _odds(record.signature_accepted, record.signature_rejected),
    }


def _kind(comment: Comment) -> Features:
    kinds = {"category": comment.category, "severity": comment.severity, "source": comment.source}
    found = {f"{name}:{value}": 1.0 for name, value in kinds.items() if value}
    if comment.confidence is None:
        return found | {"no_confidence": 1.0}
    # Self-scores crowd between 0.5 and 1.
    return found | {"confidence": (comment.confidence - 0.75) * 8}


def _text(comment: Comment) -> Features:
    text = f"{comment.description}\n{comment.suggestion or ''}"[:MAX_CHARACTERS]
    words, named = len(text.split()), names(text)
    in_hunk = named.intersection(re.findall(r"\w+", comment.code[:MAX_CHARACTERS]))
    return {
        "length": math.log((words + 1) / 30),
        "identifiers": math.log1p(len(named)),
        "specificity": min(1, 4 * len(named) / (words + 1)),
        "identifiers_in_hunk": math.log1p(len(in_hunk)),
        "has_fix": float(comment.has_fix),
        "hedges": math.log1p(len(_HEDGE.findall(text))),
        "asks_to_check": float(bool(_CHORE.search(text))),
        "praises": float(bool(_PRAISE.search(text))),
        "names_a_defect": float(bool(_DEFECT.search(text))),
        "question": float("?" in text),
        "list_items": math.log1p(len(_LIST_ITEM.findall(text))),
        "test_file": float(bool(_TEST_FILE.search(comment.file))),
        "siblings": math.log1p(comment.siblings),
    }


def _neighbours(neighbours: Sequence[Precedent]) -> Features:
    nearest = sorted(neighbours, key=lambda each: -each.cosine)
    say = {True: 0.0, False: 0.0}
    closest = {True: 0.0, False: 0.0}
    for each in nearest:
        say[each.accepted] += each.weight * math.exp(_SHARPNESS * (each.cosine - 0.6))
        closest[each.accepted] = max(closest[each.accepted], each.cosine)
    accepted = sum(each.weight for each in nearest[:_NEAREST] if each.accepted)
    rejected = sum(each.weight for each in nearest[:_NEAREST] if not each.accepted)
    return {
        "nearest_record": _odds(accepted, rejected),
        "similar_record": _odds(say[True], say[False]),
        "closest_accepted": closest[True],
        "closest_rejected": closest[False],
    }


def _odds(accepted: float, rejected: float) -> float:
    """Log odds, drawn towards even while there is little to go by."""
    return math.log((accepted + 1) / (rejected + 1))


class Scorer(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    intercept: float
    weights: dict[str, float]  # log odds for each unit of a feature

    def score(self, comment: Comment, record: Record) -> float:
        """The chance that the team accepts the comment."""
        return self.score_features(features(comment, record))

    def score_features(self, known: Features) -> float:
        odds = self.intercept + sum(self.weights.get(name, 0) * known[name] for name in known)
        # The logistic function, in a form that never overflows.
        return (1 + math.tanh(odds / 2)) / 2
