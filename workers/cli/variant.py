"""`agnus evaluate --variant`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from feedback.calibration.variants import Trial

DEFAULT_REVIEWS = 20
MAX_REVIEWS = 500

_COUNTS = ("accepted", "rejected", "ignored", "missed", "unmatched")


def evaluate_variant(
    endpoint: str,
    *,
    repository: str | None,
    max_reviews: int | None,
    budget_tokens: int | None,
    as_json: bool,
) -> None:
    from workers.runtime.startup import join_installation

    join_installation()
    from agnus.config import load_operator_config
    from agnus.models import Repository
    from feedback.calibration.variants import try_variant

    trial = try_variant(
        endpoint.strip(),
        load_operator_config(),
        repository=None if repository is None else Repository.named(repository.strip()),
        max_reviews=max_reviews or (MAX_REVIEWS if budget_tokens else DEFAULT_REVIEWS),
        budget_tokens=budget_tokens,
    )
    print(trial.model_dump_json(indent=2) if as_json else _table(trial))


def _table(trial: "Trial") -> str:
    lines = [
        f"{trial.endpoint} ({trial.model}). Reviews: {trial.reviews}. Tokens: {trial.tokens:,}. "
        f"Cost: {trial.cost:.4f}.",
        *(f"Skipped {count}: {reason}" for reason, count in trial.skipped.items()),
        "",
        f"{'':14}" + "".join(f"{name:>11}" for name in ("precision", "recall", *_COUNTS)),
    ]
    for name, figures in (*sorted(trial.categories.items()), ("all", trial.overall)):
        shares = ["-" if x is None else f"{x:.3f}" for x in (figures.precision, figures.recall)]
        cells = [*shares, *(getattr(figures, count) for count in _COUNTS)]
        lines.append(f"{name:14}" + "".join(f"{cell:>11}" for cell in cells))
    return "\n".join([*lines, "", "The team never judged the unmatched: they count neither way."])
