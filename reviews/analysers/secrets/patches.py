"""Masking text that may be a diff, or only part of one, as corrections are."""

import re
from collections.abc import Sequence

from reviews.analysers.secrets.files import is_credential_file
from reviews.analysers.secrets.masking import mask_secrets
from reviews.analysers.secrets.paths import mask_path

_HEADERS = re.compile(
    r"^((?:diff --git .*\n(?:(?:index|new|old|deleted|similarity|rename|copy) .*\n)*)?"
    r"--- .*\n\+\+\+ .*\n)",
    re.MULTILINE,
)


def mask_patch(text: str, paths: Sequence[str] = ()) -> str:
    """Each file is masked as its own kind. `paths` are those that text with no header is from."""
    path = next(filter(is_credential_file, paths), paths[0] if len(paths) == 1 else "")
    first, *rest = _HEADERS.split(text)
    pieces = [_masked_rows(first, path)]
    for header, rows in zip(rest[::2], rest[1::2], strict=True):
        old, new = (row[4:].partition("\t")[0].strip('"') for row in header.split("\n")[-3:-1])
        pieces += mask_path(header), _masked_rows(rows, old if new == "/dev/null" else new)
    return "".join(pieces)


def _masked_rows(text: str, path: str) -> str:
    rows = text.split("\n")
    if not all(row[:1] in "+- @\\" for row in rows):
        return mask_secrets(text, path)
    markers = [re.match(r"@@[^@]*@@|\\ No newline.*|.?", row) for row in rows]
    parts = [(each[0], each.string[each.end() :]) for each in markers if each]
    masked = mask_secrets("\n".join(code for _, code in parts), path).split("\n")
    return "\n".join(marker + code for (marker, _), code in zip(parts, masked, strict=True))
