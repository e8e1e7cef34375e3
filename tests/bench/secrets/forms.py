"""Random values in forms. A form is a line of JSON: `path`, `kind`, and `text` with `@@V@@`."""

import base64
import json
import random
import string
from dataclasses import dataclass
from pathlib import Path

from agnus.diffs import Change, Diff, FileDiff, Hunk, Line, LineKind, TextTree
from reviews.analysers.secrets.scan import scan_secrets

FOLDER = Path(__file__).parent
ALPHANUMERIC = string.ascii_letters + string.digits
SYMBOLS = "".join(each for each in string.punctuation if each not in "\"'`\\")
LEAK = 6  # characters of a value in a row


def value_of(kind, chance):
    def drawn(alphabet, *lengths):
        return "".join(chance.choices(alphabet, k=chance.choice(lengths)))

    if kind == "hex":
        return drawn("0123456789abcdef", 32, 40, 64)
    if kind == "password":
        symbols = chance.choice([SYMBOLS, "!@#$%^&*", "!#$%&()*+-<=>?"])
        value = drawn(ALPHANUMERIC + symbols, 12, 16, 20, 24, 32)
        return value_of(kind, chance) if value.isalnum() else value
    return chance.choice(
        [
            drawn(ALPHANUMERIC, 20, 24, 32, 40),
            drawn(ALPHANUMERIC + "_-", 32, 43),
            drawn(string.ascii_lowercase + string.digits, 25, 32),
            base64.b64encode(chance.randbytes(chance.choice([24, 32]))).decode(),
        ]
    )


def scan_file(path, text):
    """As if a change added it."""
    rows = enumerate(text.removesuffix("\n").split("\n"), start=1)
    lines = tuple(Line(kind=LineKind.ADDED, text=row, old=None, new=n) for n, row in rows)
    file = FileDiff(path=path, old_path=None, hunks=(Hunk(old_start=0, new_start=1, lines=lines),))
    change = Change(diff=Diff(files=(file,)), before=TextTree({}), after=TextTree({path: text}))
    scan = scan_secrets(change)
    return scan.findings, [line.text for line in scan.change.diff.files[0].lines()]


@dataclass
class Shares:
    forms: int = 0
    cases: int = 0
    masked: int = 0
    reported: int = 0
    blocked: int = 0

    def __str__(self):
        names = ("masked", "reported", "blocked")
        shares = ", ".join(f"{getattr(self, name) / self.cases:.1%} {name}" for name in names)
        return f"{self.forms} forms, {self.cases} cases: {shares}"


def measure_forms(file, values, seed=0, verbose=False):
    shares = Shares()
    for row in filter(str.strip, file.read_text().splitlines()):
        form, chance = json.loads(row), random.Random(f"{seed} {row}")
        shares.forms += 1
        for _ in range(values):
            value = value_of(form["kind"], chance)
            text = form["text"].replace("@@V@@", value)
            findings, lines = scan_file(form["path"], text)
            shown = "\n".join(lines)
            scraps = (value[at : at + LEAK] for at in range(len(value) - LEAK + 1))
            is_masked = not any(scrap in shown and scrap not in form["text"] for scrap in scraps)
            shares.cases += 1
            shares.masked += is_masked
            shares.reported += bool(findings)
            shares.blocked += any(finding.blocks for finding in findings)
            if verbose and not (is_masked and findings):
                print("  unreported" if is_masked else "  LEAKED", form["path"], repr(text))
    return shares
