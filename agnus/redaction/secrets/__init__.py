"""A generous masker of secrets, for wherever text goes."""

from agnus.redaction.secrets.files import is_credential_file, is_fixture
from agnus.redaction.secrets.mask import MASK, holds_mask, mask_message, mask_patch, mask_secrets
from agnus.redaction.secrets.paths import is_masked_path, mask_path, with_paths_masked

__all__ = [
    "MASK",
    "holds_mask",
    "is_credential_file",
    "is_fixture",
    "is_masked_path",
    "mask_message",
    "mask_patch",
    "mask_path",
    "mask_secrets",
    "with_paths_masked",
]
