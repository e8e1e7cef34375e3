"""A stretch of text that may be a secret. All are masked, and the reporter weighs each."""

from dataclasses import dataclass
from enum import Enum, auto


class Clue(Enum):
    LOOKS = auto()  # nothing but how it looks, or a name that merely mentions a secret
    HINT = auto()  # a name that is often a secret's, or a secret's name nearby
    KEY = auto()  # given to the name of a key or a token
    PASSWORD = auto()  # given to the name of a password, which a person may have chosen
    URL = auto()  # the password in a URL
    FORMAT = auto()  # a provider's format
    PRIVATE_KEY = auto()


@dataclass(frozen=True, kw_only=True, slots=True)
class Suspect:
    start: int
    end: int  # on the same line
    clue: Clue = Clue.LOOKS
    kind: str = ""  # of a format, such as "GitHub token"
    block_start: int | None = None  # for a line of a private key, where the key's header is
