"""Stage 2: what kind of change this is, and how able a model it needs. No model is asked."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from pathlib import PurePosixPath

from agnus.config import OperatorConfig
from agnus.diffs import FileDiff, LineKind
from agnus.vocabulary import Category, DataTag, Tier
from reviews.core.result import Classification


def _any(words: str) -> re.Pattern[str]:
    """For text in lower case. Ignoring case would make the search three times as slow."""
    return re.compile("|".join(words.lower().split()))


def _path_part(words: str) -> re.Pattern[str]:
    return re.compile(rf"(^|[/_.-])({'|'.join(words.split())})([/_.-]|$)", re.IGNORECASE)


PROSE_PATH = re.compile(
    r"\.(md|mdx|rst|adoc|po|css|scss|less|svg)$|(^|/)docs?/.*\.txt$"
    r"|(^|/)(LICENSE|AUTHORS|CHANGES|CHANGELOG|NOTICE|README)(\.txt)?$",
    re.IGNORECASE,
)
# Likely not written by hand. That is enough to rank or index a file by, and not to skip it.
NOT_BY_HAND = re.compile(
    r"(^|/)(_?vendor(ed)?|third[_-]party|node_modules|bower_components|site-packages|Pods|dist"
    r"|\.yarn|__generated__)/|(\.lock|-lock\.\w+|\.sum|\.map|\.snap)$|\.(min|pb|generated)\.|_pb2"
)
TEST_PATH = _path_part("tests? specs? testdata fixtures")
SECURITY_PATH = _path_part(
    "auth[nz]? authentication oauth security crypto login permissions? workflows"
)
COMPLIANCE_PATH = _path_part("gdpr hipaa pci privacy consent compliance")

_AUTHENTICATION = r"""passw(or)?d authenticat authori[sz]\w oauth \bjwt csrf credential \blogin
    (access|refresh|auth|bearer|session).?token api.?key has_perm is_admin is_superuser"""
SECURITY = _any(
    rf"""{_AUTHENTICATION} secret encrypt decrypt \bhmac \bssl \btls saniti[sz] \beval\( \bexec\(
    subprocess os\.system shell=True pickle\.load yaml\.load innerHTML mark_safe \.execute\(
    child_process verify=False"""
)
COMPLIANCE = _any(
    r"""\bgdpr \bhipaa \bconsent personal.?data data.?retention \bssn\b date.?of.?birth cardholder
    card.?number \bcvv\b \bpatient"""
)
TOUCHES = {
    "concurrency": _any(
        r"""\bthread mutex semaphore \br?lock\( synchroni[sz]ed \bgo\s+func \bchan\s \batomic
        asyncio\.(gather|create_task|wait) Promise\.(all|race) multiprocessing Executor\b"""
    ),
    "state": _any(
        r"""transaction \.commit\( rollback \.save\( \.delete\( \bcache \bglobal\s setState useState
        migrations\. \binsert\s+into \bupdate\s+\w+\s+set \balter\s+table"""
    ),
    "authentication": _any(_AUTHENTICATION),
}
BRANCH = re.compile(r"\b(if|elif|for|while|case|except|catch)\b")

FRONTIER_COMPLEXITY = 0.75
FRONTIER_BELOW_SCORE = 0.6
STANDARD_COMPLEXITY = 0.4
MAX_LINE_READ = 300  # characters

# Each part of the complexity: the amount at which it is full, and its weight.
_SIZE, _MODULES, _BRANCHES, _BLAST_RADIUS = (600, 0.4), (6, 0.15), (40, 0.15), (50, 0.25)
_TOUCH_WEIGHTS = {"concurrency": 0.2, "state": 0.1, "authentication": 0.15}
# A little security code in a large change still makes it a security change.
_LINE_WEIGHTS = {
    Category.STYLE: 0.1,
    Category.LOGIC: 1,
    Category.SECURITY: 15,
    Category.COMPLIANCE: 15,
}
_COMMENT = re.compile(r"\s*($|#(?!include|define|if)|//|/\*|\* |\*/|<!--)")


def classify(
    files: Sequence[FileDiff], *, tags: Set[DataTag], blast_radius: int, config: OperatorConfig
) -> Classification:
    lines: Counter[Category] = Counter()
    code: list[str] = []
    modules = set()
    for file in files:
        changed = [line.text for line in file.lines() if line.kind is not LineKind.CONTEXT]
        written = [] if PROSE_PATH.search(file.path) else _code_lines(changed)
        lines[Category.STYLE] += len(changed) - len(written)
        lines.update(_categories(file.path, written))
        if (file.renamed or file.deleted) and not PROSE_PATH.search(file.path):
            lines[Category.LOGIC] += 1  # whatever used the old name breaks
        if written and not TEST_PATH.search(file.path):
            code += written
            modules.add(PurePosixPath(file.path).parent)
    category, score = _leading(lines)
    if tags:
        category, score = Category.COMPLIANCE, 1.0
    text = "\n".join(code)
    touches = [name for name, sign in TOUCHES.items() if sign.search(text)]
    complexity = min(
        1.0,
        # Tests are read too, but are seldom where the difficulty lies.
        _part(len(code) + (lines.total() - len(code)) / 5, *_SIZE)
        + _part(max(len(modules) - 1, 0), *_MODULES)
        + _part(len(BRANCH.findall(text)), *_BRANCHES)
        + _part(blast_radius, *_BLAST_RADIUS)
        + sum(_TOUCH_WEIGHTS[name] for name in touches),
    )
    score, complexity, routing = round(score, 2), round(complexity, 2), config.routing
    trusted = score >= routing.confidence_floor
    minimum = routing.minimum_tier[category] if trusted else Tier.FAST
    return Classification(
        category=category,
        score=score,
        complexity=complexity,
        touches=(*touches, *(["several modules"] if len(modules) > 1 else [])),
        blast_radius=blast_radius,
        trusted=trusted,
        tier=routing.fixed_tier or max(tier_for(score, complexity), minimum, key=lambda t: t.rank),
    )


def tier_for(score: float, complexity: float) -> Tier:
    if complexity > FRONTIER_COMPLEXITY or score < FRONTIER_BELOW_SCORE:
        return Tier.FRONTIER
    return Tier.STANDARD if complexity > STANDARD_COMPLEXITY else Tier.FAST


def _code_lines(lines: Sequence[str]) -> list[str]:
    return [line[:MAX_LINE_READ].lower() for line in lines if not _COMMENT.match(line)]


def _categories(path: str, lines: Sequence[str]) -> Iterator[Category]:
    is_test = TEST_PATH.search(path)
    regulated, guarded = COMPLIANCE_PATH.search(path), SECURITY_PATH.search(path)
    for line in lines:
        if is_test:
            yield Category.LOGIC
        elif regulated or COMPLIANCE.search(line):
            yield Category.COMPLIANCE
        else:
            yield Category.SECURITY if guarded or SECURITY.search(line) else Category.LOGIC


def _leading(lines: Counter[Category]) -> tuple[Category, float]:
    """The category with most of the weight, and its share of it."""
    if not lines[Category.LOGIC] + lines[Category.SECURITY] + lines[Category.COMPLIANCE]:
        return Category.STYLE, 1.0
    weights = {category: count * _LINE_WEIGHTS[category] for category, count in lines.items()}
    # Any amount of prose beside it does not make code a matter of style.
    weights[Category.STYLE] = min(weights.get(Category.STYLE, 0), lines[Category.LOGIC] / 5)
    leader = max(weights, key=lambda category: weights[category])
    return leader, weights[leader] / sum(weights.values())


def _part(amount: float, full_at: int, weight: float) -> float:
    return weight * min(math.sqrt(amount / full_at), 1)
