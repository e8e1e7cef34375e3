"""The commonest providers' tokens, by their prefix.

The catalogue knows far more, but only in today's exact form, and an AWS key only beside its
secret. These also hold for a token that is cut short or newer, and need no engine to be loaded.
"""

import re
from collections.abc import Iterator

from agnus.redaction.secrets.randomness import chance, is_random
from agnus.redaction.secrets.suspect import Clue, Suspect

GOOGLE_KEY, WEB_TOKEN = "Google API key", "JSON Web Token"

# The kind; what is masked, which starts with literal text to be fast; and how a whole one starts.
_FAMILIES = [
    (kind, re.compile(masked, re.ASCII), re.compile(whole, re.ASCII))
    for kind, masked, whole in (
        ("AWS access key", r"A(?:KIA|SIA|BIA|CCA)[0-9A-Z]{8,}", r".{20}$"),
        ("GitHub token", r"gh[pousr]_\w{8,}(?:\.[\w-]{20,})*", r".{40}"),
        ("GitHub token", r"github_pat_\w{8,}", r".{74}"),
        ("GitLab token", r"gl(?:pat|dt|rt)-[\w-]{8,}(?:\.\w+)*", r"\w+-.{20}"),
        ("Anthropic API key", r"sk-ant-[\w-]{8,}", r"sk-ant-[a-z]+\d\d-.{40}"),
        (
            "OpenAI API key",
            r"sk-(?<![A-Za-z\d]sk-)(?!ant-)[\w-]{16,}",
            r"sk-(?:(?:proj|svcacct|admin)-.{40}|[A-Za-z\d]{48}$)",
        ),
        (GOOGLE_KEY, r"AIza[\w-]{8,}", r".{39}$"),
        ("Google client secret", r"GOCSPX-[\w-]{8,}", r".{35}$"),
        ("Slack token", r"xox[abposr]-[\w-]{8,}", r"xox.-(?:\d+-)+\w{8}"),
        ("Slack webhook", r"https://hooks\.slack\.com/services/[\w/]+", r".+/T\w+/B\w+/\w{8}"),
        ("Stripe key", r"k_(?<=[sr]k_)(?:live|test)_\w{8,}", r".k_live_.{24}"),
        ("SendGrid key", r"SG\.[\w-]{22}\.[\w-]*", r".{69}"),
        ("PyPI token", r"pypi-AgE[\w-]{8,}", r".{90}"),
        ("Square secret", r"sq0csp-[\w-]{8,}", r".{50}"),
        ("npm token", r"npm_[A-Za-z\d]{16,}", r".{40}$"),
        ("Hugging Face token", r"hf_[A-Za-z\d]{30,}", r".{37}$"),
        ("Telegram bot token", r":AA(?<=\d{8}:AA)[\w-]{30,}", r".{36}$"),
        (WEB_TOKEN, r"eyJ[\w-]{8,}(?:\.[\w-]+){0,4}", r"[\w-]+\.eyJ[\w-]+\.[\w-]{16}"),
    )
]
_PLACEHOLDER = re.compile(r"example|x{8}|0{12}|your[_-]|1234567890.*abcdef", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z\d+/]{4,24}\Z")


def find_tokens(text: str) -> Iterator[Suspect]:
    for kind, masked, whole in _FAMILIES:
        for match in masked.finditer(text):
            start, end = match.start() - match[0].startswith("k_"), match.end()
            token = text[start:end]
            # An image in base64 holds any short prefix, by chance.
            before = token[:8].isalnum() and _BASE64.search(text, max(start - 24, 0), start)
            by_chance = before and chance(before[0]) > 0
            if whole.match(token[:2000]) and not by_chance and not is_placeholder(token):
                yield Suspect(start=start, end=end, clue=Clue.FORMAT, kind=kind)
            elif whole.match(token[:2000]) or is_random(token[-32:], length=12):
                yield Suspect(start=start, end=end)


def is_placeholder(token: str) -> bool:
    is_words = bool(re.fullmatch(r"[a-z_-]+|[A-Z]*[_-][A-Z_-]+", token[-24:]))
    is_words |= bool(re.search(r"(?:[A-Z][a-z]{4,}){2}", token[:400])) and chance(token) < 0
    return bool(_PLACEHOLDER.search(token[:400])) or len(set(token[-16:])) <= 2 or is_words
