import pytest

from agnus.config import OperatorConfig
from agnus.vocabulary import DataTag
from reviews.pipeline.classify.classifier import classify, tier_for
from tests.support.repository import change_between

LOGIC = "def total(items):\n    return sum(item.price for item in items)\n"


def classified(files, tags=(), blast_radius=0, **config):
    changed = change_between({}, files).diff.files
    return classify(
        changed, tags=set(tags), blast_radius=blast_radius, config=OperatorConfig(**config)
    )


@pytest.mark.parametrize(
    ("score", "complexity", "tier"),
    [
        (1, 0.4, "fast"),
        (0.6, 0.41, "standard"),
        (1, 0.75, "standard"),
        (1, 0.76, "frontier"),
        (0.59, 0, "frontier"),
    ],
)
def test_score_and_complexity_give_the_tier(score, complexity, tier):
    assert tier_for(score, complexity) == tier


@pytest.mark.parametrize(
    ("files", "category", "tier"),
    [
        ({"README.md": "Set the password first.\n"}, "style", "fast"),
        ({"cart.py": "# Prices are in cents.\n"}, "style", "fast"),
        ({"cart.py": LOGIC}, "logic", "standard"),
        ({"cart.py": LOGIC, "README.md": "Prose.\n" * 200}, "logic", "standard"),
        ({"auth/views.py": LOGIC}, "security", "frontier"),
        ({"jobs.py": LOGIC + "subprocess.run(command, shell=True)\n"}, "security", "frontier"),
        ({"export.py": "row = [user.date_of_birth]\n"}, "compliance", "frontier"),
        ({"blog/author.py": "name = post.author\n"}, "logic", "standard"),
    ],
)
def test_each_category_has_its_minimum_tier(files, category, tier):
    result = classified(files)
    assert (result.category, result.tier, result.trusted) == (category, tier, True)


def test_tagged_data_is_a_matter_of_compliance():
    assert classified({"cart.py": LOGIC}, tags=[DataTag.PHI]).category == "compliance"


def test_an_even_mix_is_not_trusted_and_goes_to_the_frontier():
    result = classified({"cart.py": "x = 1\n" * 15 + "check(password)\n"})
    assert (result.trusted, result.tier) == (False, "frontier")


def test_size_concurrency_modules_and_callers_each_add_complexity():
    plain = classified({"a/x.py": LOGIC}).complexity
    assert classified({"a/x.py": LOGIC * 50}).complexity > plain
    assert classified({"a/x.py": LOGIC + "lock = threading.Lock()\n"}).complexity >= plain + 0.2
    assert "several modules" in classified({"a/x.py": LOGIC, "b/x.py": LOGIC}).touches
    assert classified({"a/x.py": LOGIC}, blast_radius=50).complexity == pytest.approx(plain + 0.25)


def test_the_operator_can_lower_a_minimum_or_fix_the_tier():
    assert classified({"a.py": LOGIC}, routing={"minimum_tier": {"logic": "fast"}}).tier == "fast"
    assert classified({"a.md": "Hi\n"}, routing={"fixed_tier": "frontier"}).tier == "frontier"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "f(a,b, 'x')\n", 'f(\n    a,\n    b,\n    "x",\n)\n'),
        ("a.py", "x = a + \\\n    b\n", "x = (\n    a + b\n)\n"),
        (
            "a.ts",
            "import {a, b} from 'm'\nlet x = [1,2]\n",
            'import { a, b } from "m";\nlet x = [\n  1,\n  2,\n];\n',
        ),
        (
            "a.go",
            'package a\nimport (\n"fmt"\n"os"\n)\n',
            'package a\n\nimport (\n\t"fmt"\n\t"os"\n)\n',
        ),
        (
            "A.java",
            "class A { int f(){return 1;} }\n",
            "class A {\n  int f() {\n    return 1;\n  }\n}\n",
        ),
    ],
)
def test_reformatting_needs_no_model(reviewer, model, path, before, after):
    reviewer.base = {path: before}
    result = reviewer.review({path: after})
    assert (model.requests, result.receipt.files_reformatted) == ([], (path,))


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "if a:\n    f()\n    g()\n", "if a:\n    f()\ng()\n"),
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
        ("a.py", "x = a - b\n", "x = a + b\n"),
        ("a.py", "x = (a,)\n", "x = (a)\n"),
        ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
        ("a.py", "f(a, b)\n", "f(b, a)\n"),
        ("a.py", "import a\nsetup()\nimport b\n", "import a\nimport b\nsetup()\n"),
        ("a.py", "from a import b\n", "from b import a\n"),
        ("a.js", "function f() { return a }\n", "function f() { return\na }\n"),
        ("a.js", "import a from 'm'\n", "import {a} from 'm'\n"),
        ("a.js", "if (a) f()\n", "if (a); f()\n"),
        ("a.py", "f'{day:%Y-%m-%d}'\n", "f'{day:%Y-%d-%m}'\n"),
        ("a.py", "f'{n: >5}'\n", "f'{n:>5}'\n"),
        ("a.py", "f()  # nosec\neval(a)\n", "f()\neval(a)  # nosec\n"),
        ("a.py", "(a,) = f()\n", "(a) = f()\n"),
        ("a.py", "import a\nimport b\n", "import b\nimport a\n"),
        ("a.js", "import 'env'\nimport d from 'db'\n", "import d from 'db'\nimport 'env'\n"),
        ("a.js", "f((a?.b).c)\n", "f(a?.b.c)\n"),
        ("a.js", "f(`a ${b}`)\n", "f(`a${b}`)\n"),
        ("a.js", "f([a,,])\n", "f([a,])\n"),
        ("a.jsx", "f(<b>{a} {b}</b>)\n", "f(<b>{a}{b}</b>)\n"),
        ("a.go", "//go:build a\n\npackage a\n", "//go:build a\npackage a\n"),
        ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"),
    ],
)
def test_a_change_of_meaning_in_the_same_words_is_reviewed(reviewer, model, path, before, after):
    reviewer.base = {path: before}
    reviewer.review({path: after})
    assert len(model.requests) == 1
