"""Telling words, however code spells them: `patient_id`, `patientId`, `PATIENT-ID`."""

import re
import string
from collections.abc import Iterator

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Labelled:
    def __init__(self, text: str) -> None:
        self.text = text
        # Searching lower-case text is several times faster than IGNORECASE. Offsets are kept.
        self._lowered = text.lower() if text.isascii() else text.translate(_LOWER)

    def ends_of(self, *labels: str) -> Iterator[int]:
        """Where each label ends. One is a lower-case pattern that starts with plain letters."""
        for label in labels:
            for found in re.finditer(label, self._lowered):
                if self._is_edge(found.start()) and self._is_edge(found.end()):
                    yield found.end()

    def _is_edge(self, at: int) -> bool:
        pair = self.text[at - 1 : at + 1] if at else ""
        if len(pair) < 2 or not (pair.isascii() and pair.isalpha()):
            return True
        return pair[1].isupper() and (pair[0].islower() or self.text[at + 1 : at + 2].islower())
