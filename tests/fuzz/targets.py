"""Each parser, with sound texts to start from and the pieces that its syntax is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from agnus.config import ReviewSettings, read_yaml
from agnus.diffs import parse_diff
from agnus.gateway.json_replies import object_with
from reviews.jobs.commands import parse_commands
from reviews.pipeline.ground.reply import parse_reply
from reviews.publish.markdown import prose
from tests.fuzz import properties
from tests.reviews.publish.test_markdown import PIECES, UNTRUSTED
from tests.rules.test_vault import PAGE, RULE

TESTS = Path(__file__).parent.parent


@dataclass(frozen=True, kw_only=True)
class Target:
    parse: Callable
    check: Callable
    samples: list[str]
    pieces: list[str]


def _files(pattern):
    return [path.read_bytes().decode(errors="replace") for path in sorted(TESTS.glob(pattern))]


_AWKWARD = [*"\0\ud800\ufeff\xa0\u2028\x85\x0c\u0130\u017f\u0663\r\n\t a0", "\r\n", "9" * 30]
_JSON = [*'{}[]",:\\-.', '{"', '{"a":', '"findings":', '"description":', r"\u0000", r"\ud800"]
_JSON += ["NaN", "1e999", "null", "<think>", "</think>", "```", "json", "[Confidence: ", "{}"]
_YAML = [*"[]{},'\"\\!|>#%~*", ": ", "- ", "<<: ", "&a ", "*a", "? ", "---\n", "  ", "a: b\n"]
_YAML += [r'"\0"', r'"\ud800"', r"\0", r"\ud800", "nan", "inf", "1e999", "!!null ", "9" * 30]
_BLOCKS = [*"`*_[]()<>|#:!", "- ", "\n- ", "\n  - ", "1. ", "> ", "# ", "```\n", "<!--", "-->"]
_BLOCKS += ["    ", "\n\n", "[a]: ", "|-", "===\n", "<div>"]
_RULES = ["Bad:", "Good: ", "Why", "Never:\n", "<!-- id: a -->", "// bad\n", "[ ] ", "http://"]
_RULES += ["id: ", "pattern: ", "scope: ", "tags: ", "lang: ", "$$$"]
_DIFFS = [*'+-\\"/', "diff --git ", "--- ", "+++ ", "@@ -1 +1 @@\n", "a/", "b/", "/dev/null"]
_DIFFS += ["rename from ", "rename to ", "new file mode 100644\n", "Binary files ", " and "]
_DIFFS += [" differ", r"\000", "Only in ", ": ", "\x1b[0m", "./", "."]

_REPLIES = _files("reviews/pipeline/replies/*.txt")
_SETTINGS = [
    "ignore: [\"docs/\", '*.md']\nmax_comments: 5\nprecision_threshold: 0.7\n",
    'ruff:\n  ignore: &a\n    - "E501"\n  extend_select: *a\nrules: {disable: ["a"]}\n',
    'agent_accounts: ["a"]\nloop:\n  max_rounds: 3\ncontext: {max_tokens: 100}\n',
    'endpoints:\n  - name: "a"\n    model: "m"\n    base_url: "http://model.invalid"\n',
]
_COMMENTS = [
    "/agnus dismiss 3f9a2c1 Not here.",
    "Done.\n\n/agnus review",
    "```\n/agnus review\n```",
]

TARGETS = {
    "review_reply": Target(
        parse=parse_reply, check=properties.review_reply, samples=_REPLIES, pieces=_JSON + _AWKWARD
    ),
    "json_reply": Target(
        parse=lambda text: object_with(text, "findings", "refuted"),
        check=properties.json_reply,
        samples=['{"refuted": true, "reason": "No.", "confidence": 1}', *_REPLIES[:8]],
        pieces=_JSON + _AWKWARD,
    ),
    "vault_file": Target(
        parse=properties.vault_of,
        check=properties.vault_file,
        samples=[RULE, PAGE, f'---\ntitle: "Ours"\nscope: "src/"\n---\n{PAGE}'],
        pieces=_BLOCKS + _RULES + _YAML + _AWKWARD,
    ),
    "comment": Target(
        parse=parse_commands,
        check=properties.comment,
        samples=_COMMENTS,
        pieces=["/agnus ", "review", "\n/agnus accept\n", *_BLOCKS, *_AWKWARD],
    ),
    "diff": Target(
        parse=parse_diff,
        check=properties.diff,
        samples=_files("agnus/diffs/examples/*.diff"),
        pieces=_DIFFS + _AWKWARD,
    ),
    "settings_file": Target(
        parse=partial(read_yaml, model=ReviewSettings, name="a.yml"),
        check=properties.settings_file,
        samples=_SETTINGS,
        pieces=_YAML + _AWKWARD,
    ),
    "markdown": Target(
        parse=prose, check=properties.markdown, samples=UNTRUSTED, pieces=PIECES + _AWKWARD
    ),
}
