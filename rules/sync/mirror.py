"""Keeping the stored rules of a repository in step with its files."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from django.db import transaction

from agnus.diffs.text import storable
from agnus.git.mirror import Mirror
from agnus.git.objects import ObjectReader
from agnus.git.process import Git
from agnus.models import Repository
from agnus.redaction import hide_cards
from rules.editing import add_version, insert_rules, lock_corpus
from rules.models import Rule, VaultFile
from rules.values import RuleContent, RuleStatus
from rules.vault import Vault

AUTHOR = "vault"


def is_mirrored(rules: Iterable[Rule], vault: Vault) -> bool:
    return next(_differences(rules, vault), None) is None


@transaction.atomic
def mirror(repository: Repository, vault: Vault) -> None:
    # Reviews that start together all see a difference. The first one in leaves none for the rest.
    lock_corpus()
    own = Rule.objects.filter(repository=repository).exclude(source_path="")
    stored = {rule.key: rule for rule in own}
    new = []
    for key, path, content, cause in list(_differences(stored.values(), vault)):
        rule = stored.get(key) or Rule(
            key=key, organisation_id=repository.organisation_id, repository=repository
        )
        rule.source_path = path
        if key not in stored:
            rule.adopt(content)
            new.append(rule)
        elif rule.content == content:
            rule.save(update_fields=["source_path"])
        else:
            add_version(rule, content, author=AUTHOR, cause=cause)
    insert_rules(new, author=AUTHOR, cause="Added to the repository's files")


def _differences(
    rules: Iterable[Rule], vault: Vault
) -> Iterator[tuple[str, str, RuleContent, str]]:
    """The key, path and content that each rule should have and does not, and the cause."""
    unseen = {rule.key: rule for rule in rules if rule.source_path}
    for standard in vault.standards:
        rule, path = unseen.pop(standard.id, None), storable(standard.path)
        if not rule or (rule.source_path, rule.content) != (path, standard.content):
            yield standard.id, path, standard.content, f"Changed in {path}"
    broken = vault.broken_paths
    for rule in unseen.values():
        path = rule.source_path
        if path not in broken and rule.status != RuleStatus.RETIRED:
            retired = rule.content.model_copy(update={"status": RuleStatus.RETIRED})
            yield rule.key, path, retired, f"Removed from {path}"


def keep_files(repository: Repository, vault: Vault, mirror: Mirror, sha: str) -> None:
    """A copy of each file that holds rules, so that any machine can write a patch for it."""
    # Git cannot be asked for a name that holds a line break, or that was not UTF-8.
    paths = {each.path for each in vault.standards if not {*each.path} & {*"\r\n\ufffd"}}
    if not paths:
        return
    stored = dict(VaultFile.objects.filter(repository=repository).values_list("path", "text"))
    git = Git(folder=mirror.path).with_environment(GIT_DIR=str(mirror.path))
    with closing(ObjectReader(git)) as objects:
        saved = {path: objects.read(f"{sha}:{path}") or b"" for path in sorted(paths)}
    # A tree would drop the BOM, and a patch made without it does not apply.
    texts = {
        path: hide_cards(storable(data.decode(errors="replace"))) for path, data in saved.items()
    }
    VaultFile.objects.bulk_create(
        [
            VaultFile(repository=repository, path=path, text=text)
            for path, text in texts.items()
            if stored.get(path) != text
        ],
        update_conflicts=True,
        unique_fields=["repository", "path"],
        update_fields=["text"],
    )
