"""Where tagged data may go, and how long it is kept."""

from collections.abc import Collection

from pydantic import Field, field_validator

from agnus.config.endpoints import Destination, Region
from agnus.config.sections import Section
from agnus.config.tags import TaggedPaths, TaggedRepositories
from agnus.vocabulary import DataTag

MAX_DAYS = 36_500


class Gdpr(Section):
    transfer_restriction: bool = False
    allowed_regions: tuple[Region, ...] = ()


class Hipaa(Section):
    baa_required: bool = False
    min_necessary_access: bool = False


class PciDss(Section):
    redact_cardholder_data: bool = True
    tokenization: bool = True

    @field_validator("*")
    @classmethod
    def _always_on(cls, on: bool) -> bool:
        if not on:
            raise ValueError("Card numbers are always replaced by tokens. It cannot be turned off")
        return on


class Compliance(Section):
    gdpr: Gdpr = Gdpr()
    hipaa: Hipaa = Hipaa()
    pci_dss: PciDss = PciDss()
    retention_days: int = Field(default=30, ge=0, le=MAX_DAYS)  # of prompts and completions
    diff_retention_days: int = Field(default=180, ge=0, le=MAX_DAYS)
    paths: TaggedPaths = TaggedPaths()
    repositories: TaggedRepositories = TaggedRepositories()

    def restrictions(self, tags: Collection[DataTag]) -> dict[str, str]:
        """The keys in force for data with these tags, and what each demands."""
        found = {}
        if DataTag.PII in tags and self.gdpr.transfer_restriction:
            regions = ", ".join(self.gdpr.allowed_regions) or "none is listed"
            found["gdpr.transfer_restriction"] = (
                f"personal data (pii) may go only to gdpr.allowed_regions ({regions})"
            )
        if DataTag.PHI in tags and self.hipaa.baa_required:
            found["hipaa.baa_required"] = (
                "health data (phi) may go only to an endpoint with baa or local set"
            )
        return found

    def allows(self, destination: Destination, tags: Collection[DataTag]) -> bool:
        satisfied = {
            "gdpr.transfer_restriction": destination.region in self.gdpr.allowed_regions,
            "hipaa.baa_required": destination.baa or destination.local,
        }
        return all(satisfied[key] for key in self.restrictions(tags))
