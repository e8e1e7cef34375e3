import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agnus.errors import BadInput
from tests.support.model import error
from workers.cli.config import config
from workers.doctor import checks as doctor

DOCS = Path(__file__).parents[3] / "docs"


def run(*arguments):
    return CliRunner().invoke(config, list(map(str, arguments)), catch_exceptions=False).stdout


def test_the_published_schema_is_current():
    published = (DOCS / "config.schema.json").read_text()
    assert run("schema") == published, "Run: agnus config schema > docs/config.schema.json"


def test_a_repositorys_schema_has_no_endpoints():
    schema = run("schema", "--repository")
    assert ("second_look" in schema, "base_url" in schema) == (True, False)


@pytest.mark.parametrize(
    ("page", "name"),
    [("run/configuration.md", "operator.yml"), ("use/repository-settings.md", ".agnus.yml")],
)
def test_the_manuals_examples_are_valid(tmp_path, page, name):
    examples = re.findall(r"```yaml\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert examples
    for text in examples:
        (file := tmp_path / name).write_text(text)
        assert run("check", file) == f"{file} is valid.\n"


def test_check_prints_warnings(tmp_path, monkeypatch):
    (file := tmp_path / "agnus.yml").write_text("preset: regulated")
    monkeypatch.setenv("AGNUS_CONFIG", str(file))
    assert run("check").startswith("warning: gdpr.transfer_restriction is on")


def test_check_names_the_line_of_a_mistake(tmp_path):
    (file := tmp_path / "agnus.yml").write_text("preset: legacy\nbudget: {}")
    with pytest.raises(BadInput, match=r"agnus\.yml, line 2: .*Did you mean budgets"):
        run("check", file)


def test_check_needs_a_file():
    with pytest.raises(BadInput, match="AGNUS_CONFIG"):
        run("check")


def test_doctor_checks_each_endpoint_without_falling_back(model, tmp_path, monkeypatch):
    model.script(error(401))
    listed = [f"{{name: {name}, base_url: '{model.url}', model: m}}" for name in "ab"]
    (file := tmp_path / "agnus.yml").write_text(
        f"preset: regulated\nendpoints: [{','.join(listed)}]"
    )
    monkeypatch.setenv("AGNUS_CONFIG", str(file))
    checks = {(each.subject, each.passed, each.warning) for each in doctor.check_models()}
    assert checks == {
        ("configuration", True, True),
        ("model a", False, False),
        ("model b", True, False),
    }
