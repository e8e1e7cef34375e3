import pytest

from agnus.config import OperatorConfig, read_yaml
from agnus.errors import BadInput

BLOCK = """\
orchestrator:
  routing:
    classifier: {confidence_floor: 0.5}
    fallback: {max_retries: 0, escalation_tier: standard}
  grounding:
    static_analyzers: [types]
    context_retrieval: {max_snippets: 0, sources: [design_docs]}
  arbitration:
    confidence_threshold: 0.9
    deduplication: {dismissal_limit: 4}
  compliance:
    gdpr: {transfer_restriction: true, allowed_regions: [EU], retention_days: 7}
    hipaa: {baa_required: true}
"""
THE_SAME = """\
routing: {confidence_floor: 0.5, fallback: {max_retries: 0, escalation_tier: standard}}
defaults:
  precision_threshold: 0.9
  context: {max_snippets: 0, sources: [design_docs]}
  feedback: {dismissal_limit: 4}
compliance:
  retention_days: 7
  gdpr: {transfer_restriction: true, allowed_regions: [eu]}
  hipaa: {baa_required: true}
"""


def read(text):
    return read_yaml(text, OperatorConfig, name="agnus.yml")


@pytest.mark.parametrize("beside", ["", "preset: legacy\n"])
def test_each_key_of_the_block_takes_effect(beside):
    respelled = read(BLOCK + beside).model_dump(exclude={"orchestrator"})
    assert respelled == read(THE_SAME + beside).model_dump(exclude={"orchestrator"})


def test_a_key_given_both_ways_must_agree():
    assert read(BLOCK + THE_SAME).compliance.retention_days == 7
    with pytest.raises(BadInput, match=r"line 14: compliance: hipaa\.baa_required has another"):
        read(BLOCK + "compliance: {hipaa: {baa_required: false}}")


def test_an_analyser_is_warned_of_until_it_is_defined():
    assert "`name: types`" in read(BLOCK).warnings[0]
    assert not read(BLOCK + "analysers: [{name: types, command: [mypy], files: '*.py'}]").warnings


def test_keys_with_no_effect_are_accepted_and_warned_of():
    config = read("""\
orchestrator:
  version: "2.1"
  routing:
    classifier: {model: router}
    evaluation: {dataset: samples, update_cycle: daily, metric: accuracy}
  grounding: {context_retrieval: {scope: module}}
  arbitration: {deduplication: {enabled: true, hash_algorithm: sha256}}
  compliance:
    gdpr: {transfer_restriction: true}
    hipaa: {min_necessary_access: true}
    pci_dss: {redact_cardholder_data: true, tokenization: true}
  feedback:
    pipeline: telemetry
    threshold_adjustment: nightly
    logging: {level: info, compliance_audit: true}
""")
    assert config.compliance.hipaa.min_necessary_access
    warned = " ".join(config.warnings)
    for name in ("router", "samples", "daily", "accuracy", "telemetry", "nightly"):
        assert f"{name!r} has no effect" in warned
    assert "allowed_regions" in warned
