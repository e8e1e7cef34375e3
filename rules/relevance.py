"""Choosing the rules that a prompt has room for."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from agnus.diffs import FileDiff
from agnus.diffs.sizes import MAX_LINE_CHARACTERS
from rules.values import RuleContent, RuleStatus, Standard, in_scope

# For the severity, the labels and the line breaks around one rule.
_FRAME = 40
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|[^\W\x00-\x7f]{2,}")
_SCOPED = 1.0
_PER_SEVERITY = 0.5


def for_prompt(
    standards: Iterable[Standard], diff_files: Sequence[FileDiff], budget: int, most: int
) -> tuple[list[Standard], list[Standard]]:
    """Rules in scope that only a model can check, and the blocking ones that found no room.

    Blocking rules may take `most` characters. The most relevant others fill up to `budget`.
    """
    paths = [path for file in diff_files for path in (file.path, file.old_path) if path]
    reaches = cache(lambda scope: any(in_scope(scope, path) for path in paths))
    candidates = [
        standard
        for standard in standards
        if not standard.content.pattern
        and standard.content.status.evaluated
        and reaches(standard.content.scope)
    ]
    chosen, left_out, used = [], [], 0
    for standard in sorted(_ranked(candidates, diff_files), key=lambda each: not blocks(each)):
        if used + (size := prompt_size(standard)) <= (most if blocks(standard) else budget):
            chosen.append(standard)
            used += size
        elif blocks(standard):
            left_out.append(standard)
    return chosen, left_out


def blocks(standard: Standard) -> bool:
    return standard.content.severity.blocks and standard.content.status is RuleStatus.ACTIVE


def prompt_size(standard: Standard) -> int:
    """The characters of its id, statement, rationale, scope and first example of each kind."""
    rule = standard.content
    examples = (*rule.bad_examples[:1], *rule.good_examples[:1])
    return _FRAME + sum(
        map(len, (standard.id, rule.statement, rule.rationale, *rule.scope, *examples))
    )


def _ranked(standards: list[Standard], files: Sequence[FileDiff]) -> list[Standard]:
    lines = (line.text[:MAX_LINE_CHARACTERS] for file in files for line in file.lines())
    changed = _words("\n".join([*(file.path for file in files), *lines]))
    spread = Counter(word for each in standards for word in _vocabulary(each.content) & changed)
    # A word that few rules use says more about the ones that do.
    weights = {word: math.log(1 + len(standards) / count) for word, count in spread.items()}

    def order(standard: Standard) -> tuple[float, bool, str]:
        rule, own = standard.content, _vocabulary(standard.content)
        score = math.fsum(weights[word] for word in own & changed) / math.sqrt(len(own) or 1)
        score += _SCOPED * any(not each.startswith("!") and each.strip("*/") for each in rule.scope)
        score -= _PER_SEVERITY * rule.severity.rank
        return -score, rule.status is RuleStatus.SHADOW, standard.id

    return sorted(standards, key=order)


@lru_cache(maxsize=16_384)
def _vocabulary(rule: RuleContent) -> frozenset[str]:
    return _words(" ".join((rule.statement, *rule.tags, *rule.bad_examples, *rule.good_examples)))


def _words(text: str) -> frozenset[str]:
    """`fetchUsers` and `fetch_user` give the same two words."""
    return frozenset(word.lower().removesuffix("s") for word in set(_WORD.findall(text)))
