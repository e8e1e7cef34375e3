import pytest

from reviews.analysers.python.ruff import check_python
from reviews.analysers.python.settings import settings_paths
from tests.support.repository import change_between

BUILTIN = "builtins = ['spark']\n"


def found(base, text="spark.stop()\n", edits=()):
    change = change_between(base, base | dict(edits) | {"jobs/daily/a.py": text})
    return [(each.rule_id, each.severity) for each in check_python(change).findings]


@pytest.mark.parametrize(
    "base",
    [
        {"pyproject.toml": f"[tool.ruff]\n{BUILTIN}"},
        {"jobs/.ruff.toml": BUILTIN, "ruff.toml": "line-length = 9\n"},
        {"ruff.toml": BUILTIN, "jobs/pyproject.toml": "[project]\nname = 'jobs'\n"},
        {"ruff.toml": BUILTIN, "jobs/ruff.toml": "extend = '../ruff.toml'\n"},
        {"ruff.toml": BUILTIN, "jobs/ruff.toml": "broken = [\n"},
        {"ruff.toml": "[lint]\nselect = ['F']\nignore = ['F82']\n"},
        {"pyproject.toml": "[tool.ruff.lint.per-file-ignores]\n'jobs/*' = ['F821']\n"},
        {"jobs/ruff.toml": "[lint.extend-per-file-ignores]\n'**/{daily,b}/**/*.py' = ['ALL']\n"},
        {"ruff.toml": "[per-file-ignores]\n'!src/**' = ['F']\n"},
        {"setup.cfg": "[flake8]\nbuiltins = _,\n  spark\n"},
        {"tox.ini": "[flake8]\nextend_ignore = E501, F821  # why\n"},
        {".flake8": "[flake8]\nper-file-ignores =\n  c.py:E1\n  a.py, b.py: E501,F821\n"},
    ],
)
def test_what_the_base_declares_is_not_reported(base):
    assert found(base) == []


@pytest.mark.parametrize(
    "base",
    [
        {"other/ruff.toml": BUILTIN},
        {"ruff.toml": BUILTIN, "jobs/ruff.toml": "line-length = 9\n"},
        {"ruff.toml": "[lint]\nselect = ['F821']\nignore = ['F', 'FURB']\n"},
        {".flake8": "[flake8]\nper-file-ignores = a.py:E501 b.py:F821\n"},
        {"ruff.toml": "builtins = 3\nlint = []\nextend = 'ruff.toml'\nper-file-ignores = {a = 1}"},
        {"pyproject.toml": "tool = 1\nproject = 2\n", "setup.cfg": "no section\n"},
    ],
)
def test_other_or_broken_settings_excuse_nothing(base):
    assert found(base) == [("F821", "error")]


def test_a_change_cannot_excuse_itself():
    assert found({"ruff.toml": "builtins = []\n"}, edits={"ruff.toml": BUILTIN}) != []


def test_no_setting_excuses_a_syntax_error():
    assert found({"ruff.toml": "lint.ignore = ['ALL']\n"}, "def (:\n") == [
        ("invalid-syntax", "error")
    ]


@pytest.mark.parametrize(
    "base",
    [
        {"pyproject.toml": "[project]\nrequires-python = '>=3.9,<4'\n"},
        {"ruff.toml": "target-version = 'py39'\n"},
    ],
)
def test_the_target_version_decides_what_is_too_new_or_too_early(base):
    text = "match 1:\n    case 1: anext\nclass A:\n    def f(self) -> A: ...\n"
    assert found({}, text) == []
    assert found(base, text) == [
        ("unsupported-syntax", "warning"),
        ("F821", "warning"),
        ("F821", "error"),
    ]


def test_the_settings_of_python_files_are_named_up_to_the_root():
    paths = settings_paths(["jobs/a.py", "web/a.js"])
    assert {"jobs/.flake8", "pyproject.toml"} < set(paths)
    assert len(paths) == 12
