"""The admin's sidebar. Each person sees the pages that they may open."""

from django.http import HttpRequest
from django.urls import reverse_lazy


def _page(title: str, icon: str, model: str) -> dict[str, object]:
    app, name = model.split(".")
    return {
        "title": title,
        "icon": icon,
        "link": reverse_lazy(f"admin:{app}_{name}_changelist"),
        "permission": lambda request: request.user.has_perm(f"{app}.view_{name}"),
    }


def navigation(request: HttpRequest) -> list[dict[str, object]]:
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
                _page("Fix loops", "cycle", "reviews.loop"),
            ],
        },
        {
            "title": "Learning",
            "items": [
                _page("Proposals", "how_to_vote", "feedback.proposal"),
                _page("Corrections", "difference", "feedback.correction"),
                _page("Rules", "rule", "rules.rule"),
                _page("Signals", "thumbs_up_down", "feedback.signal"),
                _page("Suppressions", "volume_off", "feedback.suppression"),
                _page("Calibrations", "tune", "feedback.calibration"),
            ],
        },
        {
            "title": "Set-up",
            "items": [
                _page("Connections", "cable", "agnus.connection"),
                _page("Organisations", "domain", "agnus.organisation"),
                _page("Repositories", "folder", "agnus.repository"),
                _page("API keys", "key", "agnus.apikey"),
                _page("Users", "person", "auth.user"),
                _page("Groups", "group", "auth.group"),
                _page("Jobs", "work_history", "agnus.job"),
                _page("Audit log", "policy", "agnus.auditevent"),
            ],
        },
    ]
