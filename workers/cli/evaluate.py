"""`agnus evaluate` and `export-history`."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agnus.errors import BadInput
from agnus.vocabulary import counted
from workers.cli.shared import Format, join

if TYPE_CHECKING:
    from feedback.calibration.variants import Trial
    from feedback.scoring.evaluation import Evaluation
    from feedback.scoring.values import Label

DEFAULT_REVIEWS = 20
MAX_REVIEWS = 500

_COUNTS = ("accepted", "rejected", "ignored", "missed", "unmatched")


def evaluate(
    file: Annotated[Path | None, typer.Argument(help="Labelled comments, as JSON Lines.")] = None,
    output: Format = "text",
    plot: Annotated[
        Path | None, typer.Option(help="Draw the precision-recall curve to this .png or .svg file.")
    ] = None,
    variant: Annotated[
        str | None,
        typer.Option(metavar="ENDPOINT", help="Rerun stored, labelled pull requests through it."),
    ] = None,
    repository: Annotated[
        str | None, typer.Option(metavar="OWNER/NAME", help="With --variant: only this one's.")
    ] = None,
    budget_tokens: Annotated[
        int | None, typer.Option(min=1, help="With --variant: spend no more than this.")
    ] = None,
    max_reviews: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_REVIEWS, help=f"With --variant: {DEFAULT_REVIEWS} by default."),
    ] = None,
) -> None:
    """Replay labelled comments in time order, and say how well the learned score does."""
    if variant is not None:
        if file or plot:
            raise BadInput("--variant reruns stored reviews, so it takes no file and no --plot.")
        trial = _try_variant(variant, repository, max_reviews, budget_tokens)
        print(trial.model_dump_json(indent=2) if output == "json" else _trial_table(trial))
        return
    if repository or budget_tokens or max_reviews:
        raise BadInput("--repository, --budget-tokens and --max-reviews go with --variant.")
    if file is None:
        raise BadInput("Name a file of labelled comments.")
    _evaluate_file(file, output, plot)


def _evaluate_file(file: Path, output: Format, plot: Path | None) -> None:
    from feedback.scoring import evaluation
    from feedback.scoring.plot import check_destination, draw
    from feedback.scoring.replay import replay
    from feedback.scoring.rows import read_labels

    if plot:
        check_destination(plot)
    result = evaluation.evaluate(replay(_with_vectors(read_labels(file))))
    typer.echo(result.model_dump_json(indent=2) if output == "json" else _table(result))
    if plot:
        draw(result, plot)


def _with_vectors(labels: "list[Label]") -> "list[Label]":
    """The file's own vectors are used only if all rows have one, since models cannot be mixed."""
    from agnus.config import EmbeddingSettings, load_operator_config
    from agnus.gateway import Embedder, EmbeddingFailed

    if all(label.vector for label in labels):
        return labels
    settings = load_operator_config().embeddings
    # A file carries no compliance tags, so its texts go to no endpoint.
    embedder = Embedder(
        EmbeddingSettings(enabled=settings.enabled) if settings.base_url else settings
    )
    try:
        embedder.prepare()
        vectors = embedder.embed([label.description for label in labels])
    except EmbeddingFailed as error:
        typer.echo(f"agnus: {error} Going on without embedding the comments.", err=True)
        return labels
    return [replace(label, vector=vector) for label, vector in zip(labels, vectors, strict=True)]


def _table(result: "Evaluation") -> str:
    lines = [
        f"Comments: {result.comments:,}. Pull requests: {result.pull_requests:,}. "
        f"Repositories: {result.repositories:,}.",
        f"{result.scored:,} had enough history for a learned score; any others count as posted.",
        "",
        f"{'':24}{'replayed':10}{'95% interval':17}posting everything",
    ]
    for name, interval in result.intervals.items():
        ours, plain = (_number(getattr(each, name)) for each in (result, result.posting_everything))
        between = " to ".join(map(_number, interval)) if interval else "-"
        lines.append(f"{name:24}{ours:10}{between:17}{plain}")
    lines += [
        "",
        f"Precision at 90% recall, in hindsight: {_number(result.precision_at_90_recall)}",
    ]
    return "\n".join(lines)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _try_variant(
    endpoint: str, repository: str | None, max_reviews: int | None, budget_tokens: int | None
) -> "Trial":
    join()
    from agnus.config import load_operator_config
    from agnus.models import Repository
    from feedback.calibration.variants import try_variant

    return try_variant(
        endpoint.strip(),
        load_operator_config(),
        repository=None if repository is None else Repository.named(repository.strip()),
        max_reviews=max_reviews or (MAX_REVIEWS if budget_tokens else DEFAULT_REVIEWS),
        budget_tokens=budget_tokens,
    )


def _trial_table(trial: "Trial") -> str:
    lines = [
        f"{trial.endpoint} ({trial.model}). Reviews: {trial.reviews}. Tokens: {trial.tokens:,}. "
        f"Cost: {trial.cost:.4f}.",
        *(f"Skipped {count}: {reason}" for reason, count in trial.skipped.items()),
        "",
        f"{'':14}" + "".join(f"{name:>11}" for name in ("precision", "recall", *_COUNTS)),
    ]
    for name, figures in (*sorted(trial.categories.items()), ("all", trial.overall)):
        shares = map(_number, (figures.precision, figures.recall))
        cells = [*shares, *(getattr(figures, count) for count in _COUNTS)]
        lines.append(f"{name:14}" + "".join(f"{cell:>11}" for cell in cells))
    return "\n".join([*lines, "", "The team never judged the unmatched: they count neither way."])


def export_history(
    repository: Annotated[str | None, typer.Option(metavar="OWNER/NAME")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Such as 2025-03-31.")] = None,
) -> None:
    """Print the labelled findings as JSON Lines, for `agnus evaluate`. They quote your code."""
    start = None if since is None else _time(since)
    join()
    from agnus.models import Repository
    from feedback.calibration.labels import history
    from feedback.scoring.rows import to_row

    chosen = None if repository is None else Repository.named(repository.strip())
    count = 0
    for label in history(chosen, start):
        print(json.dumps(to_row(label)))
        count += 1
    typer.echo(f"Exported {counted(count, 'labelled finding')}.", err=True)


def _time(written: str) -> datetime:
    try:
        time = datetime.fromisoformat(written.strip())
    except ValueError:
        raise BadInput(f"--since takes a date such as 2025-03-31, not {written[:60]!r}.") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
