import pytest

from agnus.redaction import tags_in


@pytest.mark.parametrize(
    "text",
    [
        "+owner = '536-90-4399'",
        "customerSsn = 536904399",
        "name,ssn\nauthor,536904399",
        "SIN: 123 456 782",
        "390.533.447-05",
        "holder 54362315K",
        "X2482300W",
        "RCCMNL83S18D969H",
        "BOXW310820HNERXN09",
        "756.9217.0769.85",
        "bsn: 111222333",
        "PESEL 44051401359",
        "personnummer 880320-0016",
        "aadhaar_number = '2341 2341 2346'",
        "Steuer-ID: 36 574 261 809",
        "national_id = 44051401359",
    ],
)
def test_a_national_id_is_personal_data(text):
    assert tags_in(text) == {"pii"}


@pytest.mark.parametrize(
    "text",
    [
        "MRN: 00482913",
        "medicalRecordNumber = row[3]",
        'icd10_code = "E11.9"',
        '{"diagnosis": "J45.909"}',
        "class Patient:\n    diagnosis: str",
        '{"resourceType": "Patient"}',
        "PID|1||48213^^^H||AUTHOR^A",
    ],
)
def test_a_health_record_field_is_health_data(text):
    assert tags_in(text) == {"phi"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "author@example.com",
        "order = 536904399",
        "ssn = '000-00-0000'",
        "bsn: 111222334",
        "classname = 536904399",
        "math.sin(123456782)",
        "GET /health: healthy",
        "Be patient while we run a diagnosis.",
        "patient = True",
        "doi:10.1137/10081232X",
        "2024-01-31, 555-123-4567",
    ],
)
def test_ordinary_text_has_no_tag(text):
    assert tags_in(text) == frozenset()
