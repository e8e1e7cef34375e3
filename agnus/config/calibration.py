"""What the weekly recalibration aims for."""

from pydantic import Field

from agnus.config.section import Section


class CalibrationSettings(Section):
    enabled: bool = True  # off: the plain filter, and the operator's own routing weights
    max_false_positives: float = Field(default=0.03, gt=0, le=1)
    min_recall: float = Field(default=0.9, ge=0, le=1)
    exploration: float = Field(default=0.05, ge=0, le=0.5)  # the share of near misses posted
    max_step: float = Field(default=0.1, gt=0, le=1)  # how far a threshold rises at once
    routing_floor: float = Field(default=0.1, gt=0, le=1)  # the part of its weight that is kept
    half_life_days: int = Field(default=90, ge=1, le=36_500)  # of a dismissal
