from django.contrib import admin
from django.urls import include, path
from django.views.decorators.http import require_safe
from rest_framework.routers import SimpleRouter

from feedback.api.calibrations import Calibrations
from feedback.api.corrections import Corrections
from feedback.api.figures import MetricsView, StatsView
from feedback.api.proposals import Proposals
from feedback.api.votes import FindingFeedback
from feedback.dashboard.views import SECTIONS, show_section
from feedback.signals.links import vote_link
from feedback.signals.votes import vote

_section = admin.site.admin_view(require_safe(show_section))
_router = SimpleRouter(trailing_slash=False, use_regex_path=False)
_router.register("calibrations", Calibrations)
_router.register("feedback/corrections", Corrections)
_router.register("feedback/proposals", Proposals)

urlpatterns = [
    *(path(section.path, _section, {"section": section}) for section in SECTIONS),
    path("findings/<uuid:id>/vote/", vote, name="vote"),
    path("api/feedback", vote_link),
    path("api/v1/findings/<str:id>/feedback", FindingFeedback.as_view()),
    path("api/v1/feedback/metrics", MetricsView.as_view()),
    path("api/v1/feedback/stats", StatsView.as_view()),
    path("api/v1/", include(_router.urls)),
]
