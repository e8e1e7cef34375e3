"""A model's reply as findings. One that cannot be read whole is unusable, never "no findings"."""

import re
from typing import Any

from agnus.gateway import UnusableReply
from agnus.gateway.json_replies import MALFORMED, Fields, scan_reply, strict_object
from agnus.vocabulary import Category, Severity
from reviews.core.batches import Reply
from reviews.core.finding import Finding, Source
from reviews.core.walkthrough import Area, Spot, Walkthrough
from reviews.pipeline.ground import reply_fields as read

# Tells a review's answer from the drafts before it. It repairs nothing.
_FINDING_KEY = re.compile(r"""["']description["']\s*:""", re.IGNORECASE)
_REPLY_KEY = re.compile(r"""["'](?:summary|findings|description)["']\s*:""", re.IGNORECASE)
_NO_WORDS = re.compile(r"(?>(?:\W|json)*)")


def find_answer(text: str) -> Fields:
    """The last JSON object with a list of `findings`, its keys in lower case."""
    scan = scan_reply(text, _in_lower_case)
    answers = [each for each in scan.objects if isinstance(each.fields.get("findings"), list)]
    if not answers:
        missing = 'it has no JSON object with a "findings" list'
        raise UnusableReply(missing if scan.last_false_start is None else MALFORMED)
    *drafts, answer = answers
    before, after = text[scan.start : answer.start], text[answer.end :]
    if _REPLY_KEY.search(after) or after.count("{") > after.count("}"):
        raise UnusableReply(MALFORMED)
    if drafts and all(draft.fields == answer.fields for draft in drafts):
        return answer.fields
    # What came before is only a draft if words set it apart, and it holds no more findings.
    adjoins = any(
        draft.fields["findings"] and _NO_WORDS.fullmatch(text, draft.end, answer.start)
        for draft in drafts[-1:]
    )
    if adjoins or len(_FINDING_KEY.findall(before)) > len(answer.fields["findings"]):
        raise UnusableReply("it has findings outside its last complete JSON object")
    return answer.fields


def _in_lower_case(pairs: list[tuple[str, Any]]) -> Fields:
    fields: Fields = {}
    for written, value in pairs:
        # Two findings run together, or two lists of them: keeping either would lose the other.
        if (key := written.strip().lower()) in fields and fields[key] != value:
            raise ValueError("A key has two values.")
        fields[key] = value
    return fields


MAX_FINDINGS = 200
MAX_PATH = 1000
MAX_PROSE = 2000  # longer text is clipped
MAX_CODE = 8000  # longer code is left out: half of it would be wrong
MAX_LABEL = 100
MAX_NOTE = 400  # of the walkthrough

_MARKER = re.compile(r" ?\[ ?confidence ?[:=] ?([^\[\]]{0,20})\]", re.IGNORECASE)

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
REPLY_SCHEMA = strict_object(
    summary={"type": "string"},
    areas={"type": "array", "items": strict_object(title=_TEXT, files=_TEXTS, change=_TEXT)},
    look_at={
        "type": "array",
        "items": strict_object(file=_TEXT, line={"type": "integer"}, why=_TEXT),
    },
    unmet=_TEXTS,
    findings={
        "type": "array",
        "items": strict_object(
            file={"type": "string"},
            line={"type": "integer"},
            end_line={"type": ["integer", "null"]},
            evidence={"type": ["string", "null"]},
            related_file={"type": ["string", "null"]},
            related_line={"type": ["integer", "null"]},
            description={"type": "string"},
            severity={"type": "string", "enum": [kind.value for kind in Severity]},
            category={"type": "string", "enum": [kind.value for kind in Category]},
            suggestion={"type": ["string", "null"]},
            replacement={"type": ["string", "null"]},
            confidence={"type": ["number", "null"]},
            rule_id={"type": ["string", "null"]},
        ),
    },
    fixed=_TEXTS,
)


def parse_reply(text: str) -> Reply:
    answer = find_answer(text)
    findings = answer["findings"]
    if len(findings) > MAX_FINDINGS:
        raise UnusableReply(f"it has more than {MAX_FINDINGS} findings")
    return Reply(
        summary=_prose(answer.get("summary")),
        findings=tuple(_finding(fields, number) for number, fields in enumerate(findings, 1)),
        fixed=_labels(answer.get("fixed")),
        walkthrough=_walkthrough(answer),
    )


def _walkthrough(answer: Fields) -> Walkthrough:
    """No verdict rests on it, so what cannot be read is left out."""
    areas = (
        Area(title=_note(each.get("title"), MAX_LABEL), files=_paths(each), text=text)
        for each in _listed(answer.get("areas"), dict)
        if (text := _note(each.get("change")))
    )
    spots = (
        Spot(file=_note(each.get("file"), MAX_PATH), line=read.lines(each.get("line"))[0], text=why)
        for each in _listed(answer.get("look_at"), dict)
        if (why := _note(each.get("why")))
    )
    unmet = filter(None, map(_note, _listed(answer.get("unmet"), str)))
    return Walkthrough(areas=tuple(areas), spots=tuple(spots), unmet=tuple(unmet))


def _listed(value: object, kind: type) -> list[Any]:
    items = value[:MAX_FINDINGS] if isinstance(value, list) else []
    return [each for each in items if isinstance(each, kind)]


def _note(value: object, limit: int = MAX_NOTE) -> str:
    return read.clipped(read.verbatim(value), limit)


def _paths(area: Fields) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str.strip, _listed(area.get("files"), str))))


def _finding(fields: object, number: int) -> Finding:
    if not isinstance(fields, dict):
        raise UnusableReply(f"finding {number} is not a JSON object")
    file = read.verbatim(fields.get("file")).strip()
    if not 0 < len(file) <= MAX_PATH:
        raise UnusableReply(f'finding {number} has no path in "file"')
    if not (description := _prose(fields.get("description"))):
        raise UnusableReply(f'finding {number} has no "description"')
    # Severity decides whether a pull request is blocked, so it is never guessed.
    if not (severity := read.severity(fields.get("severity"))):
        raise UnusableReply(f'the "severity" of finding {number} is none of {", ".join(Severity)}')
    line, last = read.lines(fields.get("line"))
    last = read.lines(fields.get("end_line"))[0] or last or line
    return Finding(
        file=file,
        line=line,
        end_line=last if 0 < line < last else None,
        severity=severity,
        category=read.category(fields.get("category")),
        description=description,
        suggestion=_prose(fields.get("suggestion")) or None,
        replacement=_code(fields.get("replacement")) if 0 < line <= last else None,
        evidence=_code(fields.get("evidence")),
        related_file=read.verbatim(fields.get("related_file")).strip()[:MAX_PATH],
        related_line=read.lines(fields.get("related_line"))[0],
        confidence=_confidence(fields),
        source=Source.MODEL,
        rule_id=read.clipped(read.verbatim(fields.get("rule_id")), MAX_LABEL) or None,
    )


def _prose(value: object) -> str:
    return read.clipped(_MARKER.sub("", read.verbatim(value)), MAX_PROSE)


def _code(value: object) -> str | None:
    # Models write "" for "none" far more often than for "delete these lines".
    code = read.verbatim(value)
    return code if code.strip() and len(code) <= MAX_CODE else None


def _confidence(fields: dict[str, object]) -> float | None:
    markers = _MARKER.findall(read.verbatim(fields.get("description")))
    scores = (read.confidence(written) for written in (fields.get("confidence"), *markers))
    return next((score for score in scores if score is not None), None)


def _labels(value: object) -> tuple[str, ...]:
    """Whole labels only: "B1 is not fixed" must not lift a block."""
    items = value if isinstance(value, list) else read.verbatim(value).split(",")
    labels = (read.verbatim(item).strip(" []").upper() for item in items)
    return tuple(dict.fromkeys(label for label in labels if re.fullmatch(r"[A-Z]\d{1,6}", label)))
