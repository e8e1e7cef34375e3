"""Rules kept as markdown files."""

from rules.vault.loader import FOLDER, load_folder, load_vault
from rules.vault.values import Problem, Vault
from rules.vault.writer import patch_for, rule_file

__all__ = ["FOLDER", "Problem", "Vault", "load_folder", "load_vault", "patch_for", "rule_file"]
