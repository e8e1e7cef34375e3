import ast
import base64
import json
import random
import re
import socket
import string
import textwrap
import time
from dataclasses import replace
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agnus.diffs import TextTree, change_from_diff, format_diff, parse_diff
from agnus.redaction.secrets import MASK, is_credential_file, mask_message, mask_secrets
from reviews.analysers.secrets.scan import scan_secrets
from tests.bench.secrets.forms import FOLDER, measure_forms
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
    # Known only to the catalogue.
    "dop_v1_" + noise(64, "0123456789abcdef"),
    "shpat_" + noise(32, "0123456789abcdef"),
    "dp.pt." + noise(43),
    "gsk_" + noise(52),
    "sb_secret_" + noise(31),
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
    scan = scan_new(f'connect("{token}")\n', "tests/swagger.lock")
    (finding,) = scan.findings
    assert (finding.severity, finding.category, finding.source) == (
        "critical",
        "security",
        "scanner",
    )
    assert token[-8:] not in repr(finding)
    assert re.fullmatch(r'connect\("[a-z\d_.]{0,10}\[secret]"\)', *shown(scan))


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
        ("app.py", 'os.getenv("DB_PASSWORD", "{}")', "error"),
        ("tests/test_app.py", 'password = "{}"', "warning"),
        ("example/app.py", 'password = "{}"', "warning"),
        ("src/main/java/com/example/shop/Db.java", 'String password = "{}";', "error"),
        ("deploy/ab-test.env", "PASSWORD={}", "error"),
        ("app.yml", "- name: DB_PASSWORD\n  value: {}", "error"),
        ("vars.tf", 'variable "db_password" {{ default = "{}" }}', "error"),
        (".env", "OPENAI_KEY={}", "error"),
        (".env", "DB_PW={}", "error"),
        (".env", "MAILER={}", "warning"),
        ("app.js", 'process.env.JWT_SECRET || "{}"', "error"),
        ("app.go", 'const apiKey string = "{}"', "error"),
        ("Db.java", 'ds.setPassword("{}");', "error"),
        ("ci.sh", "docker login --password {}", "error"),
        (".netrc", "password {}", "error"),
        ("a.ipynb", r'    "password = \"{}\"\n",', "error"),
        ("app.py", 'Client("{}")', None),
    ],
)
def test_a_credential_is_known_by_its_surroundings(path, line, severity):
    scan = scan_new(line.format(noise(28)) + "\n", path)
    assert [finding.severity for finding in scan.findings] == ([severity] if severity else [])
    assert shown(scan) == line.format("[secret]").split("\n")


@pytest.mark.parametrize(
    ("path", "line", "start"),
    [(".env", "DB_PASSWORD={}", "Xk9<"), ("a.py", "SECRET_KEY = '{}'", "x7$(")],
)
def test_a_value_with_symbols_is_masked_whole(path, line, start):
    scan = scan_new(line.format(start + noise(24)), path)
    assert ([f.severity for f in scan.findings], shown(scan)) == (["error"], [line.format(MASK)])


@pytest.mark.parametrize(
    ("path", "text", "severities"),
    [
        ("a.csproj", f'<A Include="B, PublicKeyToken={noise(16, "0123456789abcdef")}"/>', []),
        ("a.yml", f"db_password: ENC[AES256_GCM,data:{noise(24)},iv:{noise(43)}=,type:str]", []),
        ("a.js", f'apiKey: "AIza{noise(35)}",\nauthDomain: "shop.firebaseapp.com"', ["warning"]),
        ("a.py", 'PASSWORD = "^(?=.*[A-Z])(?=.*[0-9]).{8,}$"', []),
        ("a.py", f'STRIPE_KEY = "pk_live_{noise(24)}"', []),
        ("a.yml", f"db_secret: arn:aws:secretsmanager:eu-west-1:1:secret:db-{noise(6)}", []),
        ("package.json", '"@octokit/auth-token": "^4.0.0-beta.12",', []),
        ("tests/test_gh.py", f'a = "{TOKEN}"  # pragma: allowlist secret', ["warning"]),
        ("a.py", f'# pragma: allowlist nextline secret\npassword = "{noise(20)}"', ["warning"]),
        ("tests/server.pem", KEY, ["warning"]),
    ],
    ids=range(10),
)
def test_what_is_public_encrypted_or_declared_does_not_block(path, text, severities):
    assert [finding.severity for finding in scan_new(text, path).findings] == severities


def test_a_credential_file_keeps_only_its_names_and_switches():
    scan = scan_new("# Mail\nDEBUG=true\nexport RELAY='open sesame'\nURL=${BASE}\n", ".env")
    assert shown(scan) == ["# Mail", "DEBUG=true", "export RELAY='[secret]'", "URL=${BASE}"]
    assert [is_credential_file(name) for name in ("a/.env.prod", ".env.example")] == [True, False]


def test_a_name_above_the_hunk_counts():
    before = 'variable "db_password" {\n' + "  # note\n" * 6 + "}\n"
    after = before.replace("}", '  default = "sesame"\n}')
    assert '  default = "[secret]"' in shown(
        scan_secrets(change_between({"a.tf": before}, {"a.tf": after}))
    )


def test_a_message_keeps_the_ids_that_agnus_needs():
    commit = noise(40, "0123456789abcdef")
    message = (
        f"Review '{uuid4()}' of '{commit}' by Qwen/Qwen2.5-Coder-32B-Instruct-GPTQ-Int4 and "
        f"claude-3-5-sonnet-20241022: https://forge.example/a/b/commit/{commit} has max_tokens=4096"
    )
    assert mask_message(message) == message
    assert mask_message(f"token={commit}") == "token=[secret]"
    assert (
        mask_secrets(f'Reverts {commit}: f("{commit[::-1]}")') == f'Reverts {commit}: f("[secret]")'
    )


def test_the_forms_of_the_benchmark_meet_the_targets():
    shares = measure_forms(FOLDER / "known.jsonl", values=3)
    assert shares.masked >= 0.99 * shares.cases
    assert shares.reported >= 0.9 * shares.cases


@pytest.mark.parametrize(
    "unit",
    ["password=", 'token="', "key ", "a://b:", "aB3-", '"password",', "<token>", "\\", " -p"],
)
def test_a_long_line_takes_linear_time(unit):
    started = time.process_time()
    scan_new(unit * (30_000 // len(unit)), "a.yml")
    assert time.process_time() - started < 2


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from(["password", "value", TOKEN, noise(20), *"=:\"' \n\\(-", "://", "@a"])
    ),
    st.sampled_from(["", "a.py", "a.yml", ".env"]),
)
def test_no_line_ever_moves(pieces, path):
    text = "".join(pieces)
    masked = mask_secrets(text, path)
    assert (masked.count("\n"), TOKEN in masked) == (text.count("\n"), False)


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
