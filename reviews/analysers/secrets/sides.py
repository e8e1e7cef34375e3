"""One side of a hunk as running text, since a secret can span lines."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from agnus.diffs import Line
from reviews.analysers.secrets.masking import Masker, find_suspects
from reviews.analysers.secrets.suspect import Suspect


class Side:
    def __init__(self, lines: Sequence[Line], path: str, lead: str = "") -> None:
        """`lead` is whole lines from above the hunk, which may name a value in it."""
        self.path = path
        self.text = lead + "\n".join(line.text for line in lines)
        self._lines, self._lead = lines, lead
        self._starts = list(accumulate((len(line.text) + 1 for line in lines), initial=len(lead)))
        found = find_suspects(self.text, path) if lines else []
        self.suspects = [each for each in found if each.start >= len(lead)]

    def value(self, suspect: Suspect) -> str:
        return self.text[suspect.start : suspect.end]

    def line_at(self, offset: int) -> Line:
        return self._lines[max(bisect_right(self._starts, offset) - 1, 0)]

    def above(self, offset: int) -> str:
        """The text of the line before the one at this offset."""
        index = bisect_right(self._starts, offset) - 1
        return self._lines[index - 1].text if index > 0 else ""

    def masked(self, masker: Masker) -> dict[Line, str]:
        """The new text of each line that holds a secret."""
        masked = masker.cover(self.text, self.suspects)
        if masked == self.text or not self._lines:
            return {}
        pairs = zip(self._lines, masked.split("\n")[self._lead.count("\n") :], strict=True)
        return {line: text for line, text in pairs if text != line.text}
