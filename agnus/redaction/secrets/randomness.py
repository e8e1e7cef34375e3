"""Whether a string was generated. Entropy cannot tell: long identifiers score as high.

Each pair of neighbouring characters adds evidence, roughly in bits, for chance or for words.
"""

import re
import string
from functools import lru_cache
from itertools import pairwise

SAMPLE = 200  # characters; enough to judge by, and it keeps the work per value constant
ENOUGH = 4.0

# The letters that follow each letter in 96% of the pairs in identifiers and English.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aeilorsuy c:acehiklorstuy d:adeilorstu e:abcdefgilmnopqrstvwxy "
    "f:aefilortu g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeos k:aeis l:adeilostuvy "
    "m:abeilmopsu n:acdefgiklnostuv o:abcdfgiklmnoprstuvwx p:aehiloprstuy q:lu "
    "r:acdefgiklmnoprstuvy s:acefhiklopqstuy t:acehilmoprstuwy u:abcdegilmnprst v:aeio "
    "w:aehinors x:ceipt y:ipst z:e"
)
_USUAL = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[2:])
_JOINERS = "_-./"
_HEX = re.compile(r"(?:0x)?(?:[\da-f]{12,}|[\dA-F]{12,})")
_PREFIXED_HEX = re.compile(r"[A-Za-z]{1,8}[\da-f]{24,}")
_NUMBER = re.compile(r"\d+(?:[eE][+-]?\d{0,3})?|0x[\da-fA-F]{1,16}[ULul]*")
_ONE_CASE = re.compile(r"[a-z\d]{20,}|[A-Z\d]{20,}", re.ASCII)
UUID = re.compile(r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}")
ID = re.compile(rf"[\da-f]{{40}}|[\da-f]{{64}}|{UUID.pattern}")  # of a commit, or a row
_CLASSES = [re.compile(pattern) for pattern in ("[a-z]", "[A-Z]", r"\d", r"[^\w\s./:-]")]


def _weight(first: str, second: str) -> float:
    if first.isalpha() and second.isalpha() and ord(second) - ord(first) == 1:
        return -2.0  # as in an alphabet
    if first in _JOINERS or second in _JOINERS:
        return -0.5
    if not (first.isalnum() and second.isalnum()):
        return 0.7 if first.isalnum() or second.isalnum() else 0.2
    if first.isdigit():
        return -0.7 if second.isdigit() else 1.6
    if second.isdigit():
        return 2.2
    if first.islower() and second.isupper():
        return 2.0
    if (first + second).lower() in _USUAL:
        return -2.0 if first.islower() else -1.5 if second.islower() else -1.0
    return 2.0 if first.islower() else 2.6


_PRINTABLE = string.ascii_letters + string.digits + string.punctuation
_WEIGHTS = {(a, b): _weight(a, b) for a in _PRINTABLE for b in _PRINTABLE}


@lru_cache(maxsize=8192)
def _chance(sample: str) -> float:
    pairs = list(pairwise(sample))
    if _NUMBER.fullmatch(sample) or "0123456789" in sample:
        return 0
    # With few characters to choose from, usual pairs are less of a sign of words.
    if _HEX.fullmatch(sample) or _PREFIXED_HEX.fullmatch(sample) or UUID.fullmatch(sample):
        is_mixed = len(set(sample)) >= 6 and not sample.replace("-", "").isdigit()
        return len(sample) * 0.8 if is_mixed else 0
    if _ONE_CASE.fullmatch(sample):
        return sum(min(max(_WEIGHTS[pair], -1.2), 2) for pair in set(pairs))
    return sum(_WEIGHTS.get(pair, -2) for pair in set(pairs))


def chance(value: str) -> float:
    """Above 0 it is more like chance than like words. A pair that repeats counts once."""
    return _chance(value[:SAMPLE])


def is_random(value: str, *, length: int = 16) -> bool:
    is_word = len(value) >= length and value.isascii() and " " not in value
    return is_word and chance(value) >= ENOUGH


def variety(value: str) -> int:
    """How many it has of: lower case, upper case, digits, symbols."""
    return sum(bool(kind.search(value, 0, SAMPLE)) for kind in _CLASSES)
