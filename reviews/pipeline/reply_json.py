"""Tells a review's answer from the drafts before it. It repairs nothing."""

import re
from typing import Any

from agnus.gateway import UnusableReply
from agnus.gateway.json_replies import MALFORMED, Fields, scan_reply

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
