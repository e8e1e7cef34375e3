from feedback.models.calibration import Calibration
from feedback.models.confidence_count import ConfidenceCount
from feedback.models.correction import Correction
from feedback.models.daily_count import DailyCount
from feedback.models.embedding import Embedding
from feedback.models.judgement import Judgement, Outcome
from feedback.models.polling import PollAllowance, PollTurn
from feedback.models.proposal import AnalysisType, Proposal
from feedback.models.rule_vector import RuleVector
from feedback.models.signal import Signal
from feedback.models.suppression import Suppression
from feedback.models.variant import Variant

__all__ = [
    "AnalysisType",
    "Calibration",
    "ConfidenceCount",
    "Correction",
    "DailyCount",
    "Embedding",
    "Judgement",
    "Outcome",
    "PollAllowance",
    "PollTurn",
    "Proposal",
    "RuleVector",
    "Signal",
    "Suppression",
    "Variant",
]
