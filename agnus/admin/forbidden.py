"""The page for someone who lacks a permission."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    context = admin.site.each_context(request) | {"title": "No permission"}
    return render(request, "agnus/forbidden.html", context, status=403)
