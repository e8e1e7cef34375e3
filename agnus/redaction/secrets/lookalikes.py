"""What else a value can be than a secret: a pointer, a label, a pattern, a placeholder."""

import re

from agnus.redaction.secrets.randomness import SAMPLE, chance, is_random

_SLOT = re.compile(
    r"\$?\{\{[^{}]*\}\}|\{%.*?%\}|<%.*?%>|[$#%]?\{[\w.:\[\]()!?' -]*\}|\$\([\w./ -]+\)"
    r"|%\(\w+\)s?|%\w+%|%[sdvr]"
    r"|(?<![A-Za-z\d])\$(?:env:)?\w+|<[\w .-]+>|@\w+@|\[secret\]|\[card:\w{8}\]"
)
_JOINER = r"""[ ./:,;@=?&_+'"()\\-]"""
_TEMPLATE_TEXT = re.compile(
    rf"(?>(?:(?:[A-Z]?[a-z]++\d*+|[A-Z]++\d*+|\d++)(?={_JOINER}|$)|{_JOINER})*)"
)
_OPEN_SLOT = re.compile(r"(?:\$?\{\{-?|\{%|<%=?|\$\{|\$\(|![A-Za-z]+$|[*&](?=[a-z_-]+$))[\w. -]*")
_PLAIN = re.compile(
    r"\W*|[.~]*/[a-z][\w./-]*"
    r"|(?i:true|false|null|none|nil|yes|no|on|off|str|string|read|write|inherit|required|optional)"
    r"|undefined|object|function|number|boolean"
    r"|(?i:[a-z_. -]*(password|secret|token|key)s?[a-z_. :-]*)"
)
_VARIABLE = re.compile(r"[A-Z]+(_[A-Z\d]+)+")
_SENTENCE = re.compile(r"[A-Z][a-z]+( [a-z\d,']+){3,}[.!?:] ?")
_ADDRESS = re.compile(r"[a-z][a-z\d+]{1,20}://")
_POINTER = re.compile(
    r"[a-z][a-z\d+]{1,20}://|(?:arn|urn|vault|env|file|ref|secrets?|ssm|projects)[:/+]"
    r"|@Microsoft\.KeyVault|[.~]*/[a-z]{3,}/|[A-Z]:\\"
    r"|[\w./-]+\.(?:pem|key|json|txt|crt|p12|jks|ya?ml|env|pub|com|net|org|io)$"
)
_SEALED = re.compile(
    r"ENC[\[(]|\{cipher\}|\$ANSIBLE_VAULT|encrypted:|AQICAH|\{(?:bcrypt|S?SHA\d*|AQAAAB)"
    r"|\$(?:2[abxy]|argon2\w*|[156y]|apr1|scrypt|pbkdf2[\w-]*)\$|SCRAM-SHA|Ag[A-D][\w+/]{190}"
    r"|(?:pbkdf2|sha\d+|md5|argon2|scrypt|bcrypt)[$:_-]"
)
_PUBLIC = re.compile(r"pk_(?:live|test)_|pk\.eyJ|phc_|sb_publishable_|pub[\da-f]{32}|age1|6L.{38}$")
_PATTERN = re.compile(
    r"\[\^?[^\]]*(?:a-z|A-Z|0-9|a-f)|\(\?[:=!<iP]\S*\)|\\[dwsS][+*{]|\]\{\d+,?\d*\}|^\^.*\.[*+].*\$$"
    r"|%[YmdH]\W?%[mdMY]"
)
_VERSION = re.compile(r"[~^<>=v]*\d+(?:\.[\dx*]+){1,3}(?:[-+.]?[a-zA-Z][\w.+-]*)?(?:,[<>=!].*)?")
_DUMMY = re.compile(
    r"example|sample|dummy|fake|test|mock|change.?(me|this|it)|placeholder|your|redacted"
    r"|replace|xxxx|\*\*\*|\.\.\.|123456|abcdef|a1b2c3|foobar|hunter2|p[a@]ssw[o0]?r?d|s[e3]cr[e3]t",
    re.IGNORECASE,
)


def is_reference(value: str) -> bool:
    """A template, a variable's name, a path or a label: nothing to hide."""
    value = value[:SAMPLE]
    # What is secret in an address is found on its own.
    if _ADDRESS.match(value) or _VARIABLE.fullmatch(value) or _SENTENCE.fullmatch(value):
        return True
    if _PLAIN.fullmatch(value) or _OPEN_SLOT.fullmatch(value):
        return not is_random(value, length=12)
    # A generated password can hold `$x` or `{y}` too, but not between plain words.
    rest = _SLOT.sub(lambda slot: " " if _is_a_slot(slot[0]) else slot[0], value)
    if rest == value or not _TEMPLATE_TEXT.fullmatch(rest):
        return False
    return chance(rest.strip()) < 2 or (
        value.startswith(("${", "{{")) and not is_random(rest.strip())
    )


def _is_a_slot(text: str) -> bool:
    return text.isupper() or not is_random(text, length=8)


def is_ordinary(value: str) -> bool:
    """Words, a number or a version, as any string may hold."""
    value = value[:SAMPLE]
    if _VERSION.fullmatch(value) or value.isdigit() or " " in value or not value.isascii():
        return True
    if is_random(value, length=8) or any(map(str.isdigit, value)):
        return False
    is_wordy = chance(value) < -0.4 * len(value) and not re.search(r"[a-z][A-Z]{4,}$", value)
    return is_wordy or value[1:].islower() or value.isupper()


def is_pattern(value: str) -> bool:
    return bool(_PATTERN.search(value[:SAMPLE]))


def is_harmless(value: str) -> bool:
    """Made to be committed: encrypted, hashed, public, a pointer, a pattern or a placeholder."""
    if "EXAMPLE" in value:
        return True
    value = value[:SAMPLE]
    if _SEALED.match(value) or _PUBLIC.match(value) or _POINTER.match(value):
        return True
    return bool(_VERSION.fullmatch(value) or _DUMMY.search(value)) or is_pattern(value)
