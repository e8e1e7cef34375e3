"""What the summary tells a human reviewer, beside the findings. The model writes it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

MAX_AREAS, MAX_SPOTS, MAX_UNMET = 10, 3, 5


@dataclass(frozen=True, kw_only=True)
class Area:
    """Files that change for one purpose."""

    title: str
    files: tuple[str, ...]
    text: str


@dataclass(frozen=True, kw_only=True)
class Spot:
    """Where a person should look hardest, although no fault was found there."""

    file: str
    line: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Walkthrough:
    areas: tuple[Area, ...] = ()
    spots: tuple[Spot, ...] = ()
    unmet: tuple[str, ...] = ()  # requirements of the description, or of a linked issue

    def checked(self, paths: Collection[str], mask: Callable[[str], str]) -> "Walkthrough":
        """Masked, within its limits, and naming only files of the change."""
        areas = (
            Area(title=mask(each.title), files=files, text=mask(each.text))
            for each in self.areas
            if (files := tuple(path for path in each.files if path in paths))
        )
        spots = (replace(each, text=mask(each.text)) for each in self.spots if each.file in paths)
        return Walkthrough(
            areas=tuple(areas)[:MAX_AREAS],
            spots=tuple(spots)[:MAX_SPOTS],
            unmet=tuple(map(mask, self.unmet))[:MAX_UNMET],
        )

    def beside(self, earlier: "Walkthrough", touched: Iterable[str]) -> "Walkthrough":
        """With what an earlier review said of the files that this one has not seen."""
        told = {path for area in self.areas for path in area.files}.union(touched)
        seen = {spot.file for spot in self.spots}.union(touched)
        return replace(
            self,
            areas=(*(each for each in earlier.areas if told.isdisjoint(each.files)), *self.areas),
            # Without the line, which a rebase may have moved.
            spots=(*self.spots, *(replace(s, line=0) for s in earlier.spots if s.file not in seen)),
        )
