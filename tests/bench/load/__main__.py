"""`make bench`. Run it on an idle machine."""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from platformdirs import user_cache_path

from tests.bench.load.agnus import running_agnus
from tests.bench.load.changes import Project
from tests.bench.load.command import review_times
from tests.bench.load.forge import Pull, open_pulls
from tests.bench.load.peer import running_peer
from tests.bench.load.report import Figures, print_table
from tests.bench.load.trial import Trial
from tests.support.gitea import Forge
from tests.support.model import ModelServer
from tests.support.proxy import Proxy
from tests.support.servers import temporary_site
from workers.stack.gitea import Gitea
from workers.stack.programs import GITEA

FORGE_DELAY = 0.05
MODEL_DELAY, MODEL_DELAY_IN_BURST = 0.5, 10
WARM_UPS = 10  # enough for both of PR-Agent's processes to have had some


@dataclass(frozen=True, kw_only=True)
class Workload:
    warm_up: list[Pull]
    usual: list[Pull]
    reading: list[Pull]
    readable: list[str]
    ten: list[Pull]
    their_sum: list[Pull]
    burst: list[Pull]
    lone: Pull  # in the other repository


def main():
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--usual", type=int, default=30, help="reviews made one at a time")
    parser.add_argument("--burst", type=int, default=200, help="reviews asked for at once")
    parser.add_argument("--alone", action="store_true", help="leave PR-Agent out")
    options = parser.parse_args()
    cache = user_cache_path("agnus", ensure_exists=True) / "bench"
    project, figures = Project(cache, options.seed), {}
    with ExitStack() as running:
        scratch = Path(running.enter_context(tempfile.TemporaryDirectory()))
        server = Gitea(running.enter_context(temporary_site(GITEA)))
        running.enter_context(server.process)
        forge = Forge(server, scratch)
        proxy = running.enter_context(Proxy(forge.url, delay=FORGE_DELAY))
        model = running.enter_context(ModelServer())
        say("Opening pull requests.")
        repositories, work = prepare(forge, project, options)
        # PR-Agent is first, because it reads a pull request's comments and Agnus does not.
        peer = [] if options.alone else [running_peer(proxy, model, forge.bot.token, cache)]
        for start in (*peer, running_agnus(proxy, model, forge.bot.token)):
            with start as reviewer:
                for repository in repositories:
                    reviewer.connect(repository)
                figures[reviewer.name] = measure(Trial(reviewer, proxy, model), work)
        times = review_times(project, project.usual(15), scratch)
    print_table(dict(reversed(figures.items())))
    print(f"\n`agnus review`, no model: median {median(times):.2f} s, slowest {max(times):.2f} s")


def prepare(forge, project, options):
    busy = forge.create_repository(project.base)
    quiet = forge.create_repository(project.package("django/utils"))
    ten, their_sum = project.ten_and_their_sum()
    first, lone = open_pulls(quiet, [project.one_file("django/utils") for _ in range(2)])
    return (busy, quiet), Workload(
        warm_up=[first, *open_pulls(busy, project.usual(WARM_UPS))],
        usual=open_pulls(busy, project.usual(options.usual)),
        reading=open_pulls(busy, project.usual(options.usual)),
        readable=[path for path, text in project.base.items() if len(text) > 1000],
        ten=open_pulls(busy, ten),
        their_sum=open_pulls(busy, [their_sum]),
        burst=open_pulls(busy, project.usual(options.burst)),
        lone=lone,
    )


def measure(trial, work):
    say(f"{trial.reviewer.name}: warming up.")
    for pulls in (work.warm_up[:2], work.warm_up[2:]):  # Agnus indexes the code in between
        trial.one_by_one(pulls, model_delay=0)
    trial.reviewer.check_warm()
    warming = trial.reviewer.usage.cpu()
    say("One at a time.")
    usual, ten, their_sum = (
        trial.one_by_one(pulls, model_delay=MODEL_DELAY)
        for pulls in (work.usual, work.ten, work.their_sum)
    )
    reading = trial.with_reads(work.reading, work.readable, model_delay=MODEL_DELAY)
    say("The burst.")
    burst = trial.burst(work.burst, work.lone, model_delay=MODEL_DELAY_IN_BURST)
    return Figures(
        warming=warming, usual=usual, reading=reading, tenfold=their_sum.cpu / ten.cpu, burst=burst
    )


def say(step):
    print(time.strftime("%X"), step, file=sys.stderr, flush=True)


main()
