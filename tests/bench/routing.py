"""The tier mix of real changes, and their cost beside sending all to the frontier.

    python -m tests.bench.routing FILE...

Each file is a unified diff of one change. No model is called: cost is the size of the prompt.
"""

import sys
from collections import Counter
from pathlib import Path

from agnus.config import OperatorConfig, ReviewSettings
from agnus.diffs import change_from_diff, decode, parse_diff
from agnus.redaction import tags_in
from agnus.vocabulary import Tier
from reviews.core.batches import diff_piece
from reviews.pipeline.analyse.selection import select_files
from reviews.pipeline.classify.classifier import classify

# Assumed prices for a million tokens in and out, in the proportions that providers' ranges have.
PRICES = {Tier.FAST: (0.1, 0.4), Tier.STANDARD: (0.6, 2.4), Tier.FRONTIER: (3, 12)}
FIXED_TOKENS, ANSWER_TOKENS = 2500, 400


def cost(tier, tokens):
    price_in, price_out = PRICES[tier]
    return ((FIXED_TOKENS + tokens) * price_in + ANSWER_TOKENS * price_out) / 1e6


def main(paths):
    tiers, categories, routed, frontier = Counter(), Counter(), 0, 0
    for path in paths:
        change = change_from_diff(parse_diff(decode(Path(path).read_bytes())))
        if not (files := select_files(change, ReviewSettings()).files):
            continue
        tags = tags_in("\n".join(line.text for file in files for line in file.lines()))
        result = classify(files, tags=tags, blast_radius=0, config=OperatorConfig())
        tokens = sum(diff_piece(file).size for file in files) / 4
        tiers[result.tier] += 1
        categories[result.category if result.trusted else "not trusted"] += 1
        routed += cost(result.tier, tokens)
        frontier += cost(Tier.FRONTIER, tokens)
    print(f"{tiers.total()} changes")
    for counts in (tiers, categories):
        print(
            ", ".join(f"{name} {n} ({n / counts.total():.0%})" for name, n in counts.most_common())
        )
    print(f"cost: {routed / frontier:.0%} of frontier-only")


if __name__ == "__main__":
    main(sys.argv[1:])
