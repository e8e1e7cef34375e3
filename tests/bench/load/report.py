"""The figures, as the Markdown table that `docs/change/figures.md` holds."""

from dataclasses import dataclass
from statistics import median

from tests.bench.load.trial import Burst, OneByOne


@dataclass(frozen=True, kw_only=True)
class Figures:
    warming: float  # CPU seconds
    usual: OneByOne
    reading: OneByOne | None
    tenfold: float  # the CPU of one change, over the mean of the ten that it is made of
    burst: Burst


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


def _p50_and_p90(seconds):
    return f"{median(seconds):.2f} / {percentile(seconds, 0.9):.2f} s"


def _p50_and_p99(seconds):
    return f"{median(seconds) * 1000:.0f} / {percentile(seconds, 0.99) * 1000:.0f} ms"


ROWS = {
    "CPU per review, one at a time": lambda each: f"{each.usual.cpu * 1000:.0f} ms",
    "CPU per review, with five reads": lambda each: (
        f"{each.reading.cpu * 1000:.0f} ms in {each.reading.model_calls:g} calls"
        if each.reading
        else ""
    ),
    "CPU per review, in the burst": lambda each: f"{each.burst.cpu * 1000:.0f} ms",
    "forge API calls per review, median": lambda each: f"{each.usual.api_calls:g}",
    "git requests per review, median": lambda each: f"{each.usual.git_calls:g}",
    "model calls per review, mean": lambda each: f"{each.usual.model_calls:.2f}",
    "webhook to findings, p50 / p90": lambda each: _p50_and_p90(each.usual.to_findings),
    "webhook to last write, p50 / p90": lambda each: _p50_and_p90(each.usual.latencies),
    "burst: drained in": lambda each: f"{each.burst.drained:.0f} s",
    "burst: peak memory": lambda each: f"{each.burst.megabytes:.0f} MB",
    "burst: webhook acknowledged, p50 / p99": lambda each: _p50_and_p99(
        each.burst.acknowledgements
    ),
    "burst: the lone pull request, webhook to posted review": lambda each: (
        f"{each.burst.lone_pull:.1f} s"
    ),
    "CPU of a change ten times the size": lambda each: f"{each.tenfold:.1f} times",
    "CPU to start and warm up, with Agnus's first index": lambda each: f"{each.warming:.0f} s",
}


def print_table(figures):
    """`figures` is by reviewer."""
    print(f"| measure | {' | '.join(figures)} |\n|---|{'---|' * len(figures)}")
    for label, cell in ROWS.items():
        print(f"| {label} | {' | '.join(map(cell, figures.values()))} |")
