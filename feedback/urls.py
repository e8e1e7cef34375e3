from django.urls import include, path

from feedback.api import calibrations, corrections, proposals
from feedback.api.figures import MetricsView, StatsView
from feedback.api.votes import FindingFeedback
from feedback.signals.links import vote_link

urlpatterns = [
    path("", include("feedback.dashboard.urls")),
    path("api/feedback", vote_link),
    path("api/v1/findings/<str:id>/feedback", FindingFeedback.as_view()),
    path("api/v1/calibrations", calibrations.Calibrations.as_view()),
    path("api/v1/calibrations/<str:id>", calibrations.CalibrationDetail.as_view()),
    path("api/v1/calibrations/<str:id>/pin", calibrations.PinCalibration.as_view()),
    path("api/v1/calibrations/<str:id>/unpin", calibrations.UnpinCalibration.as_view()),
    path("api/v1/calibrations/<str:id>/rollback", calibrations.RollBackCalibration.as_view()),
    path("api/v1/feedback/metrics", MetricsView.as_view()),
    path("api/v1/feedback/stats", StatsView.as_view()),
    path("api/v1/feedback/corrections", corrections.Corrections.as_view()),
    path("api/v1/feedback/corrections/<str:id>", corrections.CorrectionDetail.as_view()),
    path("api/v1/feedback/corrections/<str:id>/approve", corrections.ApproveCorrection.as_view()),
    path("api/v1/feedback/corrections/<str:id>/dismiss", corrections.DismissCorrection.as_view()),
    path("api/v1/feedback/proposals", proposals.Proposals.as_view()),
    path("api/v1/feedback/proposals/<str:id>", proposals.ProposalDetail.as_view()),
    path("api/v1/feedback/proposals/<str:id>/approve", proposals.ApproveProposal.as_view()),
    path("api/v1/feedback/proposals/<str:id>/dismiss", proposals.DismissProposal.as_view()),
    path("api/v1/feedback/proposals/<str:id>/shadow", proposals.ShadowProposal.as_view()),
]
