from django.urls import path

from reviews.monitoring.scraping import scrape

urlpatterns = [path("metrics", scrape)]
