"""Both kinds of error at each similarity bound: `python -m tests.bench.similarity`."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from agnus.config import load_operator_config
from agnus.gateway import Gateway
from feedback.scoring.resemblance import NEIGHBOURS, Precedent, rejections_like
from feedback.scoring.values import IGNORED_WEIGHT
from reviews.core.likeness import Likeness, names
from reviews.pipeline.arbitrate import duplicates

DATA = Path(__file__).parents[3] / "shared" / "data"
COMMENT_SETS = ("ai_comments", "opendev", "aacr")


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def embedded(embedder, texts, cache):
    stored = json.loads(cache.read_text()) if cache and cache.exists() else {}
    vectors = stored.setdefault(embedder.name, {})
    if missing := sorted(set(texts) - vectors.keys()):
        vectors.update(zip(missing, embedder.embed(missing), strict=True))
        if cache:
            cache.write_text(json.dumps(stored))
    return vectors


def share(flags):
    return f"{np.mean(flags):.1%} ({sum(flags)}/{len(flags):,})"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def split_pairs(pairs):
    """Pairs linked by a text form a group, and groups are dealt in turn: no text is in both."""
    group = {}
    for pair in pairs:
        joined = group.get(pair["a"], {pair["a"]}) | group.get(pair["b"], {pair["b"]})
        group.update(dict.fromkeys(joined, joined))
    numbers, halves = {}, ([], [])
    for pair in pairs:
        halves[numbers.setdefault(id(group[pair["a"]]), len(numbers)) % 2].append(pair)
    return halves


def report_merging(pairs, vectors, model):
    tuning, held_out = split_pairs(pairs)
    alike = [pair for pair in held_out if names(pair["a"]) & names(pair["b"])]
    parts = {"tuning": tuning, "held out": held_out, "held out, sharing a name": alike}
    row("pairs", "bound", "vectors", "wrongly merged", "wrongly kept apart")
    for part, chosen in parts.items():
        for name in ("ANYWHERE", "SAID_AGAIN", "SAME_PLACE", "OTHER_CATEGORY"):
            bound = getattr(duplicates, f"{name}_BOUND")
            for likeness in (Likeness(vectors, model), Likeness()):
                score = likeness if name == "ANYWHERE" else likeness.in_one_place
                merged = [(p["same"], score(p["a"], p["b"]) >= bound) for p in chosen]
                wrongly_merged = share([merges for same, merges in merged if not same])
                kept_apart = share([not merges for same, merges in merged if same])
                used = "yes" if likeness.vectors else "no"
                row(part, f"{name} {bound}", used, wrongly_merged, kept_apart)


def by_repository(comments):
    """The largest first."""
    grouped = defaultdict(list)
    for comment in comments:
        grouped[comment["repository"]].append(comment)
    return sorted(grouped.values(), key=len, reverse=True)


def replay(comments, vectors, model, weight):
    """Whether each comment was accepted, and whether earlier pull requests would hide it."""
    matrix = np.array([vectors[comment["description"]] for comment in comments])
    for index, new in enumerate(comments):
        cosines = matrix[:index] @ matrix[index]
        earlier = [i for i in np.argsort(-cosines) if comments[i]["pr_number"] < new["pr_number"]]
        precedents = [precedent(comments[i], cosines[i], weight) for i in earlier[:NEIGHBOURS]]
        hidden = rejections_like(new["description"], precedents, model=model)
        yield new["signal"] == "accepted", bool(hidden)


def precedent(comment, cosine, rejection_weight):
    accepted = comment["signal"] == "accepted"
    return Precedent(
        id=comment["id"],
        text=comment["description"],
        cosine=float(cosine),
        accepted=accepted,
        weight=1 if accepted else rejection_weight,
    )


def report_suppression(sets, vectors, model):
    bots = by_repository(sets["ai_comments"])
    parts = {"ai_comments, tuning": bots[0::2], "ai_comments, held out": bots[1::2]}
    parts |= {name: by_repository(sets[name]) for name in COMMENT_SETS[1:]}
    ways = [("votes", model, 1), ("ignored", model, IGNORED_WEIGHT), ("votes, words alone", "", 1)]
    row("comments", "labels as", "rejected hidden", "accepted lost")
    for part, repositories in parts.items():
        for way, name, weight in ways:
            results = [each for own in repositories for each in replay(own, vectors, name, weight)]
            rejected_hidden = share([hidden for accepted, hidden in results if not accepted])
            accepted_lost = share([hidden for accepted, hidden in results if accepted])
            row(part, way, rejected_hidden, accepted_lost)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of labelled comments")
    parser.add_argument("--cache", type=Path, help="a file that keeps vectors between runs")
    options = parser.parse_args()
    try:
        pairs = read(options.data / "paraphrases.jsonl")
        sets = {name: read(options.data / f"{name}.jsonl") for name in COMMENT_SETS}
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing. Name its folder with --data.")
    embedder = Gateway(load_operator_config()).embedder
    embedder.prepare()
    texts = [pair[side] for pair in pairs for side in "ab"]
    texts += [comment["description"] for comments in sets.values() for comment in comments]
    vectors = embedded(embedder, texts, options.cache)
    report_merging(pairs, vectors, embedder.name)
    print()
    report_suppression(sets, vectors, embedder.name)


if __name__ == "__main__":
    main()
