"""The learned score on real labelled comments: `python -m tests.bench.evaluation`."""

import argparse
import random
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from agnus.config import load_operator_config
from agnus.gateway import Gateway
from feedback.scoring.evaluation import evaluate
from feedback.scoring.replay import replay
from feedback.scoring.rows import read_labels
from tests.bench.similarity import COMMENT_SETS, DATA, embedded, row

SHUFFLES = 10
ENOUGH_ACCEPTED = 10  # for a repository to have a recall of its own


def held_back(replayed):
    """Every second repository by size, or the newer half of a lone one."""
    sizes = Counter(each.label.repository for each in replayed)
    if len(sizes) == 1:
        return replayed[len(replayed) // 2 :]
    names = {name for name, _ in sizes.most_common()[1::2]}
    return [each for each in replayed if each.label.repository in names]


def shuffled(labels, seed):
    """Each repository keeps its acceptance rate, and nothing else can be learned."""
    outcomes, chance = defaultdict(list), random.Random(seed)
    for label in labels:
        outcomes[label.repository].append(label.outcome)
    for own in outcomes.values():
        chance.shuffle(own)
    return [replace(label, outcome=outcomes[label.repository].pop()) for label in labels]


def report(name, part, replayed):
    result = evaluate(replayed)
    aucs = [
        "{:.2f} ({:.2f} to {:.2f})".format(getattr(result, figure), *result.intervals[figure])
        for figure in ("within_repository_auc", "auc")
    ]
    shares = (
        result.base_rate,
        result.precision_at_90_recall,
        result.precision,
        result.recall,
        result.posted_share,
    )
    row(name, part, *aucs, *(f"{share:.3f}" for share in shares))


def report_repositories(name, replayed):
    """A threshold that keeps its recall overall could still fail one team."""
    posted = defaultdict(list)
    for each in replayed:
        if each.label.accepted:
            posted[each.label.repository].append(each.posted)
    recalls = [mean(own) for own in posted.values() if len(own) >= ENOUGH_ACCEPTED]
    row(name, f"lowest recall of {len(recalls)} repositories", f"{min(recalls):.3f}")


def report_control(name, labels):
    results = [evaluate(replay(shuffled(labels, seed))) for seed in range(SHUFFLES)]
    figures = ("within_repository_auc", "auc", "precision_at_90_recall")
    columns = [[getattr(result, figure) for result in results] for figure in figures]
    row(
        name,
        "shuffled",
        *(f"{mean(each):.3f} ({min(each):.3f} to {max(each):.3f})" for each in columns),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of labelled comments")
    parser.add_argument("--cache", type=Path, help="a file that keeps vectors between runs")
    options = parser.parse_args()
    sets = {name: read_labels(options.data / f"{name}.jsonl") for name in COMMENT_SETS}
    embedder = Gateway(load_operator_config()).embedder
    embedder.prepare()
    texts = [label.description for labels in sets.values() for label in labels]
    vectors = embedded(embedder, texts, options.cache)
    row("set", "part", "within", "pooled", "base", "at 90%", "precision", "recall", "posted")
    for name, plain in sets.items():
        labels = [replace(label, vector=vectors[label.description]) for label in plain]
        replayed = replay(labels)
        report(name, "all", replayed)
        report(name, "held back", held_back(replayed))
        with patch("feedback.scoring.scorer._text", lambda comment: {}):
            report(name, "held back, no text features", held_back(replay(labels)))
        report(name, "no embeddings", replay(plain))
        report_repositories(name, replayed)
        report_control(name, labels)


if __name__ == "__main__":
    main()
