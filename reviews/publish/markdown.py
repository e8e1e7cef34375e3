"""Untrusted text as Markdown that only ever reads as text, on GitHub and on Gitea.

Lists, bold phrases, inline code and fenced code survive; all else is escaped. Forges look for
mentions, references and commands before or after Markdown's escapes apply, so those are broken
with a zero-width space instead.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from textwrap import dedent

_GAP = "\u200b"

# Other names after a fence make a suggestion, a diagram, a map or a formula.
_LANGUAGES = re.compile(
    r"bash|c|cpp|csharp|css|diff|go|html|java|javascript|js|json|jsx|kotlin|php|py|python|ruby"
    r"|rust|sh|shell|sql|swift|toml|ts|tsx|typescript|xml|yaml|yml"
)
# Control codes, lone surrogates, and the marks that reverse the direction of text.
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_FENCE = re.compile(r"(`{3,}+(?!.*`)|~{3,}+)(.*)")
_LIST_MARKER = re.compile(r"(?:[-*+]|[0-9]{1,9}[.)]) +(?=\S)")
_BACKTICKS = re.compile(r"`+")
# An address becomes code: as a link it would swallow the escape or the backtick after it.
_ADDRESS = re.compile(r"((?:[a-z+]{0,20}://|www\.)(?:[^\s`<>]*[^\s`<>.,;:!?)'\"])?)", re.IGNORECASE)
_BOLD = re.compile(r"(?<!\S)(\*\*[^\W_](?:[^\W_]|[ :-]){0,80}(?<! )\*\*)(?![^\s.,:])")
_SPECIAL = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_NOTICED = re.compile(r"@(?!\s)|[#!](?=[0-9])|\[(?=\[)")


def prose(text: str) -> str:
    """Paragraphs. A code block at either end keeps a line break, so that it stands on its own."""
    blocks = "\n".join(_blocks(iter(_lines(text.strip()))))
    return blocks if blocks.strip() else ""


def one_line(text: str) -> str:
    return _line(" ".join(" ".join(_lines(text)).split()))


def code_span(text: str) -> str:
    code = _without_markers(" ".join(_lines(text))) or " "
    ticks = "`" * (_longest_run(code) + 1)
    padded = code.strip(" ") and (code[0] in "` " or code[-1] in "` ")
    return f"{ticks} {code} {ticks}" if padded else f"{ticks}{code}{ticks}"


def fenced(code: str, info: str = "") -> str:
    """The code exactly as given, so it may hold what looks like a hidden marker."""
    fence = "`" * max(3, _longest_run(code) + 1)
    label = re.sub(r"[^\w+#.-]", "", info)
    ending = "\n" if code and not code.endswith("\n") else ""
    return f"{fence}{label}\n{code}{ending}{fence}"


def shown_code(text: str, info: str = "") -> str:
    """To read, not to apply. Bots take commands from the raw comment, code blocks included."""
    code, language = _without_markers("\n".join(_lines(text))), info.strip().lower()
    code = re.sub(r"(?m)^[^\S\n]*(?=/\w)|(?<!\w)@(?=[\w-]+ \w)", rf"\g<0>{_GAP}", code)
    return fenced(code, language if _LANGUAGES.fullmatch(language) else "")


def _lines(text: str) -> list[str]:
    return [_INVISIBLE.sub("", line) for line in text.splitlines()]


def _blocks(lines: Iterator[str]) -> Iterator[str]:
    for line in map(str.strip, lines):
        if opening := _FENCE.fullmatch(line):
            yield f"\n{_code_block(opening[1], opening[2], lines)}\n"
        elif marker := _LIST_MARKER.match(line):
            yield f"{marker[0].strip()} {_line(line[marker.end() :])}"
        else:
            yield _line(line)


def _code_block(fence: str, info: str, lines: Iterator[str]) -> str:
    def is_inside(line: str) -> bool:
        return not line.strip().startswith(fence) or bool(line.strip().strip(fence[0]))

    return shown_code(dedent("\n".join(takewhile(is_inside, lines))), info)


def _line(line: str) -> str:
    written: list[str] = []
    after_code = False
    for text, is_code in _pieces(line):
        if text:
            # Two spans that touch would run their backticks together.
            written.append(" " if is_code and after_code else "")
            written.append(code_span(text) if is_code else _escaped(text))
            after_code = is_code
    safe = "".join(written)
    safe = re.sub(r"^([0-9]*(?<=[0-9])(?=[.)](?:\s|$))|(?=[-#>+=:]))", r"\1\\", safe)
    return _GAP + safe if safe.startswith("/") else safe


def _pieces(line: str) -> Iterator[tuple[str, bool]]:
    """A line's text in order, each piece with whether it is code."""
    position = 0
    for opening, closing in _spans(line):
        yield from _around_addresses(line[position : opening.start()])
        code = line[opening.end() : closing.start()]
        is_padded = code.strip(" ") and code[0] == code[-1] == " "
        yield code[1:-1] if is_padded else code, True
        position = closing.end()
    yield from _around_addresses(line[position:])


def _spans(line: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """Each run of backticks that opens a span, with the next run of the same length."""
    runs = list(_BACKTICKS.finditer(line))
    last_of_length = {len(run[0]): run for run in runs}
    remaining = iter(runs)
    for opening in remaining:
        if last_of_length[len(opening[0])] is not opening:
            yield opening, next(run for run in remaining if run[0] == opening[0])


def _around_addresses(text: str) -> Iterator[tuple[str, bool]]:
    for index, piece in enumerate(_ADDRESS.split(text)):
        yield piece, index % 2 == 1


def _escaped(text: str) -> str:
    text = _NOTICED.sub(rf"\g<0>{_GAP}", text)
    text = re.sub(r"&(?=#|\w+;)", "&amp;", text).replace("<", "&lt;")
    return "".join(
        piece if index % 2 else _SPECIAL.sub(_escape, piece)
        for index, piece in enumerate(_BOLD.split(text))
    )


def _escape(special: re.Match[str]) -> str:
    # A backtick with a backslash before it can still close a span.
    return "&#96;" if special[0] == "`" else "\\" + special[0]


def _without_markers(code: str) -> str:
    return code.replace("<!--", f"<{_GAP}!--")


def _longest_run(code: str) -> int:
    return max(map(len, _BACKTICKS.findall(code)), default=0)
