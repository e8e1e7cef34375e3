"""What GitLab finds in the text of a note: quick actions and suggestions."""

import re

from markdown_it import MarkdownIt

_ACTIONS = """add_child add_contacts add_email approve assign assign_reviewer award blocked_by
blocks board_move cc checkin_reminder child_epic clear_health_status clear_weight clone close
confidential convert_to_ticket copy_metadata create_merge_request done draft due duplicate epic
estimate estimate_time health_status internal_note iteration label labels link lock merge milestone
move page parent_epic promote promote_to publish q react ready reassign reassign_reviewer rebase
relabel relate remove_due_date remove_estimate remove_label remove_milestone remove_reviewer
remove_time_estimate remove_time_spent reopen request_review reviewer run_pipeline set_parent
severity ship shrug spend spend_time spent status submit_review subscribe tableflip tag
target_branch timeline title todo type unapprove unassign unassign_reviewer unlabel unlink unlock
unsubscribe weight wip zoom"""
_PROTECTED = r"`.+?`|^<[^>]+>\n.+?\n</[^>]+>$"
_ACTION = rf"^(?P<action>/(?:{'|'.join(_ACTIONS.split())})(?: [^\n]*)?)[^\S\n]*(?:\n|\Z)"
_EITHER = re.compile(f"{_PROTECTED}|{_ACTION}", re.IGNORECASE | re.MULTILINE | re.DOTALL)
_SUGGESTION = re.compile(r"suggestion(?::-(\d+)\+(\d+))?")
_FARTHEST = 100
_BLOCKS = MarkdownIt("commonmark").disable("inline")


def take_quick_actions(text):
    """The text that GitLab keeps, and the lines that it would run.

    It deletes carriage returns first. A line that one of them starts is reported all the same.
    """
    kept, actions = _take(text.replace("\r", ""))
    _, others = _take(re.sub(r"\r\n?", "\n", text))
    return kept.rstrip(), actions + [each for each in others if each not in actions]


def _take(text):
    """Only paragraphs at the top level count: no list, quotation, code or HTML block."""
    lines, actions = re.findall(r"[^\n]*\n|[^\n]+", text), []

    def remove(match):
        if not match["action"]:
            return match[0]
        actions.append(match["action"].rstrip())
        return ""

    for token in _BLOCKS.parse(text):
        if token.type == "paragraph_open" and token.level == 0:
            first, end = token.map
            paragraph = _EITHER.sub(remove, "".join(lines[first:end]))
            lines[first:end] = [paragraph, *[""] * (end - first - 1)]
    return "".join(lines), actions


def suggestions(text, line):
    """The first and last line that each replaces, and the new text."""
    for token in _BLOCKS.parse(text):
        if token.type == "fence" and (match := _SUGGESTION.fullmatch(token.info.strip())):
            above, below = (min(int(each or 0), _FARTHEST) for each in match.groups())
            yield max(line - above, 1), line + below, token.content
