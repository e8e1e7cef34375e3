"""How large a file may be, to be read whole and to be parsed."""

from agnus.diffs.change import Change
from agnus.diffs.values import FileDiff

MAX_FILE_BYTES = 2 * 2**20
# Parsers count columns from the start of the line, so a minified file takes them minutes.
MAX_LINE_CHARACTERS = 10_000


def too_large_to_parse(text: str) -> str | None:
    """The reason, if it is."""
    if len(text) > MAX_FILE_BYTES:
        return f"it is over {MAX_FILE_BYTES // 2**20} MB"
    if max(map(len, text.split("\n"))) > MAX_LINE_CHARACTERS:
        return f"it has a line of over {MAX_LINE_CHARACTERS:,} characters"
    return None


def too_large_after(file: FileDiff, change: Change) -> str | None:
    """The same for a changed file: by its new text, or else by what the diff shows of that."""
    text = change.after.read(file.path)
    return too_large_to_parse(text or "\n".join(line.text for line in file.lines() if line.new))
