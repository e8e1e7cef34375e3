"""Text and lines as git sees them."""

import codecs
import re

BOM = "\ufeff"
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def decode_file(data: bytes) -> str:
    """A whole file, which PowerShell and Notepad may have saved as UTF-16."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which PostgreSQL and UTF-8 refuse."""
    return _UNSTORABLE.sub("\ufffd", text)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, a form feed or a lone carriage return ends no line."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return [line.rstrip("\r") for line in lines] if "\r" in text else lines
