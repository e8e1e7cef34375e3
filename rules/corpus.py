"""The rules that hold for a repository."""

from django.db.models import Q, QuerySet

from agnus.errors import BadInput
from agnus.models import Organisation, Repository
from rules.combining import combined
from rules.mirroring import is_mirrored, mirror
from rules.models import Rule
from rules.values import RuleStatus, Standard
from rules.vault import Vault


def rules_of(repository: Repository) -> QuerySet[Rule]:
    """Of every status. Only an active rule overrides: one on trial must not change reviews."""
    overriding = Rule.objects.filter(
        repository=repository, status=RuleStatus.ACTIVE, overrides__isnull=False
    )
    shared = Q(organisation_id=repository.organisation_id, repository=None)
    rules = Rule.objects.filter(Q(repository=repository) | shared)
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


def organisation_named(name: str | None) -> Organisation:
    """With no name, the only one there is."""
    if name:
        if organisation := Organisation.objects.filter(name__iexact=name).first():
            return organisation
        raise BadInput(f"There is no organisation named {name}.")
    found = Organisation.objects.all()[:2]
    if not found:
        raise BadInput("There is no organisation yet. Connect or create a repository first.")
    if len(found) > 1:
        raise BadInput("There are several organisations. Name an organisation or a repository.")
    return found[0]
