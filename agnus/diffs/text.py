"""Text and lines as git sees them."""

import codecs
import re

BOM = "\ufeff"
_WIDE_RUN = re.compile("(?:\0[ -~]){8}")
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1a\ufffd]")
_STRAY_NULS = 2
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def decode_file(data: bytes) -> str:
    """A whole file, which PowerShell and Notepad may have saved as UTF-16."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    # PowerShell's `>>` appends UTF-16 to any file, with no mark. Less its NULs, it can be read.
    return text.replace("\0", "") if "\0" in text and _WIDE_RUN.search(text) else text


def is_text(decoded: str) -> bool:
    odd = len(_NOT_TEXT.findall(decoded)) - min(decoded.count("\0"), _STRAY_NULS)
    return odd <= len(decoded) // 100


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which PostgreSQL and UTF-8 refuse."""
    return text.replace("\0", "\ufffd") if text.isascii() else _UNSTORABLE.sub("\ufffd", text)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, a form feed or a lone carriage return ends no line."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return [line.rstrip("\r") for line in lines] if "\r" in text else lines
