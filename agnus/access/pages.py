"""A person's own page: where they sign in, and what that gives them."""

from django.contrib import admin
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agnus.access.sight import sight_of
from agnus.models import Identity, Provider, Repository


@require_safe
@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    sight, everything = sight_of(request.user), Repository.objects.all()
    own = Identity.objects.filter(user=request.user.pk).select_related("provider")
    linked = {each.provider_id: each for each in own}
    context = admin.site.each_context(request) | {
        "title": "Your account",
        "sight": sight,
        "providers": [(p, linked.get(p.pk)) for p in Provider.objects.filter(enabled=True)],
        "repositories": sight.reads.narrow(everything) if sight.is_member else (),
    }
    return render(request, "agnus/account.html", context)
