from django.urls import path

from agnus.forges.values import ForgeKind
from reviews.api.loops import LoopDetail, LoopRounds, Loops
from reviews.api.reviews import ReviewDetail, Reviews
from reviews.monitoring.scrape import scrape
from reviews.webhooks import receive

urlpatterns = [
    *(path(f"api/webhooks/{kind}", receive, {"kind": kind}) for kind in ForgeKind),
    path("api/v1/reviews", Reviews.as_view()),
    path("api/v1/reviews/<str:id>", ReviewDetail.as_view()),
    path("api/v1/loops", Loops.as_view()),
    path("api/v1/loops/<str:id>", LoopDetail.as_view()),
    path("api/v1/loops/<str:id>/rounds", LoopRounds.as_view()),
    path("metrics", scrape),
]
