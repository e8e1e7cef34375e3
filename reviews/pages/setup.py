"""The first steps: a model, a forge, repositories and their mode, and a first review."""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods
from unfold import widgets

from agnus.access.sight import sight_of
from agnus.admin.connections import ConnectForm
from agnus.config import load_operator_config
from agnus.config.loader import OPENAI_MODEL, OPENAI_URL
from agnus.errors import BadInput
from agnus.forges import traits
from agnus.forges.values import ForgeKind
from agnus.models import Connection, Mode, NewApp, Provider, Repository, StoredEndpoint
from agnus.repositories import setup
from agnus.repositories.connect import split_address
from agnus.repositories.settings import config_for
from reviews.context.history.imports import watched_repositories
from reviews.models import Review
from reviews.requests import review_pull

_APP = "agnus.new_app"  # in the session: what we sent to GitHub
Text = widgets.UnfoldAdminTextInputWidget


class Step(forms.Form):
    def take(self, request: HttpRequest, actor: str) -> str | HttpResponse:
        """Returns what to tell the person, or the page that comes next."""
        raise NotImplementedError


class ModelStep(Step):
    base_url = forms.CharField(
        label="Address",
        initial=OPENAI_URL,
        max_length=500,
        widget=Text,
        help_text="Of any API that is compatible with OpenAI's.",
    )
    model = forms.CharField(initial=OPENAI_MODEL, max_length=200, widget=Text)
    api_key = forms.CharField(
        label="Key", required=False, max_length=4000, widget=widgets.UnfoldAdminPasswordWidget
    )

    def take(self, request: HttpRequest, actor: str) -> str:
        return setup.store_model(**self.cleaned_data, actor=actor)


class TestStep(Step):
    def take(self, request: HttpRequest, actor: str) -> str:
        return setup.try_model(config_for(None))


class TokenStep(ConnectForm, Step):
    mode = app_id = private_key = webhook_secret = seen = None  # type: ignore[assignment]

    def take(self, request: HttpRequest, actor: str) -> str:
        return f"Connected {setup.connect_quietly(**self.cleaned_data, actor=actor)}."


class AppStep(Step):
    url = forms.CharField(
        label="Organisation on GitHub", widget=Text, help_text="Such as https://github.com/team"
    )
    personal = forms.BooleanField(
        label="It is my personal account", required=False, widget=widgets.UnfoldBooleanWidget
    )

    def take(self, request: HttpRequest, actor: str) -> HttpResponse:
        from agnus.forges.github.manifest import form_address, manifest  # with its client library

        base_url, target = split_address(self.cleaned_data["url"], "", traits(ForgeKind.GITHUB))
        owner, ours, state = target.partition("/")[0], settings.AGNUS_BASE_URL, secrets.token_hex()
        request.session[_APP] = {"state": state, "base_url": base_url}
        address = form_address(base_url, owner, personal=self.cleaned_data["personal"])
        sent = manifest(
            ours,
            owner,
            redirect_url=ours + reverse("setup-app-created"),
            setup_url=ours + reverse("setup"),
            callback_urls=[Provider(slug=setup.sign_in_slug(base_url)).callback_url],
        )
        to = f"{address}?{urlencode({'state': state})}"
        return _page(request, "setup_app", owner=owner, address=to, manifest=sent)


class InstalledStep(Step):
    app = forms.ModelChoiceField(NewApp.objects.all())

    def take(self, request: HttpRequest, actor: str) -> str:
        return f"Connected {setup.connect_app(self.cleaned_data['app'], actor=actor)}."


class ModeStep(Step):
    repositories = forms.ModelMultipleChoiceField(
        Repository.objects.exclude(connection=None),
        required=False,
        widget=widgets.UnfoldAdminSelectMultipleWidget(attrs={"size": 6}),
        help_text="Choose a few for a pilot. With none chosen, the mode is set for the connected "
        "organisations, and so for their later repositories too.",
    )
    mode = forms.ChoiceField(
        choices=Mode.choices[1:], initial=Mode.ADVISORY, widget=widgets.UnfoldAdminSelectWidget
    )

    def take(self, request: HttpRequest, actor: str) -> str:
        mode = self.cleaned_data["mode"]
        setup.turn_on(list(self.cleaned_data["repositories"]) or None, mode, actor=actor)
        said = f"Reviews are on, in {mode} mode."
        others = Repository.objects.exclude(connection=None).exclude(mode__in=["", mode])
        if not self.cleaned_data["repositories"] and (first := others.first()):
            said += (
                f" {others.count()} with a mode of their own, such as {first}, keep it. Change "
                "those under Repositories."
            )
        return said


class ReviewStep(Step):
    repository = forms.ModelChoiceField(
        Repository.objects.none(), empty_label=None, widget=widgets.UnfoldAdminSelectWidget
    )
    number = forms.IntegerField(
        label="Number of an open pull request",
        min_value=1,
        max_value=2**31 - 1,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["repository"].queryset = watched_repositories()  # type: ignore[attr-defined]

    def take(self, request: HttpRequest, actor: str) -> HttpResponse:
        return redirect("review", review_pull(**self.cleaned_data).pk)


_STEPS = {
    "model": ModelStep,
    "test": TestStep,
    "token": TokenStep,
    "app": AppStep,
    "installed": InstalledStep,
    "mode": ModeStep,
    "review": ReviewStep,
}


def _for_admins(view: Callable[[HttpRequest], HttpResponse]) -> Any:
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not sight_of(request.user).is_admin:
            raise PermissionDenied
        return view(request)

    return admin.site.admin_view(guarded)


@_for_admins
@require_http_methods(["GET", "HEAD", "POST"])
def first_steps(request: HttpRequest) -> HttpResponse:
    sent = request.POST.get("step")
    steps = {n: step(request.POST if n == sent else None, prefix=n) for n, step in _STEPS.items()}
    if (step := steps.get(sent or "")) and step.is_valid():
        try:
            outcome = step.take(request, request.user.get_username())
        except BadInput as error:
            step.add_error(None, str(error))
        else:
            if not isinstance(outcome, str):
                return outcome
            messages.success(request, outcome)
            return redirect("setup")
    return _page(
        request,
        "setup",
        steps=steps,
        endpoints=load_operator_config().endpoints,
        stored=StoredEndpoint.objects.defer("api_key").first(),
        connections=Connection.objects.defer("token", "private_key", "webhook_secret")[:10],
        apps=NewApp.objects.all(),
        watched=watched_repositories().count(),
        latest=Review.objects.exclude(pull=None).defer(*Review.BULKY_FIELDS).first(),
        base_url=settings.AGNUS_BASE_URL,
    )


@_for_admins
@require_GET
def app_created(request: HttpRequest) -> HttpResponse:
    """Where GitHub sends the browser, with a code for the new App's secrets."""
    sent, code = request.session.get(_APP, {}), request.GET.get("code", "").strip(".")
    try:
        if not (code and sent and sent["state"] == request.GET.get("state")):
            raise BadInput("This answer from GitHub belongs to no form of yours. Start again.")
        app = setup.keep_app(sent["base_url"], code, actor=request.user.get_username())
    except BadInput as error:
        messages.error(request, str(error))
    else:
        del request.session[_APP]
        messages.success(request, f"The App is created. Now install it on {app.owner_url}.")
    return redirect("setup")


def _page(request: HttpRequest, template: str, **context: object) -> HttpResponse:
    context = admin.site.each_context(request) | {"title": "First steps"} | context
    return render(request, f"reviews/{template}.html", context)
