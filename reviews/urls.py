from django.urls import path

from agnus.forges.values import ForgeKind
from reviews.api.loops import LoopDetail, LoopRounds, Loops
from reviews.api.reviews import ReviewDetail, Reviews
from reviews.monitoring.scrape import scrape
from reviews.pages import setup
from reviews.pages.review import show_review
from reviews.pages.settings import show_settings
from reviews.webhooks import receive

urlpatterns = [
    *(path(f"api/webhooks/{kind}", receive, {"kind": kind}) for kind in ForgeKind),
    path("api/v1/reviews", Reviews.as_view()),
    path("api/v1/reviews/<str:id>", ReviewDetail.as_view()),
    path("api/v1/loops", Loops.as_view()),
    path("api/v1/loops/<str:id>", LoopDetail.as_view()),
    path("api/v1/loops/<str:id>/rounds", LoopRounds.as_view()),
    path("reviews/<uuid:id>/", show_review, name="review"),
    path("repositories/<int:id>/settings/", show_settings, name="settings"),
    path("setup/", setup.first_steps, name="setup"),
    path("setup/app/created/", setup.app_created, name="setup-app-created"),
    path("metrics", scrape),
]
