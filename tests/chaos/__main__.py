"""`make chaos`. Exits 1 if any harm was done, or if a fault never struck."""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from itertools import zip_longest
from pathlib import Path

from tests.chaos.audit import Harm
from tests.chaos.faults import FAULTS
from tests.chaos.forges import FORGES
from tests.chaos.outage import run_outage
from tests.chaos.run import run


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--reviews", type=int, default=500, help="pull requests to open")
    parser.add_argument("--replies", type=int, default=60, help="findings to dispute, up to 60")
    parser.add_argument("--forge", choices=FORGES, default="gitea")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lease", type=int, default=5, help="AGNUS_LEASE_SECONDS")
    parser.add_argument("--outage", type=int, default=600, help="seconds without a model")
    options = parser.parse_args()
    harms = run_outage(options.outage) if options.outage else []
    print(*(f"OUTAGE: {harm}\n" for harm in harms), sep="", end="")
    if not options.reviews:
        sys.exit(bool(harms))
    folder = Path(tempfile.mkdtemp(prefix="agnus-chaos-"))
    print(f"Logs are in {folder}, and stay there if the run fails.", flush=True)
    outcome = run(
        FAULTS,
        reviews=options.reviews,
        replies=options.replies,
        seed=options.seed,
        lease=options.lease,
        folder=folder,
        forge=options.forge,
    )
    print(f"\n{outcome.pulls} pull requests, {outcome.heads} heads,", end=" ")
    print(f"{outcome.replies} replies, seed {options.seed},", end=" ")
    print(f"{outcome.seconds:.0f} s\n\nFaults that struck, of those planned")
    report(outcome)
    if harms or outcome.harms or outcome.never_struck:
        sys.exit(1)
    shutil.rmtree(folder)


def report(outcome):
    cells = [f"{outcome.struck[name]:4}/{n:<3} {name:45}" for name, n in outcome.planned.items()]
    half = (len(cells) + 1) // 2
    for row in zip_longest(cells[:half], cells[half:], fillvalue=""):
        print("".join(row).rstrip())
    print(f"\nJobs by leases lost: {outcome.lost_leases}\nLast catch-up: {outcome.catch_up}\n")
    counts = Counter(harm for harm, _ in outcome.harms)
    for harm in Harm:
        print(f"{counts[harm]:4} {harm}")
    for harm, words in outcome.harms:
        print(f"{harm.name}: {words}")
    for name in outcome.never_struck:
        print(f"NEVER STRUCK: {name}")


if __name__ == "__main__":
    main()
