"""The admin's front page, its refusal, and its sidebar."""

from functools import cached_property
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse_lazy
from unfold.forms import AuthenticationForm

from agnus.access.sight import sight_of
from agnus.models import Job, Provider, Repository


class LoginForm(AuthenticationForm):
    @property
    def takes_passwords(self) -> bool:
        return bool(settings.PASSWORD_LOGIN)

    @cached_property
    def providers(self) -> list[Provider]:
        return list(Provider.objects.filter(enabled=True))


admin.site.login_form = LoginForm
admin.site.index_template = "agnus/index.html"
admin.site.index_title = "Overview"


def overview(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    return context | {
        "sight": sight_of(request.user),
        "has_repositories": Repository.objects.exists(),
        "failed_jobs": Job.objects.filter(state=Job.State.FAILED).count(),
        "base_url": settings.AGNUS_BASE_URL,
    }


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    context = admin.site.each_context(request) | {"title": "No permission"}
    return render(request, "agnus/forbidden.html", context, status=403)


def _page(title: str, icon: str, model: str) -> dict[str, object]:
    app, name = model.split(".")
    return {
        "title": title,
        "icon": icon,
        "link": reverse_lazy(f"admin:{app}_{name}_changelist"),
        "permission": lambda request: request.user.has_perm(f"{app}.view_{name}"),
    }


def navigation(request: HttpRequest) -> list[dict[str, object]]:
    """Each person sees the pages that they may open."""
    return [
        {
            "title": "Reviewing",
            "items": [
                {
                    "title": "Dashboard",
                    "icon": "monitoring",
                    "link": "/dashboard/",
                    "permission": lambda request: request.user.has_perm(
                        "reviews.view_storedfinding"
                    ),
                },
                _page("Reviews", "rate_review", "reviews.review"),
                _page("Findings", "flag", "reviews.storedfinding"),
                _page("Overrides", "lock_open", "reviews.override"),
                _page("Fix loops", "cycle", "reviews.loop"),
                {
                    "title": "Your account",
                    "icon": "account_circle",
                    "link": reverse_lazy("account"),
                },
            ],
        },
        {
            "title": "Learning",
            "items": [
                _page("Proposals", "how_to_vote", "feedback.proposal"),
                _page("Corrections", "difference", "feedback.correction"),
                _page("Escaped bugs", "bug_report", "feedback.escapedbug"),
                _page("Rules", "rule", "rules.rule"),
                _page("Signals", "thumbs_up_down", "feedback.signal"),
                _page("Suppressions", "volume_off", "feedback.suppression"),
                _page("Calibrations", "tune", "feedback.calibration"),
            ],
        },
        {
            "title": "Set-up",
            "items": [
                {
                    "title": "First steps",
                    "icon": "checklist",
                    "link": reverse_lazy("setup"),
                    "permission": lambda request: sight_of(request.user).is_admin,
                },
                _page("Connections", "cable", "agnus.connection"),
                _page("Organisations", "domain", "agnus.organisation"),
                _page("Repositories", "folder", "agnus.repository"),
                _page("API keys", "key", "agnus.apikey"),
                _page("Sign-in providers", "login", "agnus.provider"),
                _page("Grants", "verified_user", "agnus.grant"),
                _page("Users", "person", "auth.user"),
                _page("Groups", "group", "auth.group"),
                _page("Jobs", "work_history", "agnus.job"),
                _page("Audit log", "policy", "agnus.auditevent"),
            ],
        },
    ]
