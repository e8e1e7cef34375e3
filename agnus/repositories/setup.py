"""The steps from an empty installation to its first review."""

from collections.abc import Collection

from django.db import transaction
from django.utils.text import slugify
from pydantic import ValidationError

from agnus import audit
from agnus.config import OperatorConfig, load_operator_config
from agnus.config.yaml import explain
from agnus.errors import BadInput
from agnus.forges import traits
from agnus.forges.values import ForgeKind
from agnus.gateway import Gateway, ModelFailed
from agnus.models import (
    Connection,
    Mode,
    NewApp,
    Organisation,
    Provider,
    Repository,
    StoredEndpoint,
)
from agnus.repositories.connect import connect, split_address
from agnus.repositories.settings import check_budget, endpoint_of, set_mode

APP_SLUG = "github"


def try_model(config: OperatorConfig) -> str:
    try:
        message, used_a_tool = Gateway(OperatorConfig(endpoints=config.endpoints[:1])).check()
    except ModelFailed as failure:
        raise BadInput(str(failure)) from None
    return f"{message}." if used_a_tool else f"{message}, but calls no tools, so it will miss more."


def store_model(base_url: str, model: str, api_key: str, *, actor: str) -> str:
    """Only once it has answered. The key is given anew, so that it follows no new address."""
    if not (api_key.isascii() and api_key.isprintable()):
        raise BadInput("The key holds characters that no key has. Copy it again.")
    stored = StoredEndpoint(pk=1, base_url=base_url, model=model, api_key=api_key)
    try:
        endpoint = endpoint_of(stored)
    except ValidationError as error:
        raise BadInput(explain(error.errors()[0])) from None
    config = load_operator_config().model_copy(update={"endpoints": (endpoint,)})
    config.require_prices()
    message = try_model(config)
    with transaction.atomic():
        stored.save()
        for organisation in Organisation.objects.exclude(monthly_cost=None):
            check_budget(organisation)
        audit.record("model_changed", actor=actor, base_url=endpoint.base_url, model=model)
    return message


def connect_quietly(url: str, *, kind: ForgeKind, base_url: str = "", **given: str) -> Connection:
    """A new organisation starts `off`, so that nothing is reviewed before it has been chosen."""
    target = split_address(url, base_url, traits(kind))[1]
    with transaction.atomic():
        Organisation.owning(target, mode=Mode.OFF)
        return connect(url, kind=kind, base_url=base_url, seen=None, **given)


def sign_in_slug(base_url: str) -> str:
    is_taken = Provider.objects.filter(slug=APP_SLUG).exclude(url=base_url).exists()
    return slugify(base_url.partition("//")[2])[:30] if is_taken else APP_SLUG


def keep_app(base_url: str, code: str, *, actor: str) -> NewApp:
    """The App also lets people sign in, unless this GitHub has a provider already."""
    from agnus.forges.github.manifest import convert  # with its client library

    app = convert(base_url, code)
    with transaction.atomic():
        if not Provider.objects.filter(url=base_url).exists():
            provider = Provider.objects.create(
                name="GitHub",
                slug=sign_in_slug(base_url),
                kind=ForgeKind.GITHUB,
                url=base_url,
                client_id=app.client_id,
                client_secret=app.client_secret,
            )
            audit.record("provider_created", actor=actor, subject=str(provider))
        return NewApp.objects.create(
            owner_url=f"{base_url}/{app.owner.login}",
            app_id=str(app.id),
            page=app.html_url,
            private_key=app.pem,
            webhook_secret=app.webhook_secret,
        )


def connect_app(app: NewApp, *, actor: str) -> Connection:
    secrets = {"private_key": app.private_key, "webhook_secret": app.webhook_secret}
    connection = connect_quietly(
        app.owner_url, kind=ForgeKind.GITHUB, app_id=app.app_id, actor=actor, **secrets
    )
    app.delete()
    return connection


@transaction.atomic
def turn_on(chosen: Collection[Repository] | None, mode: str, *, actor: str) -> None:
    """With None, for every connected organisation, and so for its later repositories too."""
    if chosen is None:
        connected = Repository.objects.exclude(connection=None).values("organisation")
        organisations = Organisation.objects.filter(pk__in=connected).select_for_update()
        set_mode(organisations, mode, actor=actor)
    else:
        set_mode(chosen, mode, actor=actor)
