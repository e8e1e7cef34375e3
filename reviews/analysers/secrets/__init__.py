"""Secrets: a generous masker for wherever text goes, and a precise reporter for a change."""

from reviews.analysers.secrets.files import is_credential_file, is_fixture
from reviews.analysers.secrets.masking import MASK, holds_mask, mask_message, mask_secrets
from reviews.analysers.secrets.patches import mask_patch
from reviews.analysers.secrets.paths import is_masked_path, mask_path, with_paths_masked
from reviews.analysers.secrets.scan import SecretScan, scan_secrets

__all__ = [
    "MASK",
    "SecretScan",
    "holds_mask",
    "is_credential_file",
    "is_fixture",
    "is_masked_path",
    "mask_message",
    "mask_patch",
    "mask_path",
    "mask_secrets",
    "scan_secrets",
    "with_paths_masked",
]
