import pytest

from agnus.config import OperatorConfig, ReviewSettings, read_yaml, repository_settings
from agnus.config.operator import PRESETS
from agnus.errors import BadInput

ENDPOINTS = """\
endpoints:
  - {name: small, base_url: "http://localhost:1/v1", model: s}
  - {name: large, base_url: "http://localhost:2/v1", model: l}
"""


def read(text):
    return read_yaml(text, OperatorConfig, name="agnus.yml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tiers: {fast: [smal]}", r"line 4: tiers: .*'smal'\. Did you mean small\?$"),
        ("tiers: {fast: [small, small]}", "fast lists an endpoint twice"),
        ("tiers: {fast: [{endpoint: small, wieght: 2}]}", "Did you mean weight"),
        ("compliance:\n  paths: {pih: [a/]}", "line 5: .*Did you mean p"),
        ("compliance: {repositories: {phi: [records]}}", "not a name such as"),
        ("compliance: {pci_dss: {tokenization: no}}", "cannot be turned off"),
        ("budgets: {per_review: {cost: -1}}", "budgets.per_review.cost"),
        ("preset: strict", "'regulated'"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(BadInput, match=message):
        read(ENDPOINTS + text)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("tiers: {fast: [small]}", "'large' is in no tier"),
        ("compliance: {hipaa: {baa_required: yes}}", "phi reach no model"),
        ("compliance: {gdpr: {transfer_restriction: on, allowed_regions: eu}}", "No endpoint is"),
    ],
)
def test_what_cannot_work_gets_a_warning(text, warning):
    assert warning in read(ENDPOINTS + text).warnings[0]
    assert read(ENDPOINTS).warnings == ()


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_changes_the_defaults(preset):
    assert read(f"preset: {preset}").defaults != ReviewSettings()


def test_a_preset_is_overridden_key_by_key():
    config = read("preset: regulated\ncompliance: {hipaa: {baa_required: false}}")
    hipaa = config.compliance.hipaa
    assert (hipaa.baa_required, hipaa.min_necessary_access) == (False, True)
    assert config.compliance.gdpr.transfer_restriction


def test_the_analysis_model_replaces_the_tiers():
    config = read(ENDPOINTS + "tiers: {fast: [small]}\nanalysis: large").for_analysis()
    assert ([each.name for each in config.endpoints], config.tiers.names) == (["large"], [])


@pytest.mark.parametrize("written", ["off", "Off", "false", "'off'"])
def test_the_second_look_can_be_turned_off(written):
    assert read(f"defaults: {{second_look: {written}}}").defaults.second_look == "off"


def test_a_repository_adds_tags_and_removes_none():
    config = read("compliance: {paths: {phi: [ward/]}}\ndefaults: {data_tags: {pii: [ward/]}}")
    own = "data_tags: {phi: ['!ward/'], pii: [], pci: ['*.csv']}\ncontext: {graph: no}"
    settings = repository_settings(config.defaults, lambda name: own)
    stored = ReviewSettings.model_validate(settings.model_dump(mode="json"))
    assert stored.model_dump() == settings.model_dump()
    assert config.tags_for(None, iter(["ward/beds.csv"]), stored) == {"pii", "phi", "pci"}
    assert config.tags_for(None, ["app.py"], stored) == set()


@pytest.mark.parametrize(
    ("name", "tags"), [("clinic/Records", {"phi", "pii"}), ("shop/web", {"pii"}), (None, {"pii"})]
)
def test_repositories_are_tagged_by_name(name, tags):
    config = read("compliance: {repositories: {phi: [Clinic/*], pii: ['*']}}")
    assert config.tags_for(name, [], config.defaults) == tags
