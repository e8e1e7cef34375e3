"""The pages of rules, with what only feedback can tell of them."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import QuerySet
from django.http import HttpRequest

from agnus.access.sight import sight_of
from agnus.models import Reach, Repository
from feedback.dashboard.rule_health import AILMENTS
from feedback.models import Proposal
from reviews.core.finding import Reason
from reviews.models import StoredFinding
from rules.admin import RuleAdmin
from rules.corpus import applying_to
from rules.models import Rule
from rules.values import RuleStatus

SHOWN_HITS = 20


def trial_of(rule: Rule, reach: Reach) -> dict[str, object]:
    """What it found while it was in shadow, for `proposal/trial.html`."""
    hits = reach.narrow(StoredFinding.objects.all())
    hits = hits.filter(curated=True, rule_id=rule.pk, reason=Reason.SHADOW)
    latest = hits.select_related("pull").order_by("-created_at")[:SHOWN_HITS]
    return {"total": hits.count(), "latest": list(latest)}


admin.site.unregister(Rule)


class HealthFilter(admin.SimpleListFilter):
    title = parameter_name = "health"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in AILMENTS]

    def queryset(self, request: HttpRequest, rules: QuerySet[Rule]) -> QuerySet[Rule]:
        if not (name := self.value()):
            return rules
        if name not in AILMENTS:
            raise IncorrectLookupParameters
        return AILMENTS[name](sight_of(request.user).reads.narrow(rules, shared=False))


class CoverageFilter(admin.SimpleListFilter):
    title, parameter_name = "repository covered", "applies_to"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        visible = sight_of(request.user).reads.narrow(Repository.objects.all())
        self._repositories = {str(each.pk): each for each in visible}
        return [(pk, each.name) for pk, each in self._repositories.items()]

    def queryset(self, request: HttpRequest, rules: QuerySet[Rule]) -> QuerySet[Rule]:
        if not (pk := self.value()):
            return rules
        if pk not in self._repositories:
            raise IncorrectLookupParameters
        return rules.filter(applying_to(self._repositories[pk]))


@admin.register(Rule)
class RuleWithHealthAdmin(RuleAdmin):
    change_form_outer_before_template = "feedback/rule_trial.html"

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if rule := kwargs.get("obj"):
            reach = sight_of(request.user).reads
            undecided = reach.narrow(Proposal.objects.filter(status__in=Proposal.UNDECIDED))
            context["tried_for"] = undecided.filter(trial_rule=rule).first()
            context["trial"] = rule.status == RuleStatus.SHADOW and trial_of(rule, reach)
        return super().render_change_form(request, context, *args, **kwargs)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [HealthFilter, *super().get_list_filter(request), CoverageFilter]
