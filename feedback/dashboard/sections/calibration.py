"""Whether the learned score works, and how the models compare."""

from django.db.models import Q, QuerySet

from feedback.calibration.versions import AUTHOR
from feedback.dashboard.page import Cell, Chart, Figure, Page, Panel, Unit, number
from feedback.dashboard.scope import Scope, page_of
from feedback.models import Calibration, Variant
from feedback.scoring.thresholds import Bin, Point
from rules.corpus import applying_to

FALLEN_SHOWN = 3  # the latest returns to the plain filter
Status = Calibration.Status

_NONE_YET = (
    "No calibration is in force, so the plain threshold applies. Agnus tries each week, once "
    "enough comments have a vote or a fix. To try now, run `agnus run recalibrate`."
)
_NO_VARIANTS = (
    "No model's findings have been judged. To compare models, give a tier several endpoints in the "
    "operator's configuration, then run `agnus run recalibrate`."
)
_MEASURES = {
    "threshold": ("Threshold", Unit.DECIMAL, "The lowest score posted"),
    "precision": ("Precision", Unit.SHARE, "Accepted, of posted"),
    "recall": ("Recall", Unit.SHARE, "Posted, of accepted"),
    "false_positive_rate": ("False positives", Unit.SHARE, "Of votes and fixes"),
    "ignored_share": ("Ignored", Unit.SHARE, "Of those posted"),
    "judged_on": ("Labels", Unit.COUNT, "It was judged on these"),
}


def build(scope: Scope) -> Page:
    applying = applying_to(scope.repository) if scope.repository else Q()
    in_force = scope.reach.narrow(Calibration.objects.filter(applying, status=Status.IN_FORCE))
    in_force = in_force.select_related("repository", "organisation").defer("curve", "bins")
    fallen = in_force.filter(threshold=None, author=AUTHOR)[:FALLEN_SHOWN]
    # A repository's own comes first, and of several the one that rests on most labels.
    listed = sorted(
        in_force.exclude(recall_bound=None).defer("scorer"),
        key=lambda each: (bool(scope.repository and not each.repository), -each.sample_size),
    )
    shown = listed[0] if listed else None
    figures = [
        Figure(title=title, cell=_cell(shown, field), note=note)
        for field, (title, _, note) in _MEASURES.items()
    ]
    variants = scope.reach.narrow(
        Variant.objects.filter(current=True).order_by("category", "endpoint")
    )
    panels = [_curve(shown), _bins(shown), _history(shown, scope)]
    panels += [_precisions(variants), _variants(variants)] if scope.reach.is_everything else []
    notices = [each.reason for each in fallen]
    if shown:
        notices.append(f"{shown}{', pinned' if shown.pinned else ''}: {shown.reason}")
    return Page(
        figures=figures,
        panels=[*panels, _in_force(listed)],
        notice=" ".join(notices),
    )


def _cell(calibration: Calibration | None, field: str) -> Cell:
    if not calibration:
        return Cell(value=None)
    return number(getattr(calibration, field), page_of(calibration), _MEASURES[field][1])


def _curve(shown: Calibration | None) -> Panel:
    fields = ["threshold", "precision", "recall", "false_positive_rate"]
    rows, chosen = [], None
    if shown and shown.curve:
        link = page_of(shown)
        points = {each.threshold: each for each in map(Point.model_validate, shown.curve)}
        # A bounded step can put the threshold between two points of the curve.
        places = {**points, shown.threshold or 0: shown}
        rows = [
            [number(getattr(places[at], field), link, _MEASURES[field][1]) for field in fields]
            for at in sorted(places)
        ]
        chosen = sorted(places).index(shown.threshold or 0)
    return Panel(
        title="Precision and recall",
        note="What each threshold would have posted, on labels newer than those fitted on.",
        empty=_NONE_YET,
        chart=Chart(kind="curve", x="Recall", series=(("Precision", "accent"),), chosen=chosen),
        columns=[_MEASURES[field][0] for field in fields],
        rows=rows,
    )


def _bins(shown: Calibration | None) -> Panel:
    rows = []
    if shown:
        link = page_of(shown)
        for each in map(Bin.model_validate, shown.bins):
            shares = [number(share, link, Unit.SHARE) for share in (each.predicted, each.observed)]
            rows.append([*shares, number(each.count, link)])
    return Panel(
        title="Predicted and observed acceptance",
        note="Below the diagonal, the score is too sure of itself.",
        empty=_NONE_YET,
        chart=Chart(kind="curve", x="Predicted", series=(("Observed", "accent"),), diagonal=True),
        columns=["Predicted", "Observed", "Labels"],
        rows=rows,
    )


def _history(shown: Calibration | None, scope: Scope) -> Panel:
    history: list[Calibration] = []
    served = shown.versions.exclude(status=Status.REJECTED) if shown else Calibration.objects.none()
    for each in served.only("version", "threshold", "created_at"):
        history.insert(0, each)
        if scope.since and each.created_at.date() < scope.since:
            break  # it was in force when the period began
    return Panel(
        title="Threshold history",
        note="Each version that was in force in this period. A gap is the plain filter.",
        empty=_NONE_YET,
        chart=Chart(kind="steps", series=(("Threshold", "accent"),)),
        columns=["From", "Threshold", "Version"],
        rows=[
            [
                Cell(value=f"{each.created_at:%Y-%m-%d}"),
                _cell(each, "threshold"),
                number(each.version, page_of(each)),
            ]
            for each in history
        ],
    )


def _precisions(variants: QuerySet[Variant]) -> Panel:
    return Panel(
        title="Precision by model",
        note="At the last recalibration, over all repositories.",
        empty=_NO_VARIANTS,
        chart=Chart(kind="bars", series=(("Precision", "good"),)),
        columns=["Variant", "Precision"],
        rows=[
            [
                Cell(value=f"{each.category}: {each.endpoint}"),
                number(each.precision, page_of(each), Unit.SHARE),
            ]
            for each in variants
        ],
    )


def _variants(variants: QuerySet[Variant]) -> Panel:
    columns = {
        "Reviews": ("reviews", Unit.COUNT),
        "Labelled": ("labelled", Unit.COUNT),
        "Precision": ("precision", Unit.SHARE),
        "Accepted per review": ("accepted_per_review", Unit.DECIMAL),
        "Cost per review": ("cost_per_review", Unit.COST),
        "Routing weight": ("weight", Unit.DECIMAL),
    }
    return Panel(
        title="Model variants",
        note="Each endpoint on each category of change, over all repositories.",
        empty=_NO_VARIANTS,
        columns=["Variant", "Model", *columns],
        rows=[
            [
                Cell(value=f"{each.category}: {each.endpoint}"),
                Cell(value=each.model),
                *(_measure(each, at, unit) for at, unit in columns.values()),
            ]
            for each in variants
        ],
        wide=True,
    )


def _measure(variant: Variant, name: str, unit: Unit) -> Cell:
    value = getattr(variant, name)
    return number(None if unit is Unit.COST and not value else value, page_of(variant), unit)


def _in_force(listed: list[Calibration]) -> Panel:
    return Panel(
        title="Calibrations in force",
        note="The charts above show the first. Choose a repository to see its own.",
        empty=_NONE_YET,
        columns=["Scope", *(title for title, _, _ in _MEASURES.values())],
        rows=[
            [Cell(value=str(each), link=page_of(each)), *(_cell(each, at) for at in _MEASURES)]
            for each in listed
        ],
        wide=True,
    )
