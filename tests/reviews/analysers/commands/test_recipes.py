"""The recipes in deploy/analysers, with the real tools."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from filelock import FileLock
from platformdirs import user_cache_path

from agnus.config.analysers import CommandAnalyser
from reviews.analysers.violations import AnalyserFailed
from tests.reviews.analysers.commands.scripted import places, run

RECIPES = Path(__file__).parents[4] / "deploy" / "analysers"
INSTALLED_AT = "/opt/agnus/analysers"


@pytest.fixture(scope="session")
def tools():
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    pins = hashlib.sha256((RECIPES / "package.json").read_bytes()).hexdigest()[:12]
    folder = user_cache_path("agnus-tests", ensure_exists=True) / f"analysers-{pins}"
    with FileLock(f"{folder}.lock"):
        shutil.copytree(RECIPES, folder, dirs_exist_ok=True)
        if not (folder / "installed").exists():
            install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(install, cwd=folder, check=True, timeout=240)
            (folder / "installed").touch()
    return folder


def recipe(name, tools=INSTALLED_AT):
    text = (RECIPES / "analysers.yml").read_text().replace(INSTALLED_AT, str(tools))
    entries = {entry["name"]: entry for entry in yaml.safe_load(text)["analysers"]}
    return CommandAnalyser.model_validate(entries[name])


def test_tsc_finds_the_untouched_caller_that_a_new_null_breaks(tools):
    before = {
        "find.ts": "export const find = (): string => '';\n",
        "use.ts": "import { find } from './find';\nconst name = find();\nname.length;\n",
        "env.d.ts": '/// <reference types="absent" />\n/// <reference path="./absent.d.ts" />\n',
        "old.ts": "export const old: number = '';\n",
    }
    after = before | {
        "find.ts": "export const find = (): string | null => null;\n",
        "view.tsx": "import { Base } from 'absent';\nimport './a.css';\nprocess.exit(__dirname);\n"
        "export class View extends Base { override show() { return <b>{this.props}</b>; } }\n",
        "tsconfig.json": '{"compilerOptions": {"strictNullChecks": false}}\n',
    }
    analysis = run(recipe("typescript-compiler", tools), before, after)
    assert places(analysis) == [("use.ts:3", "TS18047")]


def test_tsc_does_not_pass_a_change_that_an_old_syntax_error_kept_it_from_checking(tools):
    before = {"broken.ts": "let a = ;\n"}
    with pytest.raises(AnalyserFailed, match=r"error at broken\.ts:1"):
        run(recipe("typescript-compiler", tools), before, before | {"a.ts": "null.a;\n"})


def test_eslint_applies_the_operators_rules_and_runs_none_of_the_pull_requests(tools, tmp_path):
    marks = f"require('fs').writeFileSync('{tmp_path}/ran', '');\nmodule.exports = [];\n"
    after = {
        "eslint.config.js": marks,
        "web/eslint.config.cjs": marks,
        "node_modules/@typescript-eslint/parser/index.js": marks,
        "web/[id].ts": "/* eslint-disable */\nconst size: number = (a?.b).size;\n",
        "web/view.js": "export const View = () => <b>{1}</b>;\n",
    }
    strict = recipe("eslint-config-strict", tools)
    # ESLint looks for a configuration in the tree only when it is given none.
    careless = strict.model_copy(update={"command": (strict.command[0], *strict.command[2:])})
    assert places(run(strict, {}, after)) == [("web/[id].ts:2", "no-unsafe-optional-chaining")]
    with pytest.raises(AnalyserFailed, match="exited with 2"):
        run(careless, {}, after)
    assert not (tmp_path / "ran").exists()


def test_mypy_finds_the_untouched_caller_that_a_new_signature_breaks():
    before = {
        "src/shop/__init__.py": "\n",
        "src/shop/price.py": "def price(item: str) -> int:\n    return 1\n",
        "src/shop/cart.py": "from shop.price import price\nprice('a')\nold: int = ''\n",
        "tests/conftest.py": "\n",
        "end-to-end/conftest.py": "\n",
    }
    changed = "import absent\ndef price(item: str, count: int) -> int:\n    return 1\n"
    analysis = run(recipe("mypy"), before, before | {"src/shop/price.py": changed})
    assert places(analysis) == [("src/shop/cart.py:2", "call-arg")]


@pytest.mark.parametrize("careless", [False, True])
def test_mypy_runs_no_plugin_of_the_pull_request(careless, tmp_path):
    marks = f"open('{tmp_path}/ran', 'w')\n"
    after = {
        "mypy.ini": "[mypy]\nplugins = plugin.py\n",
        "pyproject.toml": "[tool.mypy]\nplugins = ['plugin.py']\n",
        **dict.fromkeys(
            ["plugin.py", "mypy/__main__.py", "mypy_extensions.py", "pathspec.py"], marks
        ),
        "a.py": "count: int = ''\n",
    }
    analyser = recipe("mypy")
    if careless:
        command = (sys.executable, "-m", "mypy", "--output=json", "a.py")
        analyser = analyser.model_copy(update={"command": command, "files": ("*",)})
    assert places(run(analyser, {}, after)) == [("a.py:1", "assignment")]
    assert not (tmp_path / "ran").exists()
