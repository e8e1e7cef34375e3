"""Whether two remarks say the same thing."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from agnus.gateway import Vector

_UNRELATED_COSINE = 0.25  # what two remarks on code reach with nothing else in common
_SAME_SUBJECT_COSINE = 0.55  # and what they reach by speaking of the same thing
_MEANING_WEIGHT = 2 / 3
_NAME_WEIGHT = 0.1

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_ENDING = re.compile(r"(?<=\w{3})(ings?|ions?|ed|es|e|s)$")
_TOKEN = re.compile(r"`[^`\n]{1,80}`|(?<!\w)'[\w.]+'|\"[\w.]+\"|\w+(?:\(\))?")
_LIKE_CODE = re.compile(r"[`'\"_(]|[a-z][A-Z]")
_COMMON = frozenset(
    """a an and any are as at be because been but by can cause causes could do does for from has
    have here if in instead into is it its may might never no not of on or should so than that the
    then there this to use used uses using was when where which while will with without
    would""".split()  # noqa: SIM905
)
_SUBJECTS = """argument array call class code field file function line list loop method object
    parameter query request response result string value variable"""


def is_measured(model: str) -> bool:
    """Each model has a scale of its own: some give any two remarks a cosine above 0.7."""
    return "all-minilm-l6-v2" in model.lower()


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    words = {word.lower() for word in _WORD.findall(text)} - _COMMON
    return frozenset(_ENDING.sub("", word.removeprefix("un")) for word in words)


@lru_cache(maxsize=4096)
def names(text: str) -> frozenset[str]:
    """What a remark quotes, or spells like code."""
    quoted = " ".join(filter(_LIKE_CODE.search, _TOKEN.findall(text)))
    return frozenset(re.findall(r"\w+", quoted))


def without_names(text: str) -> str:
    return _TOKEN.sub(lambda token: "" if _LIKE_CODE.search(token[0]) else token[0], text)


def overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    """From 0 to 1: the cosine of two sets."""
    return len(ours & theirs) / math.sqrt(len(ours) * len(theirs) or 1)


@dataclass(frozen=True)
class Likeness:
    """Scores two descriptions from 0 to 1, on one scale with their vectors or without."""

    vectors: Mapping[str, Vector] = field(default_factory=dict)  # by description
    model: str = ""  # the embedder's name

    def __call__(self, first: str, second: str) -> float:
        words = overlap(stems(first), stems(second))
        score = self._with_meaning(words, first, second, unrelated=_UNRELATED_COSINE)
        return min(1, score + _NAME_WEIGHT * overlap(names(first), names(second)))

    def in_one_place(self, first: str, second: str) -> float:
        """Remarks on the same lines speak of the same things, whatever they say about them."""
        ours, theirs = stems(first), stems(second)
        named = stems(" ".join(names(first) | names(second)))
        subject = ours & theirs & (named | stems(_SUBJECTS))
        unrelated = _SAME_SUBJECT_COSINE if subject else _UNRELATED_COSINE
        words = overlap(ours - subject, theirs - subject)
        if len((ours & theirs) - subject) == 1:  # one word in common is often chance
            words /= 2
        return self._with_meaning(words, first, second, unrelated=unrelated)

    def _with_meaning(self, words: float, first: str, second: str, *, unrelated: float) -> float:
        if first == second:
            return 1
        # The measured model reads only English: to it, all Chinese or Russian looks alike.
        if not (is_measured(self.model) and in_latin_script(first + second)):
            return words
        if not ((ours := self.vectors.get(first)) and (theirs := self.vectors.get(second))):
            return words
        cosine = sum(a * b for a, b in zip(ours, theirs, strict=True))
        meaning = max(0, (cosine - unrelated) / (1 - unrelated))
        return _MEANING_WEIGHT * meaning + (1 - _MEANING_WEIGHT) * words


def in_latin_script(text: str) -> bool:
    return len(text.encode("latin-1", errors="ignore")) >= 0.9 * len(text)


WORDS_ALONE = Likeness()
