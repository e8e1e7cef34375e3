"""Labels as JSON Lines: what an installation exports, and `agnus evaluate` reads."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from agnus.diffs.text import storable
from agnus.errors import BadInput, TooLarge
from agnus.vocabulary import Category, Severity
from feedback.scoring.values import Label, Outcome

MAX_ROWS = 200_000
MAX_LINE = 1_000_000  # characters

_CLOCK = re.compile(r"(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]m)?(.*?)([+-]\d\d:?\d{0,2})?$")
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|at|t|z|utc|gmt")
# The year comes first, or the month is a word: 03/04/2025 is March to some, and April to others.
_DAYS = ("%Y %m %d", "%Y %b %d", "%d %b %Y", "%b %d %Y")


def _as_iso(text: str) -> str:
    """Such as `2025/3/4 9:00`, `March 4th, 2025 9:00 am`, or a date of git's or of an e-mail."""
    text, time = text.lower(), "00:00"
    if clock := _CLOCK.search(text):
        hour, rest, half, after, offset = clock.groups("")
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        text, time = f"{text[: clock.start()]} {after}", f"{hours:02}{rest}{offset}"
    words = (each for each in re.findall(r"[^\W\d]+|\d+", text) if not _FILLER.fullmatch(each))
    day = " ".join(each if each.isdigit() else each[:3] for each in words)
    for spelling in _DAYS:
        with suppress(ValueError):
            return f"{datetime.strptime(day, spelling).date()}T{time}"  # noqa: DTZ007
    raise ValueError(day)


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    id: str = ""
    repository: str = Field(min_length=1)
    pr_number: int = Field(ge=0, lt=2**63)
    description: str
    signal: Outcome
    created_at: datetime | None = None
    file: str = ""
    diff_hunk: str = ""
    source: str = ""
    confidence: float | None = Field(default=None, ge=0, le=1)
    suggestion: str | None = None
    has_fix: bool | None = None
    category: Category | None = None
    severity: Severity | None = None
    rule_id: str | None = None
    signature: str = ""
    siblings: int | None = Field(default=None, ge=0, le=MAX_ROWS)
    weight: float = Field(default=1, ge=1, le=1e6)
    vector: list[Annotated[float, Field(ge=-1.001, le=1.001)]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_people_write_it(cls, written: dict[str, Any]) -> dict[str, Any]:
        """Null means absent, and so does an empty text where one is not required."""
        named = {name.strip().lower(): value for name, value in written.items()}
        return {
            name: storable(value) if isinstance(value, str) else value
            for name, value in named.items()
            if value is not None and (value != "" or name == "description")
        }

    @field_validator("signal", "category", "severity", "repository", mode="before")
    @classmethod
    def _in_any_case(cls, written: object) -> object:
        return written.strip().lower() if isinstance(written, str) else written

    @field_validator("created_at", mode="before")
    @classmethod
    def _in_any_spelling(cls, written: object) -> object:
        if not isinstance(written, str):
            return written
        text = written.strip()
        if text.isdigit() and len(text) > len("20250331"):
            return text  # a Unix time
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if len(text) < 100:
            with suppress(ValueError):
                return datetime.fromisoformat(_as_iso(text))
        raise ValueError(
            "write the whole date, year first, and any zone as an offset, as in "
            "2025-03-31T09:00:00+01:00. 03/04/2025 and zones such as CST are ambiguous"
        )

    @field_validator("created_at")
    @classmethod
    def _in_utc_unless_said(cls, time: datetime) -> datetime:
        return time.replace(tzinfo=UTC) if time.utcoffset() is None else time

    def label(self, *, line: int, siblings: int) -> Label:
        plain = self.model_dump(exclude={"id", "signal", "diff_hunk", "has_fix", "siblings"})
        return Label(
            **plain,
            id=self.id or f"line {line}",
            outcome=self.signal,
            code=self.diff_hunk,
            has_fix="```" in self.description if self.has_fix is None else self.has_fix,
            siblings=siblings if self.siblings is None else self.siblings,
        )


def to_row(label: Label) -> dict[str, Any]:
    """Ready for `json.dumps`."""
    renamed = {
        "id": str(label.id),
        "created_at": label.created_at and label.created_at.isoformat(),
        "signal": label.outcome,
        "diff_hunk": label.code,
    }
    return {
        name: renamed[name] if name in renamed else getattr(label, name)
        for name in _Row.model_fields
    }


def read_labels(path: Path) -> list[Label]:
    """In the file's order."""
    rows: dict[int, _Row] = {}
    first_lines: dict[tuple[str, int, str], int] = {}
    for line, text in _lines(path):
        row = rows[line] = _parsed(text, f"{path}, line {line}")
        first = first_lines.setdefault((row.repository, row.pr_number, row.id), line)
        if row.id and first != line:
            raise BadInput(f"{path}, line {line}: it repeats the id on line {first}.")
        if len(rows) > MAX_ROWS:
            raise TooLarge(f"{path} has more than {MAX_ROWS:,} rows.")
    if not rows:
        raise BadInput(f"{path} has no rows.")
    sizes = Counter((row.repository, row.pr_number) for row in rows.values())
    return [
        row.label(line=line, siblings=sizes[row.repository, row.pr_number] - 1)
        for line, row in rows.items()
    ]


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line, text in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), start=1):
                if len(text) > MAX_LINE:
                    raise TooLarge(f"{path}, line {line}: it is over {MAX_LINE:,} characters.")
                if text.strip():
                    yield line, text
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not in UTF-8. Save it in that encoding.") from error


def _parsed(text: str, place: str) -> _Row:
    try:
        written = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or too long"
        raise BadInput(f"{place}: it is not JSON ({cause}). Write one object a line.") from error
    if not isinstance(written, dict):
        raise BadInput(f"{place}: it is not a JSON object. Write one object a line.")
    try:
        return _Row.model_validate(written)
    except ValidationError as error:
        problems = (
            f"{each['loc'][0]}: {each['msg'].removeprefix('Value error, ')}"
            for each in error.errors()[:5]
        )
        raise BadInput(f"{place}: {'; '.join(problems)}.") from error
