"""`agnus evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agnus.errors import BadInput
from workers.cli.formats import Format, FormatOption
from workers.cli.variant import DEFAULT_REVIEWS, MAX_REVIEWS, evaluate_variant

if TYPE_CHECKING:
    from feedback.scoring.evaluation import Evaluation
    from feedback.scoring.values import Label


def evaluate(
    file: Annotated[Path | None, typer.Argument(help="Labelled comments, as JSON Lines.")] = None,
    output: FormatOption = Format.TEXT,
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
        evaluate_variant(
            variant,
            repository=repository,
            max_reviews=max_reviews,
            budget_tokens=budget_tokens,
            as_json=output is Format.JSON,
        )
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
    typer.echo(result.model_dump_json(indent=2) if output is Format.JSON else _table(result))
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
