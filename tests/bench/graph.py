"""Times the code graph: `python -m tests.bench.graph OLD NEW`, two releases of one project.

OLD is indexed. Then each source file that differs in NEW becomes a change of its own.
"""

import argparse
import os
import random
import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from django.core.management import call_command

from agnus.git.changes import open_change
from agnus.git.mirror import Mirror
from agnus.git.process import Git
from agnus.git.trees import open_tree
from agnus.git.worktree import Worktree
from reviews.context.graph.callers import Callers
from reviews.context.graph.graph import local_graph
from reviews.context.graph.languages import language_of
from reviews.context.graph.outline import Symbol
from reviews.context.graph.resolver import Resolver
from tests.bench.database import own_database
from tests.support.repository import GitRepository


def cpu():
    """Ours, git's and PostgreSQL's."""
    ended = os.times()
    running = sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(recursive=True))
    return time.process_time() + ended.children_user + ended.children_system + running


@contextmanager
def timed(results):
    used, started = cpu(), time.perf_counter()
    yield
    results.append((time.perf_counter() - started, cpu() - used))


def report(label, results):
    cells = []
    for kind, values in zip(("wall", "CPU"), map(sorted, zip(*results, strict=True)), strict=True):
        median, high = statistics.median(values), values[len(values) * 9 // 10]
        cells.append(f"{kind} {median * 1000:.0f} / {high * 1000:.0f} / {values[-1] * 1000:.0f}")
    print(f"{label} (n={len(results)}; median / p90 / max, ms):", "; ".join(cells), flush=True)


def edits_between(old, new):
    for file in sorted(new.rglob("*")):
        path = file.relative_to(new).as_posix()
        both = language_of(path) and file.is_file() and (old / path).is_file()
        if both and file.read_bytes() != (old / path).read_bytes():
            yield {path: file.read_bytes()}


def print_sample(code, count):
    """One caller each of randomly drawn functions outside the tests."""
    draw = random.Random(5)
    paths = sorted(path for path in code.keys if not path.startswith(("tests/", "js_tests/")))
    code.load(paths)
    symbols = [
        Symbol(p, d.name) for p in paths for d in code.outline(p).definitions if not d.is_class
    ]
    draw.shuffle(symbols)
    for symbol in symbols:
        if calls := Callers(code, Resolver(code)).of([symbol], max_files=120)[symbol]:
            call = draw.choice(calls)
            print(
                f"{symbol}\n  {call.caller}:{call.line}",
                code.lines(call.path)[call.line - 1].strip(),
            )
            if not (count := count - 1):
                return


def measure(project, options):
    from agnus.models import Job
    from agnus.repositories.connect import create_repository
    from reviews.context.graph.cache import OutlineCache
    from reviews.context.graph.index import parse_tree
    from reviews.context.graph.stored import IndexedCodebase, stored_graph

    repository, _ = create_repository("bench/project")
    # An unfinished job keeps the reviews below from queueing one.
    Job.objects.create(name="index-graph", arguments={"repository_id": repository.pk})
    project.git("config", "gc.auto", "0")
    cache, git, base = OutlineCache(repository), Git(folder=project.path), project.commit()
    project.git("repack", "-adq", "--window=0")
    first, stored, local = [], [], []
    with open_tree(git, base) as tree:
        with timed(first):
            parse_tree(cache, tree, stop_at=float("inf"))
        report(f"First index of {cache.rows.count()} files", first)
    for edit in edits_between(options.old, options.new):
        project.write(edit)
        project.git("update-index", "--", *edit)
        head, mirror = project.git("write-tree").strip(), Mirror(project.path / ".git")
        with open_change(git, base, head) as change, timed(stored):
            graph = stored_graph(repository, change, mirror=mirror, base_sha=base, head_sha=head)
            graph.survey(change.diff.files)
        with open_change(git, base, head) as change, timed(local):
            local_graph(change, Worktree(project.path)).survey(change.diff.files)
        project.write({path: (options.old / path).read_bytes() for path in edit})
        project.git("update-index", "--", *edit)
    for label, results in (("Indexed", stored), ("Checkout", local)):
        if results:
            report(label, results)
    if options.sample:
        with open_change(git, base, base) as change:
            print_sample(IndexedCodebase(change, change.after, cache), options.sample)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--sample", type=int, default=0, metavar="CALLERS")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, own_database():
        call_command("migrate", verbosity=0)
        shutil.copytree(options.old, Path(name, "project"))
        measure(GitRepository(Path(name, "project")), options)


if __name__ == "__main__":
    main()
