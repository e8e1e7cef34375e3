from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.html import format_html_join
from django.views.decorators.http import require_POST
from unfold.decorators import display

from agnus.access.sight import sight_of
from agnus.admin.read_only import OWNERS_UNLINKED
from agnus.admin.sighted import SightedAdmin
from agnus.errors import BadInput, Conflict
from agnus.vocabulary import counted
from rules.editing import change_rule, create_rule, restore_version, retire_rule
from rules.forms import RuleForm
from rules.models import Rule

_OWNER = ["organisation", "repository", "overrides"]
_WORDING = ["statement", "rationale", "category", "severity", "status"]
_REACH = ["scope", "tags"]
_CODE = ["bad_examples", "good_examples", "language", "pattern"]


@admin.register(Rule)
class RuleAdmin(SightedAdmin):
    form = RuleForm
    list_display = ["short_statement", "shown_status", "category", "severity", "owner", "version"]
    list_filter = ["status", "category", "severity", "organisation", "repository"]
    list_select_related = ["organisation", "repository"]
    list_per_page = 50
    search_fields = ["id", "statement", "tags", "source_path"]
    raw_id_fields = ["overrides"]
    readonly_preprocess_fields = OWNERS_UNLINKED
    actions = ["retire"]
    change_form_outer_before_template = "rules/relations.html"
    change_form_outer_after_template = "rules/versions.html"

    @display(description="statement", ordering="statement")
    def short_statement(self, rule: Rule) -> str:
        return rule.statement[:120]

    @display(description="status", label={"active": "success", "shadow": "info"})
    def shown_status(self, rule: Rule) -> str:
        return rule.status

    @display(description="belongs to")
    def owner(self, rule: Rule) -> str:
        return f"{rule.repository or rule.organisation} {rule.source_path}".strip()

    @display(description="examples and pattern")
    def code(self, rule: Rule) -> str:
        pieces = [("Bad", each) for each in rule.bad_examples]
        pieces += [("Good", each) for each in rule.good_examples]
        pieces += [(f"Pattern ({rule.language})", rule.pattern)] * bool(rule.pattern)
        return format_html_join("", '{}<pre class="agnus-code">{}</pre>', pieces) or "-"

    def get_fields(self, request: HttpRequest, obj: Rule | None = None) -> list[Any]:
        if obj and not self.has_change_permission(request, obj):
            return ["source_path", *_WORDING, *_REACH, "code", *_OWNER]
        fate = ["fate_of_overrides"] if obj and obj.active_overrides.exists() else []
        hidden = "expected_version" if obj else "opened_at"
        return [*_WORDING, *fate, *_REACH, *_CODE, *_OWNER, "cause", hidden]

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        form.sight = sight_of(request.user)  # the class is made anew for each request
        return form

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if rule := context["original"]:
            context["overrides"] = sight_of(request.user).reads.narrow(rule.active_overrides)
        return super().render_change_form(request, context, *args, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Rule | None = None) -> list[str]:
        return [*_OWNER, "code"] if obj else []

    def has_change_permission(self, request: HttpRequest, obj: Rule | None = None) -> bool:
        return self.may_curate(request, obj) and not (obj and obj.source_path)

    def has_delete_permission(self, request: HttpRequest, obj: Rule | None = None) -> bool:
        # Deleting a repository asks this too, about the rules that go with it.
        page = request.resolver_match.url_name if request.resolver_match else ""
        return page is not None and page.startswith(("agnus_repository_", "agnus_organisation_"))

    def save_model(self, request: HttpRequest, obj: Rule, form: RuleForm, change: bool) -> None:
        author, cause = request.user.get_username(), form.cleaned_data["cause"]
        if change:
            change_rule(obj, form.content, author=author, cause=cause or "Edited in admin")
            for override in form.overrides_to_retire:
                retire_rule(override, author=author, cause=f"Retired with {obj.pk}")
        else:
            owner = {name: form.cleaned_data[name] for name in _OWNER}
            # A double click sends the form twice.
            once = {"once_since": form.cleaned_data["opened_at"]}
            cause = cause or "Created in admin"
            obj.pk = create_rule(form.content, author=author, cause=cause, **owner, **once).pk

    @admin.action(description="Retire the selected rules", permissions=["change"])
    def retire(self, request: HttpRequest, rules: QuerySet[Rule]) -> None:
        retired = 0
        chosen = list(rules)
        for rule in chosen:
            try:
                if rule.active_overrides.exclude(pk__in=[each.pk for each in chosen]).exists():
                    raise Conflict(f"{rule.id} has overrides. Retire it on its page, which asks.")
                retire_rule(rule, author=request.user.get_username(), cause="Retired")
                retired += 1
            except BadInput as error:
                messages.error(request, str(error))
        messages.info(request, f"{counted(retired, 'rule')} retired.")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.restore))
        restore = path("<str:id>/restore/<int:number>/", view, name="rules_rule_restore")
        return [restore, *super().get_urls()]

    def restore(self, request: HttpRequest, id: str, number: int) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        rule = get_object_or_404(self.get_queryset(request), pk=id)
        seen = request.POST.get("expected_version", "")[:9]
        try:
            rule = restore_version(
                rule,
                number,
                author=request.user.get_username(),
                expected_version=int(seen) if seen.isdecimal() else None,
            )
            messages.success(request, f"Restored version {number}. Its status is {rule.status}.")
        except BadInput as error:
            messages.error(request, str(error))
        return redirect("admin:rules_rule_change", id)
