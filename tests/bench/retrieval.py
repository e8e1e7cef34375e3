"""Speed and recall of example retrieval: `python -m tests.bench.retrieval`.

It starts a PostgreSQL of its own, and stores 100,000 accepted comments with random unit vectors.
"""

import os
import struct
import time
from uuid import uuid4

import numpy as np

from tests.bench.database import own_database

SIZES = [100, 20_000, *[1_700] * 47]
TARGET_MS = {100: 20, 20_000: 100}
DIMENSIONS, QUERIES, TOP = 384, 200, 5

random = np.random.default_rng(0)


def unit_vectors(count):
    vectors = random.standard_normal((count, DIMENSIONS), dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def copy_rows(template, columns, rows):
    """By COPY. Each row gives `columns`, and takes the rest from the template."""
    from django.db import connection

    meta = template._meta
    rest = [each for each in meta.concrete_fields if not each.primary_key]
    rest = [each for each in rest if each.column not in columns]
    same = [each.get_db_prep_save(each.pre_save(template, True), connection) for each in rest]
    names = ", ".join(f'"{name}"' for name in [*columns, *(each.column for each in rest)])
    with (
        connection.cursor() as cursor,
        cursor.copy(f"COPY {meta.db_table} ({names}) FROM STDIN") as to,
    ):
        for row in rows:
            to.write_row([*row, *same])


def store(model):
    """For each repository, its comments' ids and their example vectors."""
    from django.db import connection
    from django.utils import timezone

    from agnus.repositories.connect import create_repository
    from feedback.models import Judgement
    from tests.support.learning import stored_finding

    repositories = [create_repository(f"team/project-{n}")[0] for n in range(len(SIZES))]
    # Shuffled, since a repository's comments arrive over time, between those of the others.
    owners = random.permutation(np.repeat([each.pk for each in repositories], SIZES))
    ids, vectors = np.array([uuid4() for _ in owners]), unit_vectors(len(owners))
    keys = list(zip(ids, owners.tolist(), strict=True))
    copy_rows(stored_finding(repositories[0]), ["id", "repository_id"], keys)
    accepted = Judgement(outcome="accepted", lesson="accepted", judged_at=timezone.now())
    copy_rows(accepted, ["finding_id", "repository_id"], keys)
    columns = "judgement_id, repository_id, kind, model, vector"
    with connection.cursor() as cursor:
        with cursor.copy(f"COPY feedback_embedding ({columns}) FROM STDIN (FORMAT BINARY)") as to:
            to.set_types(["uuid", "int8", "text", "text", "bytea"])
            for key, vector in zip(keys, vectors, strict=True):
                packed = struct.pack(">HH", DIMENSIONS, 0) + vector.astype(">f4").tobytes()
                for kind in ("remark", "example"):
                    to.write_row([*key, kind, model, packed])
        cursor.execute("VACUUM ANALYZE")
    return [(each, ids[owners == each.pk], vectors[owners == each.pk]) for each in repositories]


def measure(experience, ids, vectors, passages):
    milliseconds, found = [], 0
    for _ in range(QUERIES):
        queries = unit_vectors(passages)
        started = time.perf_counter()
        examples = experience.examples(queries.tolist())
        milliseconds.append((time.perf_counter() - started) * 1000)
        # Not `@`, whose threads would spin on beside the next query.
        cosines = np.einsum("vd,qd->vq", vectors, queries).max(axis=1)
        found += len({each.id for each in examples} & set(ids[np.argsort(-cosines)[:TOP]]))
    return *np.percentile(milliseconds, [50, 95]), found / (QUERIES * TOP)


def report():
    from django.core.management import call_command

    from agnus.config import EmbeddingSettings, ReviewSettings
    from agnus.gateway import Embedder
    from feedback.experience import TeamExperience

    call_command("migrate", verbosity=0)
    embedder = Embedder(EmbeddingSettings())
    stored = store(embedder.name)
    print("| comments in the repository | passages | median | p95 | target | recall |")
    print("|---|---|---|---|---|---|")
    for repository, ids, vectors in stored[: len(TARGET_MS)]:
        experience = TeamExperience(repository, ReviewSettings(), embedder)
        for passages in (1, 8):
            median, p95, recall = measure(experience, ids, vectors, passages)
            times = f"{median:.0f} ms | {p95:.0f} ms | {TARGET_MS[len(ids)]} ms"
            print(f"| {len(ids):,} | {passages} | {times} | {recall:.3f} |", flush=True)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


def main():
    with own_database():
        report()


if __name__ == "__main__":
    main()
