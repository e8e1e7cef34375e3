"""Every way that a stored rule comes to be or changes. Each makes a version."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import count

from django.db import connection, transaction
from django.db.models import F, Q

from agnus import audit
from agnus.diffs.text import storable
from agnus.errors import BadInput, Conflict
from agnus.models import Organisation, Repository
from agnus.redaction import hide_cards
from rules.matches import flaw_of
from rules.models import MAX_AUTHOR, MAX_CAUSE, Rule, RuleVersion
from rules.values import RuleContent, RuleStatus, short_hash, slug

# An export names each file after its rule, and a README is not read back.
_RESERVED_IDS = {"readme"}

# What rests on rules from above. Each is given the rules that got a version, and its author, in
# the same transaction: it cannot fall behind, and can refuse the change by raising.
followers: set[Callable[[Sequence[Rule], str], None]] = set()


@transaction.atomic
def create_rule(
    content: RuleContent,
    *,
    organisation: Organisation,
    repository: Repository | None = None,
    author: str,
    cause: str,
    overrides: Rule | None = None,
    once_since: datetime | None = None,
) -> Rule:
    """With `once_since`, a rule that is this very one, or began as it since then, is returned."""
    check_owner(organisation, repository, overrides)
    check_pattern(content := content.changed())
    lock_corpus()
    stem = slug(content.statement)
    similar = Rule.objects.filter(
        organisation=organisation, repository=repository, source_path="", key__startswith=stem
    )
    if once_since:
        same = RuleVersion.objects.filter(
            Q(number=F("rule__version")) | Q(number=1, created_at__gte=once_since),
            rule__in=similar.filter(overrides=overrides),
            stored_content=content.model_dump(mode="json"),
        )
        if version := same.first():
            return version.rule
    rule = Rule(organisation=organisation, repository=repository, overrides=overrides)
    rule.adopt(content)
    keys = set(similar.values_list("key", flat=True))
    rule.key = next(key for key in _numbered(stem) if key not in keys)
    if repository:
        # An id that depended on which are taken would tell of other repositories' rules.
        rule.id = f"{rule.key}-{short_hash(str(repository.pk))[:6]}"
    insert_rules([rule], author=author, cause=cause)
    return rule


@transaction.atomic
def change_rule(
    rule: Rule,
    content: RuleContent,
    *,
    author: str,
    cause: str,
    expected_version: int | None = None,
) -> Rule:
    """Returns the rule as it now stands; the instance passed in is left as it was."""
    current = locked(rule)
    content = content.changed()
    check_version(current, expected_version)
    if content == current.content:
        return current
    if current.source_path:
        raise Conflict(f"{current.id} lives in {current.source_path}. Change that file.")
    check_pattern(content, current.content)
    add_version(current, content, author=author, cause=cause)
    return current


@transaction.atomic
def retire_rule(rule: Rule, *, author: str, cause: str) -> Rule:
    content = locked(rule).content.changed(status=RuleStatus.RETIRED)
    return change_rule(rule, content, author=author, cause=cause)


@transaction.atomic
def restore_version(
    rule: Rule, number: int, *, author: str, expected_version: int | None = None
) -> Rule:
    """The status stays, unless the rule is retired: restoring is how it is brought back."""
    if not (version := rule.versions.filter(number=number).first()):
        raise BadInput(f"{rule.id} has no version {number}.")
    content, status = version.content, locked(rule).status
    if status != RuleStatus.RETIRED:
        content = content.changed(status=status)
    cause = f"Restored version {number}"
    return change_rule(rule, content, author=author, cause=cause, expected_version=expected_version)


def locked(rule: Rule) -> Rule:
    lock_corpus()
    return Rule.objects.get(pk=rule.pk)


def check_pattern(content: RuleContent, before: RuleContent | None = None) -> None:
    """One stored with a flaw can still be reworded or retired."""
    if before and _searched(before) == _searched(content):
        return
    if flaw := flaw_of(content):
        raise BadInput(f"pattern: {flaw}")


def check_version(rule: Rule, expected: int | None) -> None:
    if expected not in (None, rule.version):
        raise Conflict(f"{rule.id} has changed since version {expected}: it is at {rule.version}.")


def check_owner(
    organisation: Organisation, repository: Repository | None, overrides: Rule | None
) -> None:
    if repository and repository.organisation_id != organisation.pk:
        raise BadInput(f"{repository} does not belong to {organisation}.")
    if overrides and (
        not repository or overrides.repository_id or overrides.organisation_id != organisation.pk
    ):
        raise BadInput("Only a repository's rule can override, and only its organisation's rule.")


def lock_corpus() -> None:
    """Until the transaction ends, nobody else changes a rule, or anything that follows one.

    One lock for all, as a rule moves its proposals and a proposal its rules: locks on their rows
    would be taken in both orders.
    """
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('rules.names'))")


def insert_rules(rules: Sequence[Rule], *, author: str, cause: str) -> None:
    """Gives new rules their ids and first versions. The caller holds `lock_corpus`."""
    if not rules:
        return
    similar = Rule.objects.filter(id__startswith=rules[0].key if len(rules) == 1 else "")
    taken = _RESERVED_IDS | set(similar.values_list("id", flat=True))
    for rule in rules:
        rule.id = next(id for id in _numbered(rule.id or rule.key) if id not in taken)
        taken.add(rule.id)
    Rule.objects.bulk_create(rules, batch_size=500)
    versions = [_version(rule, author, cause) for rule in rules]
    RuleVersion.objects.bulk_create(versions, batch_size=500)
    _record(versions)


def add_version(rule: Rule, content: RuleContent, *, author: str, cause: str) -> None:
    """The caller holds `lock_corpus`."""
    rule.adopt(content)
    rule.version += 1
    rule.save()
    version = _version(rule, author, cause)
    version.save()
    _record([version])


def _record(versions: Sequence[RuleVersion]) -> None:
    entries = [
        audit.Entry(
            repository_id=version.rule.repository_id,
            subject=f"{version}: {version.cause}",
            details={"version_id": version.pk, "status": version.rule.status},
        )
        for version in versions
    ]
    audit.record_all("rule_version", entries, actor=versions[0].author)
    for follow in followers:
        follow([version.rule for version in versions], versions[0].author)


def _searched(content: RuleContent) -> tuple[object, ...]:
    return content.pattern, content.language, content.bad_examples


def _version(rule: Rule, author: str, cause: str) -> RuleVersion:
    return RuleVersion(
        rule=rule,
        number=rule.version,
        stored_content=rule.content.model_dump(mode="json"),
        author=storable(author)[:MAX_AUTHOR],
        cause=hide_cards(storable(cause))[:MAX_CAUSE],
    )


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}-{number}" for number in count(2))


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
