from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from agnus.access import oauth, pages
from agnus.api.organisations import AppliedSettings, OrganisationDetail, Organisations
from agnus.api.repositories import Repositories, RepositoryDetail

handler403 = "agnus.admin.site.forbidden"

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("sign-in/<slug:slug>/", oauth.start, name="sign-in"),
    path("sign-in/<slug:slug>/callback/", oauth.callback, name="sign-in-callback"),
    path("account/", pages.account, name="account"),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(url_name="schema")),
    path("api/v1/organisations", Organisations.as_view()),
    path("api/v1/organisations/<str:name>", OrganisationDetail.as_view()),
    path("api/v1/settings", AppliedSettings.as_view()),
    path("api/v1/repositories", Repositories.as_view()),
    path("api/v1/repositories/<str:owner>/<path:name>", RepositoryDetail.as_view()),
    path("", include("rules.urls")),
    path("", include("reviews.urls")),
    path("", include("feedback.urls")),
]
