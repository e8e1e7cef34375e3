from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from agnus.api.repositories import Repositories, RepositoryDetail

handler403 = "agnus.admin.site.forbidden"

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerView.as_view(url_name="schema")),
    path("api/v1/repositories", Repositories.as_view()),
    path("api/v1/repositories/<str:owner>/<path:name>", RepositoryDetail.as_view()),
    path("", include("rules.urls")),
    path("", include("reviews.urls")),
    path("", include("feedback.urls")),
]
