"""The rules that hold for a repository."""

from django.db.models import Q, QuerySet

from agnus.models import Repository
from rules.models import Rule
from rules.rule_set import combined
from rules.sync.mirror import is_mirrored, mirror
from rules.values import RuleStatus, Standard
from rules.vault import Vault


def applying_to(repository: Repository) -> Q:
    """Of rules, proposals or calibrations: its own, and those of its whole organisation."""
    return Q(repository=repository) | Q(repository=None, organisation=repository.organisation_id)


def rules_of(repository: Repository) -> QuerySet[Rule]:
    """Of every status. Only an active rule overrides: one on trial must not change reviews."""
    overriding = Rule.objects.filter(
        repository=repository, status=RuleStatus.ACTIVE, overrides__isnull=False
    )
    rules = Rule.objects.filter(applying_to(repository))
    return rules.exclude(pk__in=overriding.values("overrides"))


def standards_for(repository: Repository, vault: Vault | None, *, sync: bool) -> list[Standard]:
    """The active and shadow rules. With no vault at hand, the stored copy of it stands in."""
    rules = list(rules_of(repository))
    taken: set[str] = set()
    if vault is not None:
        if sync and not is_mirrored(rules, vault):
            mirror(repository, vault)
            rules = list(rules_of(repository))
        copied = {rule.key for rule in rules if rule.source_path}
        others = Rule.objects.filter(pk__in={each.id for each in vault.standards} - copied)
        taken.update(others.values_list("pk", flat=True))
    return combined([rule.standard for rule in rules], vault, taken)
