"""The checks of `agnus doctor`."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from agnus.config import Endpoint, OperatorConfig, load_operator_config
from agnus.errors import BadInput, TryLater
from agnus.forges.protocol import ForgeRefused
from agnus.gateway import Embedder, EmbeddingFailed, Gateway, ModelFailed
from agnus.vocabulary import counted
from workers.runtime.startup import join_installation

if TYPE_CHECKING:
    from agnus.models import Connection

PING_SECONDS = 10
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True, kw_only=True)
class Check:
    subject: str
    passed: bool
    message: str
    warning: bool = False


def diagnose() -> Iterator[Check]:
    yield (database := _check("database", _database))
    if database.passed:
        from agnus.models import Connection

        yield _check("queue", _queue)
        connections = Connection.objects.all()
        yield from (_check(f"forge {each}", partial(_forge, each)) for each in connections)
        if not connections:
            yield Check(subject="forge", passed=True, message="none yet; see `agnus connect`.")
    else:
        for subject in ("queue", "forge"):
            yield Check(subject=subject, passed=False, message="not checked: needs the database.")
    yield from check_models(_with_stored if database.passed else load_operator_config)


def _check(subject: str, probe: Callable[[], str]) -> Check:
    try:
        return Check(subject=subject, passed=True, message=probe())
    except (BadInput, EmbeddingFailed, ModelFailed) as problem:
        return Check(subject=subject, passed=False, message=str(problem))


def _database() -> str:
    join_installation()
    return "reachable and migrated, and its secrets match ours."


def _queue() -> str:
    from agnus.jobs import enqueue
    from agnus.models import Job
    from agnus.web.health import redis_answers

    if not redis_answers():
        raise BadInput("Redis does not answer. Check REDIS_URL, or restart `agnus up`.")
    sent = Job.objects.filter(pk=enqueue("ping").pk)
    give_up_at = time.monotonic() + PING_SECONDS
    while not (answered := sent.filter(state="done").exists()) and time.monotonic() < give_up_at:
        time.sleep(0.1)
    sent.delete()
    if not answered:
        raise BadInput(
            f"No worker took a job in {PING_SECONDS} s. Start one with `agnus worker`, "
            "or add workers if all are busy."
        )
    failed = Job.objects.filter(state=Job.State.FAILED).count()
    advice = f" {counted(failed, 'failed job')}: see Jobs in admin." if failed else ""
    return f"a worker answers.{advice}"


def _forge(connection: "Connection") -> str:
    from django.conf import settings

    from agnus.limits.forge_pace import forge_of

    try:
        with forge_of(connection) as forge:
            account = forge.account()
            if repository := connection.repositories.first():
                forge.repository(repository.path)
                place = connection.target, repository.path, connection.webhook_url
                if fault := forge.webhook_fault(*place) or connection.webhook_fault:
                    raise BadInput(f"{fault} Run `agnus connect` again.")
    except ForgeRefused as error:
        raise BadInput(f"{error} Run `agnus connect` again with valid credentials.") from error
    except TryLater as error:
        raise BadInput(f"{error} Check that the forge is up and reachable from here.") from error
    ours, theirs = urlsplit(settings.AGNUS_BASE_URL), urlsplit(connection.base_url)
    if ours.hostname in _LOOPBACK and theirs.hostname not in _LOOPBACK:
        raise BadInput(
            f"It cannot send webhooks to {settings.AGNUS_BASE_URL}. Set AGNUS_BASE_URL to an "
            "address that it can reach, and run `agnus connect` again."
        )
    return f"signed in as {account}."


def _with_stored() -> OperatorConfig:
    from agnus.repositories.settings import config_for

    return config_for(None)


def check_models(load: Callable[[], OperatorConfig] = load_operator_config) -> Iterator[Check]:
    try:
        config = load()
    except BadInput as problem:
        yield Check(subject="configuration", passed=False, message=str(problem))
        return
    for warning in config.warnings:
        yield Check(subject="configuration", passed=True, warning=True, message=warning)
    drafting = (each for each in config.for_analysis().endpoints if each not in config.endpoints)
    endpoints = [*config.endpoints, *drafting]
    for endpoint in endpoints:
        subject = f"model {endpoint.name}" if len(endpoints) > 1 else "model"
        yield _model(subject, endpoint, reviews=endpoint in config.endpoints)
    if not endpoints:
        advice = "none set, so deterministic checks only. Set OPENAI_API_KEY, or open /setup/."
        yield Check(subject="model", passed=True, message=advice)
    if config.embeddings.enabled and config.embeddings.base_url:
        yield _check("embeddings", partial(_embeddings, Gateway(config).embedder))


def _model(subject: str, endpoint: Endpoint, *, reviews: bool) -> Check:
    try:
        message, used_a_tool = Gateway(OperatorConfig(endpoints=(endpoint,))).check()
    except ModelFailed as failure:
        key = f" (Its key is read from {endpoint.api_key_env}.)" if endpoint.api_key_env else ""
        return Check(subject=subject, passed=False, message=f"{failure}{key}")
    if reviews and not used_a_tool:
        message += (
            ", but does not call tools. Its reviews are one pass over prefetched context, and "
            "miss more."
        )
    return Check(subject=subject, passed=True, warning=reviews and not used_a_tool, message=message)


def _embeddings(embedder: Embedder) -> str:
    embedder.prepare()
    return f"{embedder.name} answers"
