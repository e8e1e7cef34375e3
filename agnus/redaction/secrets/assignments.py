"""The value that is given to a secret's name, in any syntax.

No language is parsed. A value is tied to a name if only glue stands between the two: closing
quotes, a type, an operator, a wrapping call. Any other literal in the statement is a hint.
"""

import re
from collections.abc import Iterator

from agnus.redaction.secrets.files import Syntax
from agnus.redaction.secrets.lookalikes import is_ordinary, is_pattern, is_reference
from agnus.redaction.secrets.names import Name, find_names
from agnus.redaction.secrets.randomness import ID, SAMPLE, chance, is_random, variety
from agnus.redaction.secrets.suspect import Clue, Suspect

Span = tuple[int, int]

_REACH = 200  # characters on either side of a name, which keeps a long line linear
_CLOSING = r"""(?:\\*["'`])?(?:[\])]{1,2}(?! ?=>))?"""
_TYPE = r"(?:\??[ \t]*:[ ]?[\w\[\]<>|&'.?! ]{1,40}?|[ ]+(?i:as )?[\w\[\]().]{1,20}?|\[\d*\])"
_OPERATOR = r"=>|:=|<-|->|:-(?=\S)|[?|+]{1,2}=|[=!]==?|[=:]"
_ASSIGNS = re.compile(
    rf"{_CLOSING}(?:{_TYPE}(?= :?=|=[ \"']))?[ \t]{{0,40}}({_OPERATOR})[ \t]{{0,40}}"
)
_ELEMENT = re.compile(r"""(?:["']|\s[^<>\n]{0,80})?>(?:<!\[CDATA\[)?([^\s]{1,2000}?)(?:\]\]>)?</""")
_GAP = re.compile(r"[ \t]{1,40}(?:\\\r?\n[ \t]*)?")
_NEXT_ITEM = re.compile(r"""["']?\r?\n[ \t]*- """)
# A literal is often wrapped, or starts on the next line.
_WRAPPER = re.compile(
    r"(?:(?:[(\[]|\\(?=\s))?\s{0,80}(?:new )?(?:(?:\[\]byte|(?![\w.]{0,30}(?i:get|read|load|fetch))"
    r"[\w.:]{0,30}"
    r"(?i:str|string|secret|from|valueof|bytes|sensitive))\()?)"
)
_QUOTED = re.compile(
    r"""(?:[bruLN@]|u8|r\#)?(?:(\\*"{3}|'{3})|(\\*)(["'`]))"""
    r"""((?>(?:(?!(?(1)\1|\2\3))(?:[^\\\n]|\\.))*))"""
)
_BARE = re.compile(r"""(?>(?:[^\s"'`\\]|\\(?![nrt"'\s]))+)""")
_NEXT_FIELD = re.compile(r"[;&,](?:amp;)?[A-Za-z][A-Za-z_]{2,30}=")
_BLOCK = re.compile(r"(?:[|>][+-]?)?[ \t\r]*\n[ \t]+(?:- )?(\S+)(?<![:,])[ \t\r]*$", re.MULTILINE)
# `name: X` and `value: Y`, with only the entry's other fields between them.
_APART = re.compile(
    r"""(?:(?!(?<!/)\bname\b\\?["']?\s*[:>]|\n\s*-\s|\n\s*\}|/>)[\s\S]){0,400}?"""
    r"""(?:\b(?:[a-z]*_?value|default)(?:\\?["'])?\s?\s*[=:]\s?[ \t]*|<(value|string)(?=>))""",
    re.IGNORECASE,
)
_VALUE_FIRST = re.compile(
    r"""[-{]\s{1,20}"?value"?: (["']?)(\S{4,150}?)\1,?\s{1,40}"?(?:name|key)"?: ["']?\Z"""
)
_IS_A_LABEL = re.compile(r"""\\*["']|</|,|[ \t\r]*:?[ \t\r]*(?:\n|\{)""")
_LEADS_TO_DEFAULT = re.compile(
    r"""(?:\\*["']\)?\s*,\s*(?:default\w*\s*[=:]\s*)?|\(\s*(?:@|\w+\()?"""
    r"""|[^\n;]{0,100}?(?:\|\||\?\?|\?:|\bor\b|(?i:or_?else|unwrap_or)\()\s*)(?=[bru]?\\*["'`])"""
)
_FLAG = re.compile(r"--?[a-z][a-z-]*(?:=.*)?")
_LITERAL = re.compile(r"""(?=(["'`])([^\s"'`\\]{6,512})\\*\1)""")
_WORD = re.compile(r"""(?<![^\s])[^\s"'`\\]{8,512}(?![^\s])""")
_BETWEEN_STRINGS = re.compile(r"[,;:)\]}].*[,:=(\[{+]|\+[\w.()\[\]]*\+")
_OTHER_FIELD = re.compile(r"""[,;{]\s*\\?["']?\w+\\?["']?\s*[=:]\s*\\?$""")
_EXPRESSION = re.compile(r"[(\[{!*&$@:-]*([A-Za-z_][\w.]*)(?:$|[(\[<,;)\]}?!:|]|->)")
_QUOTES = re.compile(r"""\\*(?:["`]|(?<![A-Za-z]{2})'|'(?![A-Za-z]))""")


def find_assigned(text: str, syntax: Syntax) -> Iterator[Suspect]:
    taken = searched = 0
    for name in find_names(text):
        if name.start < taken:
            continue
        line = _Line(text, name, syntax)
        if suspect := line.tied():
            if suspect.end - suspect.start > SAMPLE:
                taken = suspect.end
            yield suspect
        # In `user, password = "admin", "…"`, the nearest value is not the one.
        is_settled = suspect and not is_ordinary(text[suspect.start : suspect.end])
        if not is_settled and name.clue is not Clue.LOOKS and name.end >= searched:
            yield from line.nearby()
            searched = min(line.end, name.end + _REACH // 2)
        taken = max(taken, line.skip_to)


class _Line:
    """The text around one name."""

    def __init__(self, text: str, name: Name, syntax: Syntax) -> None:
        self._text, self._name, self._syntax = text, name, syntax
        earliest = max(name.start - _REACH, 0)
        self._start = text.rfind("\n", earliest, name.start) + 1 or earliest
        end = text.find("\n", name.end, name.end + _REACH)
        self.end = end if end >= 0 else min(name.end + _REACH, len(text))
        self._is_sure = name.clue in (Clue.PASSWORD, Clue.KEY)
        self._is_flag = text.startswith("-", name.start)
        self._is_a_verb = text[name.start : name.end].rpartition(".")[2] in ("pass", "Pass")
        self.skip_to = 0  # the end of a long value, which is not to be read again

    def tied(self) -> Suspect | None:
        text, at = self._text, self._name.end
        if assigns := _ASSIGNS.match(text, at):
            found = self._value(assigns.end(), assigns[1])
        elif element := _ELEMENT.match(text, at):
            found = self._suspect(element.span(1), is_firm=True)
        elif gap := _GAP.match(text, at) or (self._is_flag and _NEXT_ITEM.match(text, at)):
            if self._is_a_verb:
                return None
            found = self._value(gap.end(), " ")
        else:
            found = None
        if not found and self._is_sure and not (self._is_a_verb and text.startswith("(", at)):
            found = self._default() or self._apart()
        return found

    def nearby(self) -> Iterator[Suspect]:
        text, name = self._text, self._name
        if self._is_a_verb:
            return
        start = self._start if self._is_sure else name.end
        spans = [each.span(2) for each in _LITERAL.finditer(text, start, self.end)]
        if self._syntax is not Syntax.CODE and self._is_sure:
            words = _WORD.finditer(text, start, self.end)
            spans += [each.span() for each in words if not _is_expression(each[0])]
        for first, last in spans:
            value = text[first:last]
            if first <= name.start < last or not _stands_out(value):
                continue
            if self._syntax is Syntax.UNKNOWN and ID.fullmatch(value):
                continue  # a message about a token may well name a commit
            is_anothers = _OTHER_FIELD.search(text, max(first - 50, name.end), first - 1)
            if not (is_anothers or is_reference(value) or is_pattern(value)):
                yield Suspect(start=first, end=last, clue=Clue.HINT)

    def _value(self, at: int, operator: str) -> Suspect | None:
        text = self._text
        wrapper = _WRAPPER.match(text, at) if operator != " " else None
        is_wrapped = wrapper and _QUOTED.match(text, wrapper.end())
        if wrapper and is_wrapped and "\n" in wrapper[0] and self._syntax is not Syntax.CODE:
            is_wrapped = None
        if quoted := is_wrapped or _QUOTED.match(text, at):
            self._skip(quoted.span(4))
            if self._closes_a_string(quoted):
                return None
            # `if token:` may be followed by any string, and a word in prose by any quotation.
            is_firm = (operator != " " or self._is_flag) and not (
                operator == ":" and "\n" in text[at : quoted.end()]
            )
            return self._suspect(quoted.span(4), is_firm=is_firm)
        if operator == ":" and self._syntax is not Syntax.CODE and (b := _BLOCK.match(text, at)):
            return self._suspect(b.span(1), is_firm=False)
        if bare := _BARE.match(text, at):
            self._skip(bare.span())
            return self._bare(bare.span(), operator)
        return None

    def _bare(self, span: Span, operator: str) -> Suspect | None:
        text, name, (start, end) = self._text, self._name, span
        value = text[start:end]
        if (field := _NEXT_FIELD.search(value)) and chance(field[0][1:-1]) < 0:
            value = value[: field.start()]
        is_quoted = bool(self._open_quotes(name.start))
        if self._syntax is not Syntax.SETTINGS or is_quoted or value.endswith(("}", ",", ";")):
            value = _without_closers(value, text[self._start : name.start])
        span = start, start + len(value)
        is_tight = start == name.end + 1
        is_variable = is_tight and operator == "=" and text[name.start : name.end].isupper()
        is_flag = self._is_flag and not _FLAG.fullmatch(value)
        if self._syntax is Syntax.SETTINGS:
            return self._suspect(span, is_firm=operator != " " or is_flag)
        if _is_expression(value) and not (is_variable and re.fullmatch(r"[\w-]+", value)):
            return None
        if is_variable and (is_quoted or self._syntax is Syntax.UNKNOWN):
            return self._suspect(span, is_firm=True)
        if self._syntax is Syntax.CODE and not is_quoted:
            # In a comment or a long string. Minified code looks random too, but it runs on.
            runs_on = not value.isalnum() and text[end : self.end].strip() not in ("", '"', '\\n",')
            if runs_on or is_pattern(value) or not is_random(value, length=10):
                return None
            if not value.isalnum() and not is_variable:
                return Suspect(start=span[0], end=span[1], clue=Clue.HINT)
        if operator == " " and not is_flag:
            suspect = self._suspect(span, is_firm=False) if is_random(value, length=10) else None
            return suspect and self._as_hint(suspect)
        return self._suspect(span, is_firm=False)

    def _default(self) -> Suspect | None:
        """As in `getenv("NAME", "…")`, `env.NAME || "…"` and `setName("…")`."""
        text = self._text
        lead = _LEADS_TO_DEFAULT.match(text, self._name.end)
        if not (lead and (quoted := _QUOTED.match(text, lead.end()))):
            return None
        self._skip(quoted.span(4))
        if self._closes_a_string(quoted) or text.startswith(":", quoted.end() + 1):
            return None
        called = text[self._name.start : self._name.end].rpartition(".")[2].lower()
        is_call = lead[0].startswith("(")
        is_setter = is_call and called.startswith(("set", "with", "pass"))
        suspect = self._suspect(quoted.span(4), is_firm=is_setter)
        # `get_secret("…")` takes an id.
        is_lookup = is_call and called.startswith(("get", "read", "load", "find", "fetch", "del"))
        return self._as_hint(suspect) if suspect and is_lookup else suspect

    def _apart(self) -> Suspect | None:
        text, at = self._text, self._name.end
        if first := _VALUE_FIRST.search(text, max(self._name.start - _REACH, 0), self._name.start):
            return self._suspect(first.span(2), is_firm=self._syntax is Syntax.SETTINGS)
        if not (_IS_A_LABEL.match(text, at) and (field := _APART.match(text, at))):
            return None
        is_next = field[0].count("\n") <= 1 and self._syntax is not Syntax.CODE
        is_firm = is_next or ("default" in field[0][-20:] and "{" in field[0][:5])
        if field[1]:
            element = _ELEMENT.match(text, field.end())
            return element and self._suspect(element.span(1), is_firm=is_firm)
        if quoted := _QUOTED.match(text, field.end()):
            return self._suspect(quoted.span(4), is_firm=is_firm)
        bare = _BARE.match(text, field.end()) if self._syntax is not Syntax.CODE else None
        is_firm = is_firm and self._syntax is Syntax.SETTINGS
        return bare and self._suspect(bare.span(), is_firm=is_firm)

    def _suspect(self, span: Span, *, is_firm: bool) -> Suspect | None:
        """A firm tie to a password's name makes even a plain word a secret."""
        value, clue = self._text[span[0] : span[1]], self._name.clue
        if len(value) < 4 or is_reference(value):
            return None
        if is_firm and clue is Clue.PASSWORD:
            is_one = True
        elif is_pattern(value) and re.search(r"\\|a-z|A-Z|0-9", value):
            is_one = False
        elif self._is_sure and is_firm:
            has_digit = any(map(str.isdigit, value[:SAMPLE]))
            is_one = len(value) >= 8 and (has_digit or not is_ordinary(value))
        elif self._is_sure:
            is_chosen = clue is Clue.PASSWORD and not is_ordinary(value)
            is_one = len(value) >= 6 and (is_chosen or _stands_out(value))
        else:
            is_one = is_random(value, length=12)
        return Suspect(start=span[0], end=span[1], clue=clue) if is_one else None

    def _as_hint(self, suspect: Suspect) -> Suspect:
        clue = Clue.HINT if self._is_sure else suspect.clue
        return Suspect(start=suspect.start, end=suspect.end, clue=clue)

    def _skip(self, span: Span) -> None:
        if span[1] - span[0] > SAMPLE:
            self.skip_to = span[1]

    def _closes_a_string(self, quoted: re.Match[str]) -> bool:
        """In `input("Password: ").strip()`, the quote after the name opens no value."""
        opened = self._open_quotes(
            quoted.start(4) - len(quote := quoted[1] or quoted[2] + quoted[3])
        )
        return opened[-1:] == [quote] and not quoted[4][:1].isalnum()

    def _open_quotes(self, at: int) -> list[str]:
        start = max(self._start, self._text.rfind("\n", self._start, at) + 1)
        opened: list[str] = []
        for quote in _QUOTES.findall(self._text, start, at):
            if quote in opened:
                del opened[opened.index(quote) :]
            else:
                opened.append(quote)
        return opened


def _stands_out(value: str) -> bool:
    """Among ordinary strings, which have few capitals and symbols in the middle."""
    if _BETWEEN_STRINGS.fullmatch(value):
        return False
    if len(value) >= 20 and len(re.findall(r"\d+[A-Za-z]", value[:SAMPLE])) >= 2:
        return chance(value) > -0.3 * len(value)
    is_varied = len(value) >= 8 and variety(value) >= 3 and chance(value) > -0.1 * len(value)
    return is_random(value, length=10) or (is_varied and not value.isidentifier())


def _is_expression(value: str) -> bool:
    start = _EXPRESSION.match(value[:SAMPLE])
    if not start or is_random(start[1], length=6):
        return False
    # A generated password can start like a call, but does not go on like one.
    words = re.findall(r"[A-Za-z\d]+", value[:SAMPLE])
    is_code = len(value) < 10 or sum(map(chance, words)) < 3
    return is_code and (value != start[1] or "." in value or "_" in value or value.isalpha())


def _without_closers(value: str, before: str) -> str:
    """Less the punctuation that belongs to the code around it."""
    value = value.rstrip(",;")
    for opener, closer in ("{}", "()", "[]"):
        if before.count(opener) > before.count(closer) and value.endswith(closer):
            value = value[:-1]
    return value
