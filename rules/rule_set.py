"""Stored rules and a vault, as one set. The service and `agnus fix` both go by it."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace

from rules.values import RuleStatus, Standard
from rules.vault import Vault


def combined(
    stored: Sequence[Standard], vault: Vault | None, taken: Set[str] = frozenset()
) -> list[Standard]:
    """The active and shadow rules. With no vault at hand, the stored copy of it stands in.

    `taken` are the ids of stored rules that hold elsewhere.
    """
    curators = [each for each in stored if not each.path]
    in_files = [each for each in stored if each.path]
    if vault is not None:
        in_files = _as_in(vault, in_files, {*taken, *(each.id for each in stored)})
    standards = [*curators, *in_files]
    heirs = {**_heirs_of_overrides(curators), **_heirs_of_twins(curators, in_files)}
    formerly = defaultdict(list)
    for id, heir in heirs.items():
        formerly[heir].append(id)
    return [
        replace(each, formerly=tuple(formerly[each.id])) if each.id in formerly else each
        for each in standards
        if each.content.status.evaluated and each.id not in heirs
    ]


def _as_in(vault: Vault, copies: Sequence[Standard], taken: Set[str]) -> list[Standard]:
    unseen, standards = {copy.key: copy for copy in copies}, []
    for standard in vault.standards:
        id, version = standard.id, standard.version
        if copy := unseen.pop(standard.id, None):
            id, version = copy.id, copy.version if copy.content == standard.content else version
        elif id in taken:  # its findings must not count towards that other rule
            id = f"file/{id}"
        standards.append(replace(standard, id=id, version=version, key=standard.id))
    # A typo in a file does not switch its rules off: their last good version holds.
    broken = vault.broken_paths
    return [*(copy for copy in unseen.values() if copy.path in broken), *standards]


def _heirs_of_overrides(curators: Sequence[Standard]) -> dict[str, str]:
    """By id: the rule that holds in place of an overridden one, or of a former override."""
    overrides = [each for each in curators if each.overrides]
    heirs = {each.overrides: each.id for each in overrides if _is_active(each)}
    ended = (each for each in overrides if not each.content.status.evaluated)
    return heirs | {each.id: heirs.get(each.overrides, each.overrides) for each in ended}


def _heirs_of_twins(curators: Sequence[Standard], in_files: Sequence[Standard]) -> dict[str, str]:
    """One check with two owners is made once: by the graver rule, else by the curators'."""
    own, heirs = {each.key: each for each in curators if _is_active(each)}, {}
    for each in filter(_is_active, in_files):
        if (twin := own.get(each.key)) and _check(each) == _check(twin):
            heir, other = sorted((twin, each), key=lambda rule: rule.content.severity.rank)
            heirs[other.id] = heir.id
    return heirs


def _is_active(standard: Standard) -> bool:
    return standard.content.status is RuleStatus.ACTIVE


def _check(standard: Standard) -> tuple[object, ...]:
    rule = standard.content
    return rule.statement, rule.language, rule.pattern, rule.scope
