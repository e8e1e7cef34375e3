"""Languages that are kept in `.py` files, but that Python 3 cannot parse."""

import re
from collections.abc import Sequence

from reviews.analysers import templates
from reviews.analysers.violations import Module, Violation

_MAGIC = re.compile(r"\s*([\w, ]+= *)?(%{1,2}[a-z]\w*(\s|$)|![\w./$])|\s*[\w.]+\?{1,2}$")
_STRING = re.compile(r""""[^"]*"?|'[^']*'?""")
_PYTHON_2_SHEBANG = re.compile(r"#!.*\bpython2")
_PYTHON_2 = re.compile(
    r"""(^|[:;]) *(print|exec) +[\w"'>\[]|^raise [\w.]+ *,|^except [\w.]+ *, *\w+ *:|<>"""
    r"""|\b(0\d+|(\d+|0x[\da-fA-F]+)L)\b|\bur["']|`[\w.]+`|\b(def \w+\(|lambda )(\w+, *)*\("""
)
_PYTHON_3 = re.compile(r"""[ (]f["']\S|^ *async def |\) *-> *\w.*:$""", re.MULTILINE)


def excuses(
    module: Module, errors: Sequence[Violation], *, parsed_before: bool
) -> list[str | None]:
    """For each syntax error, the language in which it would be none."""
    first = errors[0]
    if templates.explains(module, first.line):
        return [templates.TEMPLATE] * len(errors)
    could_be_old = not parsed_before and not _PYTHON_3.search(module.text)
    code = _STRING.sub('""', first.text).partition("#")[0]
    if (could_be_old or _PYTHON_2_SHEBANG.match(module.text)) and _PYTHON_2.search(code):
        return ["it is written in Python 2"] * len(errors)
    # The parser finds its way again after a magic, so a fault further on still shows.
    magics = {each.line for each in errors if _MAGIC.match(each.text)}
    return [
        "it uses IPython's magics" if magics & {each.line, each.line - 1} else None
        for each in errors
    ]
