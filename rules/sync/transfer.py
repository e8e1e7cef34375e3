"""Importing a folder of rule files, and exporting stored rules as one."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from agnus.errors import BadInput
from agnus.models import Organisation, Repository
from rules.editing import change_rule, check_pattern, insert_rules, lock_corpus, organisation_named
from rules.models import Rule
from rules.vault import Problem, rule_file
from rules.vault.loader import read_folder, settle_ids
from rules.vault.values import Entry, Home

Owner = tuple[Organisation, Repository | None]


@dataclass(kw_only=True)
class Imported:
    created: int = 0
    changed: int = 0
    unchanged: int = 0
    problems: list[Problem] = field(default_factory=list)

    def refuse(self, entry: Entry, error: BadInput) -> None:
        self.problems.append(Problem(path=entry.path, line=entry.line, message=str(error)))


@transaction.atomic
def import_rules(folder: Path, home: Home | None = None, *, author: str) -> Imported:
    """Rules go to `home`, else where their file says, else to the only organisation."""
    reading = read_folder(folder)
    if not reading.entries and not reading.problems:
        raise BadInput(f"There are no rules in {folder}. Rule files end in .md.")
    outcome = Imported(problems=list(reading.problems))
    homes: dict[Home, list[Entry]] = defaultdict(list)
    for entry in reading.entries:
        homes[home or replace(entry.home, overrides="")].append(entry)
    owners: dict[Owner, list[Entry]] = defaultdict(list)
    for place, entries in homes.items():
        try:
            owner = _owner(place)
        except BadInput as error:
            if home or place == Home():
                raise
            for entry in entries:
                outcome.refuse(entry, error)
        else:
            owners[owner] += entries
    lock_corpus()
    # Organisations first, as a repository's rule may override one of theirs.
    for owner in sorted(owners, key=lambda owner: owner[1] is not None):
        _import(owner, owners[owner], outcome, author)
    return outcome


def export_rules(folder: Path, home: Home | None = None) -> int:
    """One file a rule, of every status. Returns how many."""
    rules = Rule.objects.select_related("organisation", "repository", "overrides")
    if home:
        organisation, repository = _owner(home)
        rules = rules.filter(organisation=organisation, repository=repository)
    # Two with one key could not be imported, and a file's rule is in its repository anyway.
    owned = Rule.objects.filter(repository=OuterRef("repository"), key=OuterRef("key"))
    rules = rules.filter(Q(source_path="") | ~Exists(owned.filter(source_path="")))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for rule in rules:
            text = rule_file(rule.key, rule.content, _home_of(rule))
            (folder / f"{rule.id}.md").write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise BadInput(f"Cannot write {error.filename}: {error.strerror}.") from error
    return len(rules)


def _import(owner: Owner, entries: list[Entry], outcome: Imported, author: str) -> None:
    organisation, repository = owner
    rules = Rule.objects.filter(organisation=organisation)
    # Of two with one key, the curators' comes last, and is the one to update.
    stored = {
        rule.key: rule for rule in rules.filter(repository=repository).order_by("-source_path")
    }
    named, clashes = settle_ids(entries)
    outcome.problems += clashes
    new = []
    for key, entry in named.items():
        try:
            if key not in stored:
                check_pattern(entry.content)
                rule = Rule(key=key, organisation=organisation, repository=repository)
                rule.overrides = _overridden(organisation, entry) if repository else None
                rule.adopt(entry.content)
                new.append(rule)
            elif stored[key].content == entry.content:
                outcome.unchanged += 1
            else:
                cause = f"Imported from {entry.path}"
                change_rule(stored[key], entry.content, author=author, cause=cause)
                outcome.changed += 1
        except BadInput as error:
            outcome.refuse(entry, error)
    insert_rules(new, author=author, cause="Imported")
    outcome.created += len(new)


def _overridden(organisation: Organisation, entry: Entry) -> Rule | None:
    if not (key := entry.home.overrides):
        return None
    if rule := Rule.objects.filter(organisation=organisation, repository=None, key=key).first():
        return rule
    raise BadInput(f"overrides: {organisation} has no rule {key}.")


def _owner(home: Home) -> Owner:
    if home.repository:
        repository = Repository.named(home.repository)
        return repository.organisation, repository
    return organisation_named(home.organisation), None


def _home_of(rule: Rule) -> Home:
    if not rule.repository:
        return Home(organisation=rule.organisation.name)
    overrides = rule.overrides.key if rule.overrides else ""
    return Home(repository=rule.repository.name, overrides=overrides)
