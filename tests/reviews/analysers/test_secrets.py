import ast
import base64
import json
import random
import socket
import string
import textwrap
from dataclasses import replace

import pytest

from agnus.diffs import TextTree, change_from_diff, format_diff, parse_diff
from reviews.analysers.secrets import mask_secrets, scan_secrets
from tests.support.repository import change_between


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKEN = "ghp_" + noise(36)
TOKENS = [
    TOKEN,
    f"github_pat_{noise(22)}_{noise(59)}",
    "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "glpat-" + noise(20),
    "sk-proj-" + noise(120),
    f"sk-{noise(20)}T3Blbk" + f"FJ{noise(20)}",
    "sk-ant-api03-" + noise(95),
    "AIza" + noise(35),
    "xoxb-" + f"2468013579-1357924680-{noise(24)}",
    "sk_live_" + noise(99),
    f"SG.{noise(22)}.{noise(43)}",
    "npm_" + noise(36),
]
BODY = textwrap.wrap(base64.b64encode(random.Random(0).randbytes(48 * 12 + 5)).decode(), 64)
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
KEY = "\n".join([BEGIN, *BODY, END, ""])


def scan_new(text, path="app.py"):
    return scan_secrets(change_between({}, {path: text}))


def shown(scan):
    return [line.text for file in scan.change.diff.files for line in file.lines()]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:7])
def test_a_token_is_critical_masked_whole_and_never_verified(monkeypatch, token):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("It reached for a host."))
    scan = scan_new(f'connect("{token}")  # pragma: allowlist secret\n', "tests/swagger.lock")
    (finding,) = scan.findings
    assert (finding.severity, finding.category, finding.source) == (
        "critical",
        "security",
        "scanner",
    )
    assert token[-8:] not in repr(finding)
    assert shown(scan) == ['connect("[secret]")  # pragma: allowlist secret']


@pytest.mark.parametrize(
    ("path", "line", "severity"),
    [
        ("app.py", 'API_KEY: str = "{}"', "error"),
        ("app.py", 'open(keystore_password="{}")', "error"),
        ("app.json", '"clientSecret": "{}",', "error"),
        (".env", "DB_PASS={}", "error"),
        ("app.yml", "  aws_secret_access_key: {}", "error"),
        ("pom.xml", "<password>{}</password>", "error"),
        ("app.py", 'url = "postgres://app:{}@db.corp.net/app"', "critical"),
        ("app.sh", 'curl -H "Authorization: Bearer {}"', "warning"),
        ("app.py", 'os.getenv("DB_PASSWORD", "{}")', None),
        ("tests/test_app.py", 'password = "{}"', None),
    ],
)
def test_a_credential_is_known_by_its_surroundings(path, line, severity):
    scan = scan_new(line.format(noise(28)) + "\n", path)
    assert [finding.severity for finding in scan.findings] == ([severity] if severity else [])
    assert shown(scan) == [line.format("[secret]")]


@pytest.mark.parametrize(
    "line",
    [
        'password = os.environ["DB_PASSWORD"]',
        "token = self.oauth2_token",
        'answer = input("Password: ").strip()',
        "def sign(private_key: Ed25519PrivateKey):",
        "SECRET_KEY=get_secret()",
        "def log_in(password: str, token=None):",
        'password = "${DB_PASSWORD}"',
        'url = f"postgres://app:{password}@db.corp.net"',
        'token_url = "https://forge.example/oauth2/token"',
        f'sha256 = "{noise(64, "0123456789abcdef")}"',
        '<label for="password1">{% translate "Password" %}</label>',
        f'if line == "{BEGIN}":\n    read_until(lines, "{END}")',
    ],
)
def test_ordinary_code_is_neither_reported_nor_masked(line):
    scan = scan_new(line + "\n")
    assert (scan.findings, shown(scan)) == ((), line.split("\n"))


@pytest.mark.parametrize(
    "value",
    [
        "changeme",
        "your-api-key-here",
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "$2b$12$" + noise(53),
    ],
    ids=lambda value: value[:7],
)
def test_a_placeholder_or_a_hash_is_not_reported(value):
    assert scan_new(f'password = "{value}"\n').findings == ()


def test_a_secret_that_moves_is_masked_but_not_reported():
    scan = scan_secrets(change_between({"a.py": f"a = '{TOKEN}'\n"}, {"b.py": f"b = '{TOKEN}'\n"}))
    assert (scan.findings, shown(scan)) == ((), ["a = '[secret]'", "b = '[secret]'"])


def test_context_headings_prose_and_trees_are_masked():
    diff = parse_diff(
        f"--- a/a\n+++ b/a\n@@ -5 +5,2 @@ t = '{TOKENS[1][:70]}\n u = '{TOKEN}'\n+x\n"
    )
    change = change_from_diff(diff, TextTree({"other.py": f"\n'{TOKENS[2]}'\n"}))
    masked = scan_secrets(replace(change, title=TOKEN, description=f"Use {TOKEN}.")).change
    assert format_diff(masked.diff).endswith("@@ t = '[secret]\n u = '[secret]'\n+x\n")
    assert (masked.title, masked.description) == ("[secret]", "Use [secret].")
    assert masked.after.read("other.py") == "\n'[secret]'\n"


def test_a_found_value_is_masked_wherever_it_turns_up():
    scan = scan_new(f'password = "{noise(12)}"\nlog_in("{noise(12)}")\n')
    assert shown(scan)[1] == 'log_in("[secret]")'
    assert scan.mask(f"Remove `{noise(12)}`") == "Remove `[secret]`"


@pytest.mark.parametrize(
    "literal",
    [
        f'"""{KEY}"""',
        json.dumps(KEY),
        "(" + "\n".join(f'b"{line}\\n"' for line in KEY.splitlines()) + ")",
    ],
    ids=["block", "one line", "line by line"],
)
def test_a_private_key_is_one_finding_and_its_masked_code_parses(literal):
    scan = scan_new(f"pem = {literal}\n")
    masked = "\n".join(shown(scan))
    assert [(finding.line, finding.severity) for finding in scan.findings] == [(1, "critical")]
    assert [line for line in BODY if line[:6] in masked] == []
    assert len(ast.parse(masked).body) == 1
    assert masked.count("\n") == literal.count("\n")


@pytest.mark.parametrize(
    "after", [KEY.replace(BODY[6], BODY[6][::-1]), KEY + "a.\n", KEY.replace(END, f"{END}.")]
)
def test_part_of_a_key_is_masked_without_its_header(after):
    scan = scan_secrets(change_from_diff(change_between({"k": KEY}, {"k": after}).diff))
    assert "[secret]" in shown(scan)
    assert set(shown(scan)) <= {"[secret]", END, f"{END}.", "a."}


def test_the_whole_file_gives_away_the_middle_of_a_narrow_key():
    lines = textwrap.wrap("".join(BODY), 32)
    before = "\n".join([BEGIN, *lines, END])
    scan = scan_secrets(change_between({"k": before}, {"k": before.replace(f"{lines[9]}\n", "")}))
    assert set(shown(scan)) == {"[secret]"}


def test_any_text_can_be_masked_and_masking_twice_changes_nothing():
    masked = mask_secrets(f"GET https://bot:{noise(9)}@forge.example/?token={TOKEN} failed")
    assert (
        masked
        == mask_secrets(masked)
        == "GET https://bot:[secret]@forge.example/?token=[secret] failed"
    )
