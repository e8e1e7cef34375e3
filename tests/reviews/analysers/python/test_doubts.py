"""Each table goes through one run of ruff."""

from reviews.analysers.python.ruff import check_python
from tests.support.repository import change_between

DOUBTFUL = {
    "quoted.py": "from orm import Mapped\nclass A:\n    orders: Mapped[list['Order']]\n",
    "deferred.py": "from __future__ import annotations\ndef f(a: Order): ...\n",
    "local.py": "def f():\n    a: Order = 1\n",
    "typing_only.py": "import typing\nif typing.TYPE_CHECKING:\n    A = Order\n",
    "probed.py": "try:\n    unicode\nexcept NameError:\n    pass\nelse:\n    text = unicode\n",
    "versions.py": "import sys\nif sys.version_info[0] > 2:\n    pass\nelse:\n    a = unicode\n",
    "choice.py": "from compat import PY2\né = 'é'; a = unicode if PY2 else str\n",
    "looked_up.py": "if 'spark' in globals():\n    spark.stop()\n",
    "both.py": "from __future__ import print_function\nxrange(3)\n",
    "injected.py": "globals().update(a=1)\nprint(a)\n",
    "translated.py": "import gettext\ngettext.install('a')\n_('a')\n",
    "notebook.py": "# Databricks notebook source\ndisplay(spark)\n",
    "deleted.py": "import os\ndef f():\n    return os.sep\nf()\ndel os\n",
    "loop.py": "def f():\n  for n in 0, 1:\n    if n:\n      print(last)\n    last = n\n",
    "raises.py": "import pytest\nwith pytest.raises(NameError):\n    missing()\n",
    "format.py": "def test(self):\n    with self.assertRaises(TypeError):\n        '%s' % ()\n",
    "init.py": "class A(dict):\n    def __init__(self):\n        return super().__init__()\n",
    "nan.py": "import numpy as np\nprint(1 is np.nan)\n",
    "arabic.py": "A = 'j F\u200f، \u0645'\n",
    "date.py": "A = 'd\u200f/m'\n",
    "provoked.py": "try:\n    print(1)\n    boom\nexcept Exception:\n    pass\n",
    "later.py": "def test(t):\n    def f(): return a\n    t.assertRaises(NameError, f)\n",
    "tests/test_odd.py": "class A:\n    def __len__(self):\n        return -1\n",
    "mapping.py": "A = 'a' % locals()\n",
    "tag.py": "DEBUG = {{ debug }}\n",
    "tests/fixtures/a.py": "def (:\n",
    "tests/bad_syntax.py": "def (:\n",
    "pkg/testdata/a.py": "missing()\n",
}
OTHER_LANGUAGES = {
    "jinja.py": "{% if cookiecutter.cli %}\nimport click\n{% endif %}\n",
    "module.py": "from {{ project }} import a\n",
    "magics.py": "%load_ext autoreload\n!pip install a\nif 1:\n    %time f()\n    a = 1\n",
    "old.py": "import os\nprint 'a'\ntry:\n    pass\nexcept OSError, e:\n    raise e, 'a'\n",
}
BROKEN = {
    "tests/test_a.py": "def test_a():\n    assert missing()\n",
    "tests/test_invalid_input.py": "def (:\n",
    "tests/fixtures/db.py": "import pytest\nmissing()\n",
    "tests/data/factories.py": "missing()\n",
    "shop/fixtures/load.py": "missing()\n",
    "templates/render.py": "A = '{{ a }}'\ndef (:\n",
    "annotated.py": "def f(a: Order): ...\n",
    "interpolated.py": "print(f'{{a}} {missing}')\n",
    "caught.py": "try:\n    print(missing)\nexcept Exception:\n    pass\n",
    "other_error.py": "import pytest\nwith pytest.raises(ValueError):\n    missing()\n",
    "other_scope.py": "def f():\n    a = 1\ndef g():\n    return a\n",
    "too_early.py": "for n in 'ab':\n    print(last)\n    last = n\n",
    "too_late.py": "a = 1\ndel a\nprint(a)\n",
    "reads_globals.py": "print(globals()['a'], missing)\n",
    "unguarded.py": "xrange(3)\n",
    "dated.py": "f('2024-01-05' 1)  # see `f`\n",
    "copied.py": "import shutil\nif shutil.copy2:\n    missing()\n",
    "mixed.py": "a = f'{1}'\nprint 'a'\n",
    "magic_and_fault.py": "%load_ext a\n\n\ndef f(:\n    pass\n",
    "conflict.py": "<<<<<<< HEAD\na = 1\n=======\n",
    "bidi.py": "A = '\u0645\u202e'\n",
    "swapped.py": "A = 'x\u200f' * 100  # '\u200fx' is assigned\n",
    "odd.py": "class A:\n    def __len__(self):\n        return -1\n",
    "too_few.py": "def f(a):\n    return '%s %s' % (a,)\n",
    "equal_nan.py": "import numpy as np\nprint(1 == np.nan)\n",
}


def severities(before, after):
    found = {}
    for finding in check_python(change_between(before, after)).findings:
        found.setdefault(finding.file, set()).add("blocks" if finding.blocks else "warns")
    return found


def test_a_doubtful_result_is_a_warning():
    files = DOUBTFUL | OTHER_LANGUAGES
    assert severities({}, files) == {path: {"warns"} for path in files}


def test_a_plain_fault_blocks():
    files = BROKEN | {"tests/data/__init__.py": "A = 1\n"}
    assert severities({}, files) == {path: {"blocks"} for path in BROKEN}


def test_a_warning_says_why_it_does_not_block():
    (finding,) = check_python(change_between({}, {"a.py": "a: 'Order'\n"})).findings
    assert finding.suggestion == "This does not block: the name is only read by a type checker."


def test_an_edited_file_in_another_language_is_foreign_and_draws_no_comment():
    before = OTHER_LANGUAGES | {"{{cookiecutter.name}}/a.py": "{{ a }} = 1\n"}
    after = {path: f"import os\n{text}" for path, text in before.items()}
    analysis = check_python(change_between(before, after))
    assert (analysis.findings, analysis.unchecked) == ((), ())
    assert dict(analysis.foreign).keys() == before.keys()


def test_the_old_side_of_a_file_says_what_is_usual_in_it():
    before = {"a.py": "spark.a()\n", "b.py": "spark.a()  # noqa: F821\n", "c.py": "a = 1\n"}
    after = {path: f"{text}spark.b()\n" for path, text in before.items()}
    before["d.py"], after["d.py"] = "a = 1\n", "a = 1\nprint 'a'\n"
    warns, blocks = {"warns"}, {"blocks"}
    assert severities(before, after) == {
        "a.py": warns,
        "b.py": warns,
        "c.py": blocks,
        "d.py": blocks,
    }
