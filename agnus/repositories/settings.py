"""Settings by level: the installation's, an organisation's, and a repository's own."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import yaml

from agnus import audit
from agnus.config import Budget, Endpoint, OperatorConfig, ReviewSettings, load_operator_config
from agnus.config.review import dotted
from agnus.config.yaml import read_yaml
from agnus.errors import BadInput
from agnus.models import Organisation, Repository, StoredEndpoint

EDITABLE = ("mode", "settings", "locked", "monthly_tokens", "monthly_cost")

_BUILT_IN = dict(dotted(ReviewSettings().model_dump(mode="json")))
# A repository's tags only ever protect more, so a lock on them could only do harm.
_LOCKABLE = {
    name
    for key in _BUILT_IN
    for name in (key, key.partition(".")[0])
    if not key.startswith("data_tags")
}


def config_for(repository: Repository | None) -> OperatorConfig:
    """The operator's, with what admin has stored. Its `defaults` lie above .agnus.yml."""
    config = load_operator_config()
    if not config.endpoints and (stored := StoredEndpoint.objects.first()):
        config = config.model_copy(update={"endpoints": (endpoint_of(stored),)})
    if repository:
        config = _with_budget(config, repository.organisation)
        config = config.model_copy(update={"defaults": _above_the_file(config, repository)})
    return config


def endpoint_of(stored: StoredEndpoint) -> Endpoint:
    endpoint = Endpoint(name="default", base_url=stored.base_url, model=stored.model)
    return endpoint.with_key(stored.api_key)


def last_known(repository: Repository) -> ReviewSettings:
    """With the default branch's file as it was last read."""
    own = ReviewSettings.model_validate(repository.file_settings)
    return config_for(repository).defaults.beneath(own)


def _with_budget(config: OperatorConfig, organisation: Organisation) -> OperatorConfig:
    own = {"tokens": organisation.monthly_tokens, "cost": organisation.monthly_cost}
    if not (given := {unit: limit for unit, limit in own.items() if limit is not None}):
        return config
    budget = config.budgets.per_organisation_month.under(Budget.model_validate(given))
    budgets = config.budgets.model_copy(update={"per_organisation_month": budget})
    return config.model_copy(update={"budgets": budgets})


def _above_the_file(config: OperatorConfig, repository: Repository) -> ReviewSettings:
    settings, organisation = config.defaults, repository.organisation
    if organisation.settings or organisation.locked:
        own = ReviewSettings.model_validate(organisation.settings)
        settings = settings.beneath(own, locking=organisation.locked)
    if (threshold := repository.precision_threshold) is not None:
        settings = settings.beneath(ReviewSettings(precision_threshold=threshold))
    return settings


@dataclass(frozen=True, kw_only=True)
class Applied:
    key: str
    value: Any
    source: str
    locked: bool


def applied(repository: Repository) -> list[Applied]:
    """Each setting, and the levels that its value comes from."""
    settings, threshold = last_known(repository), repository.precision_threshold
    operators = dotted(load_operator_config().defaults.model_dump(mode="json"))
    above = {
        "installation": {key for key, value in operators if value != _BUILT_IN[key]},
        "organisation": dict(dotted(repository.organisation.settings)).keys(),
    }
    own = {
        "repository, in admin": set() if threshold is None else {"precision_threshold"},
        ".agnus.yml": dict(dotted(repository.file_settings)).keys(),
    }
    found = []
    for key, value in dotted(settings.model_dump(mode="json")):
        locked = settings.is_locked(key)
        levels = [name for name, keys in (above if locked else above | own).items() if key in keys]
        adds_up = key.startswith(("ignore", "data_tags"))
        source = " and ".join(levels if adds_up else levels[-1:]) or "default"
        found.append(Applied(key=key, value=value, source=source, locked=locked))
    return found


def read_settings(text: str) -> dict[str, Any]:
    """As .agnus.yml is read, so that both take the same spellings and give the same errors."""
    return read_yaml(text, ReviewSettings, name="settings").given()


def as_yaml(settings: Mapping[str, Any]) -> str:
    return yaml.safe_dump(dict(settings), allow_unicode=True) if settings else ""


def checked_locks(keys: Iterable[str]) -> list[str]:
    wanted = sorted({key.strip().lower() for key in keys} - {""})
    for key in wanted:
        if key not in _LOCKABLE:
            close = "".join(
                f" Did you mean {each}?" for each in get_close_matches(key, _LOCKABLE, 1)
            )
            raise BadInput(f"{key[:60]!r} is not a setting that can be locked.{close}")
    return wanted


def check_budget(organisation: Organisation) -> None:
    if (cost := organisation.monthly_cost) is not None:
        if not 0 <= cost < math.inf:
            raise BadInput("A budget must be 0 or more.")
        _with_budget(config_for(None), organisation).require_prices()


def record_changes(organisation: Organisation, before: Mapping[str, Any], *, actor: str) -> None:
    """Settings may hold names and people's words, so those go where they can be erased."""
    now = vars(organisation)
    changes = {n: {"from": before[n], "to": now[n]} for n in EDITABLE if before[n] != now[n]}
    if not changes:
        return
    subject = organisation.name
    if texts := changes.pop("settings", None):
        was, new = (dict(dotted(texts[side])) for side in ("from", "to"))
        keys = sorted(key for key in was | new if was.get(key) != new.get(key))
        subject += "".join(f"; {key}: {new.get(key, 'unset')}" for key in keys)
        changes["settings"] = {"keys": keys}
    entry = audit.Entry(subject=subject, details=changes)
    audit.record_all("organisation_changed", [entry], actor=actor)


def set_mode(owners: Iterable[Organisation | Repository], mode: str, *, actor: str) -> None:
    for owner in owners:
        before, owner.mode = dict(vars(owner)), mode
        owner.save(update_fields=["mode"])
        if isinstance(owner, Organisation):
            record_changes(owner, before, actor=actor)
        else:
            audit.record_settings(owner, before, actor=actor)
