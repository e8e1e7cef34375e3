from django.urls import path

from reviews.monitoring.scrape import scrape

urlpatterns = [path("metrics", scrape)]
