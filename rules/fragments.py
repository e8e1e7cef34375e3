"""Code that is no whole file, set where its language expects to find it."""

_FUNCTION = "void _() {\n%s;\n}\n"
_METHOD = f"class _ {{ {_FUNCTION} }}\n"
_SETTINGS = {
    "c": _FUNCTION,
    "cpp": _FUNCTION,
    "csharp": _METHOD,
    "css": "_ {\n%s\n}\n",
    "go": "func _() {\n%s\n}\n",
    "java": _METHOD,
    "php": "<?php\n%s;\n",
    "rust": "fn f() {\n%s\n}\n",
}


def in_setting(code: str, language: str) -> str:
    """On its own, Go's `time.Sleep(d)` parses as a conversion, and C's `gets(s)` as a type."""
    return _SETTINGS.get(language, "%s") % code
