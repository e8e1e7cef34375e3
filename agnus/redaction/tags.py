"""Which kinds of regulated data a text holds."""

from bisect import bisect_left

from agnus.redaction.cards import CARD_TOKEN, find_cards
from agnus.redaction.labels import Labelled
from agnus.redaction.national_ids import holds_national_id
from agnus.vocabulary import DataTag

# Fields of health records. A word that has another meaning in software never counts alone.
_REACH = 400  # characters between two fields of one record
_SURE = (
    "medical.?record.?(?:number|num|no|id)",
    "health.?(?:plan.?beneficiary|insurance.?(?:claim.?)?number)",
    "medicare.?(?:beneficiary|number|id)",
    "nhs.?(?:number|no)",
    r"mrn(?=[\"']?[ :=#_-]{1,4}[\"']?[a-z-]{0,4}[0-9]{4})",
    r"icd(?=[ _-]?(?:9|10|11)?[a-z_ -]{0,10}[\"']? ?[:= ] ?\[?[\"']?"
    r"(?:[a-z][0-9]{2}|[0-9]{3}\.)(?![a-z]))",
    r"diagnos[ie]s(?=(?:.?codes?)?[\"']? ?[:=] ?\[?[\"']?[a-z][0-9]{2}\.[0-9])",
    r"resourcetype(?=\" ?: ?\"(?:patient|condition|medicationrequest|diagnosticreport)\")",  # FHIR
    r"pid(?=\|[0-9]{0,4}\|[^|\n]{0,40}\|[^|\n]{0,200}\|[^|\n]{0,40}\|[a-z' -]{1,60}\^)",  # HL7
)
_PATIENT = "patient(?<!be patient)s?"
_CLINICAL = (
    "diagnos(?:is|es|ed)",
    "mrn",
    "icd",
    "medications?",
    "prescriptions?",
    "allerg(?:y|ies)",
    "blood.?(?:type|group|pressure)",
    "lab.?results?",
    "medical.?history",
    "date.?of.?birth",
    "birth.?date",
    "dob",
)


def holds_health_record(text: Labelled) -> bool:
    if any(text.ends_of(*_SURE)):
        return True
    patients = list(text.ends_of(_PATIENT))
    return bool(patients) and any(
        bisect_left(patients, field - _REACH) < bisect_left(patients, field + _REACH)
        for field in text.ends_of(*_CLINICAL)
    )


def tags_in(text: str) -> frozenset[DataTag]:
    """A card's token counts like the card, so that masked text keeps its tag."""
    labelled = Labelled(text)
    found = {
        DataTag.PCI: bool(CARD_TOKEN.search(text)) or any(find_cards(text)),
        DataTag.PII: holds_national_id(labelled),
        DataTag.PHI: holds_health_record(labelled),
    }
    return frozenset(tag for tag, is_found in found.items() if is_found)
