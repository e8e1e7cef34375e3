"""The precision-recall curve of a replay, as a picture."""

from importlib.util import find_spec
from pathlib import Path

from agnus.errors import BadInput
from feedback.scoring.evaluation import Evaluation


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg"):
        raise BadInput(f"Cannot draw to {path}: the name must end in .png or .svg.")
    if not path.parent.is_dir():
        raise BadInput(f"Cannot draw to {path}: {path.parent} is not a folder.")
    if not find_spec("matplotlib"):
        raise BadInput('--plot needs matplotlib. In the checkout, run: pip install ".[plot]"')


def draw(evaluation: Evaluation, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.4), dpi=150, layout="constrained")
    axes = figure.subplots()
    recalls = [point.recall for point in evaluation.curve]
    precisions = [point.precision for point in evaluation.curve]
    axes.plot(recalls, precisions, label="One threshold, in hindsight")
    axes.axhline(
        evaluation.base_rate or 0, color="grey", linestyle="--", label="Posting everything"
    )
    if evaluation.recall is not None and evaluation.precision is not None:
        axes.plot(evaluation.recall, evaluation.precision, "o", label="Thresholds as replayed")
    axes.set(
        title=f"{evaluation.comments:,} comments, each scored on earlier pull requests",
        xlabel="Recall: accepted comments that are posted",
        ylabel="Precision: posted comments that are accepted",
        xlim=(0, 1.02),
        ylim=(0, 1.02),
    )
    axes.grid(alpha=0.3)
    axes.legend()
    try:
        figure.savefig(path)
    except OSError as error:
        raise BadInput(f"Cannot draw to {path}: {error.strerror}.") from error
