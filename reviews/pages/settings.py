"""What applies to one repository, and where each value comes from."""

import json

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agnus.errors import BadInput
from agnus.models import Repository
from agnus.repositories.settings import applied, config_for
from reviews.pages.shared import missing, page, readable


@require_safe
@never_cache
@login_required
def show_settings(request: HttpRequest, id: int) -> HttpResponse:
    if not (repository := readable(request, Repository.objects.all(), id)):
        return missing(request)
    try:
        settings, budgets = applied(repository), config_for(repository).budgets
    except BadInput as error:
        return page(request, "settings", repository=repository, problem=str(error))
    set_first = sorted(settings, key=lambda each: each.source == "default" and not each.locked)
    return page(
        request,
        "settings",
        repository=repository,
        settings=[(each, json.dumps(each.value, ensure_ascii=False)) for each in set_first],
        budgets=[(name.replace("_", " "), budget) for name, budget in budgets if budget.limited],
    )
