"""The `orchestrator` block: a second spelling of some keys, for files written in that format."""

from functools import reduce
from typing import Any, Literal

from pydantic import Field

from agnus.config.compliance import MAX_DAYS, Gdpr, Hipaa, PciDss
from agnus.config.routing import Fallback
from agnus.config.sections import HistorySource, Section

# Each key of the block that takes effect, and the key of the file that it stands for.
SPELLINGS = {
    "routing.classifier.confidence_floor": "routing.confidence_floor",
    "routing.fallback": "routing.fallback",
    "grounding.context_retrieval.max_snippets": "defaults.context.max_snippets",
    "grounding.context_retrieval.sources": "defaults.context.sources",
    "arbitration.confidence_threshold": "defaults.precision_threshold",
    "arbitration.deduplication.dismissal_limit": "defaults.feedback.dismissal_limit",
    "compliance.gdpr.transfer_restriction": "compliance.gdpr.transfer_restriction",
    "compliance.gdpr.allowed_regions": "compliance.gdpr.allowed_regions",
    "compliance.gdpr.retention_days": "compliance.retention_days",
    "compliance.hipaa": "compliance.hipaa",
}


class Classifier(Section):
    model: str | None = None
    confidence_floor: float | None = Field(default=None, ge=0, le=1)


class Evaluation(Section):
    dataset: str | None = None
    update_cycle: str | None = None
    metric: str | None = None


class OrchestratorRouting(Section):
    classifier: Classifier = Classifier()
    fallback: Fallback = Fallback()
    evaluation: Evaluation = Evaluation()


class ContextRetrieval(Section):
    scope: Literal["module"] = "module"
    max_snippets: int | None = Field(default=None, ge=0, le=50)
    sources: tuple[HistorySource, ...] | None = None


class Grounding(Section):
    static_analyzers: tuple[str, ...] = ()
    context_retrieval: ContextRetrieval = ContextRetrieval()


class Deduplication(Section):
    enabled: bool = True
    dismissal_limit: int | None = Field(default=None, ge=1, le=1000)
    hash_algorithm: Literal["sha256"] = "sha256"


class Arbitration(Section):
    confidence_threshold: float | None = Field(default=None, ge=0, le=1)
    deduplication: Deduplication = Deduplication()


class OrchestratorGdpr(Gdpr):
    retention_days: int | None = Field(default=None, ge=0, le=MAX_DAYS)


class OrchestratorCompliance(Section):
    gdpr: OrchestratorGdpr = OrchestratorGdpr()
    hipaa: Hipaa = Hipaa()
    pci_dss: PciDss = PciDss()


class Logging(Section):
    level: str = "info"
    compliance_audit: bool = True


class OrchestratorFeedback(Section):
    pipeline: str | None = None
    threshold_adjustment: str | None = None
    logging: Logging = Logging()


class Orchestrator(Section):
    version: Literal["2.1"] = "2.1"
    routing: OrchestratorRouting = OrchestratorRouting()
    grounding: Grounding = Grounding()
    arbitration: Arbitration = Arbitration()
    compliance: OrchestratorCompliance = OrchestratorCompliance()
    feedback: OrchestratorFeedback = OrchestratorFeedback()

    def respelled(self) -> dict[str, Any]:
        """The keys that were given, as the top level of the file would hold them."""
        given = self.model_dump(exclude_unset=True, exclude_none=True)
        top: dict[str, Any] = {}
        for theirs, ours in SPELLINGS.items():
            value = reduce(lambda keys, key: keys.get(key, {}), theirs.split("."), given)
            if value != {}:
                *way, last = ours.split(".")
                reduce(lambda keys, key: keys.setdefault(key, {}), way, top)[last] = value
        return top
