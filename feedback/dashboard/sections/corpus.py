"""What corrections have come to, and which rules need a look."""

from feedback.dashboard import rule_health
from feedback.dashboard.page import Cell, Chart, Figure, Page, Panel, Unit, number, ratio
from feedback.dashboard.rule_health import GRACE_DAYS, RECENT_DAYS
from feedback.dashboard.scope import Scope, page_of, rows_of
from feedback.dashboard.stats import Stats, stats_of
from feedback.models import AnalysisType, Correction, Judgement, Proposal
from reviews.models import StoredFinding
from rules.corpus import applying_to
from rules.models import Rule

_SIGNS = {
    "noisy": "Mostly rejected",
    "silent": "Never a finding",
    "stale": f"None in {RECENT_DAYS} days",
}
_NO_CORRECTIONS = "No corrections in this period. Send one with `agnus correct`, or by API."
_NOT_ANALYSED = (
    "No correction of this period has been analysed. Send one with `agnus correct`, then wait an "
    "hour or run `agnus run analyse-corrections`."
)


def build(scope: Scope) -> Page:
    stats = stats_of(scope.select(Correction), scope.select(Proposal, "decided_at"))
    # A rule is judged in all the repositories that it covers.
    rules = scope.reach.narrow(Rule.objects.only("statement", "created_at"), shared=False)
    if scope.repository:
        rules = rules.filter(applying_to(scope.repository))
    ailing = {name: list(find(rules)) for name, find in rule_health.AILMENTS.items()}
    where = scope.repository.pk if scope.repository else None
    figures = [
        Figure(
            title=f"{name.capitalize()} rules",
            cell=number(len(found), rows_of(Rule, health=name, applies_to=where)),
            note=_SIGNS[name],
        )
        for name, found in ailing.items()
    ]
    panels = [
        _corrections(scope, "type", "analysis_type", stats.by_type, _NOT_ANALYSED),
        _corrections(scope, "status", "status", stats.by_status, _NO_CORRECTIONS),
        _violated(scope, stats),
        _noisy(scope, ailing["noisy"]),
        _silent(ailing["silent"]),
        _stale(ailing["stale"]),
    ]
    return Page(figures=[*_proposals(scope, stats), *figures], panels=panels)


def _proposals(scope: Scope, stats: Stats) -> list[Figure]:
    def approved(count: int, *types: str) -> Cell:
        filters = {"status__exact": Proposal.Status.APPROVED, "type__in": ",".join(types)}
        return number(count, scope.link(Proposal, "decided_at", **filters))

    waiting = scope.undated().select(Proposal).filter(status__in=Proposal.UNDECIDED).count()
    queue = scope.undated().link(Proposal, status__in=",".join(Proposal.UNDECIDED))
    created = approved(stats.rules_created, AnalysisType.NEW_RULE)
    changes = [each for each in AnalysisType if each != AnalysisType.NEW_RULE]
    improved = approved(stats.rules_improved, *changes)
    return [
        Figure(title="Proposals waiting", cell=number(waiting, queue), note="As of now"),
        Figure(title="Rules created", cell=created, note="From proposals"),
        Figure(title="Rules improved", cell=improved, note="Reworded or rescoped"),
    ]


def _corrections(scope: Scope, by: str, field: str, counts: dict[str, int], empty: str) -> Panel:
    return Panel(
        title=f"Corrections by {by}",
        note="Those sent in this period.",
        empty=empty,
        chart=Chart(kind="bars", series=(("Corrections", "accent"),)),
        columns=[by.capitalize(), "Corrections"],
        rows=[
            [
                Cell(value=value, label=value.replace("_", " ").capitalize()),
                number(count, scope.link(Correction, "created_at", **{f"{field}__exact": value})),
            ]
            for value, count in counts.items()
        ],
    )


def _violated(scope: Scope, stats: Stats) -> Panel:
    return Panel(
        title="Top violated rules",
        note="By the corrections that were matched to each.",
        empty="No correction of this period matched a rule. Send some with `agnus correct`.",
        columns=["Rule", "Corrections"],
        rows=[
            [
                _named(Rule(pk=each.rule_id, statement=each.statement)),
                number(each.correction_count, scope.link(Correction, rule=each.rule_id)),
            ]
            for each in stats.top_violated_rules
        ],
    )


def _noisy(scope: Scope, rules: list[Rule]) -> Panel:
    by_id = {rule.pk: rule for rule in rules}
    records = rule_health.mostly_rejected().filter(rule_id__in=by_id)
    scope, rows = Scope(reach=scope.reach, since=rule_health.recent().date()), []
    worst_first = records.order_by("-rejected", "rule_id")
    for pk, accepted, rejected in worst_first.values_list("rule_id", "accepted", "rejected"):
        good, bad, both = (
            scope.link(Judgement, "judged_at", rule_id=pk, outcome__in=outcomes)
            for outcomes in ("accepted", "rejected", "accepted,rejected")
        )
        rate = ratio(accepted, accepted + rejected, both, Unit.SHARE)
        rows.append([_named(by_id[pk]), number(rejected, bad), number(accepted, good), rate])
    return Panel(
        title="Noisy rules",
        note=f"Mostly rejected in the last {RECENT_DAYS} days. Reword them or narrow their scope.",
        empty="No rule is mostly rejected. Nothing to do.",
        columns=["Rule", "Rejected", "Accepted", "Rate"],
        rows=rows,
    )


def _silent(rules: list[Rule]) -> Panel:
    return Panel(
        title="Silent rules",
        note=f"Over {GRACE_DAYS} days old, and never behind a finding. Check their scope.",
        empty="No rule is silent. Nothing to do.",
        columns=["Rule", "Created"],
        rows=[
            [_named(rule), Cell(value=f"{rule.created_at:%Y-%m-%d}")]
            for rule in sorted(rules, key=lambda rule: rule.created_at)
        ],
    )


def _stale(rules: list[Rule]) -> Panel:
    last = {rule: vars(rule)["last_found"] for rule in rules}
    return Panel(
        title="Stale rules",
        note=f"No finding and no edit in {RECENT_DAYS} days. Retire those that no longer apply.",
        empty="No rule is stale. Nothing to do.",
        columns=["Rule", "Last finding"],
        rows=[
            [
                _named(rule),
                Cell(value=f"{last[rule]:%Y-%m-%d}", link=rows_of(StoredFinding, rule_id=rule.pk)),
            ]
            for rule in sorted(last, key=last.__getitem__)
        ],
    )


def _named(rule: Rule) -> Cell:
    return Cell(value=rule.statement, link=page_of(rule))
