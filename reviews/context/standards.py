"""The rules that a repository's own files bring to a review."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agnus.config import ReviewSettings
from agnus.config.review import FILE_NAMES
from agnus.diffs import Tree
from agnus.errors import BadInput
from rules.library import built_in
from rules.values import Standard
from rules.vault import Vault, load_vault


@dataclass(frozen=True, kw_only=True)
class OwnRules:
    vault: Vault
    built_in: list[Standard]
    problems: tuple[str, ...]  # a broken file is reported, and the others load
    lost: tuple[str, ...]  # the files whose problems may hide a rule


def own_rules(base: Tree, settings: ReviewSettings) -> OwnRules:
    vault = load_vault(base, settings.rules.paths)
    problems, lost = [str(problem) for problem in vault.problems], set(vault.broken_paths)

    def known(key: str, names: Sequence[str]) -> Iterator[str]:
        """One mistyped name does not undo the others."""
        for name in names:
            try:
                built_in([name])
                yield name
            except BadInput as error:
                problems.append(f"rules.{key}: {error}")
                lost.update(FILE_NAMES[:1] if key == "enable" else ())

    enable, disable = settings.rules.enable, settings.rules.disable
    patterns = built_in([*known("enable", enable)], [*known("disable", disable)])
    return OwnRules(
        vault=vault, built_in=patterns, problems=tuple(problems), lost=tuple(sorted(lost))
    )
