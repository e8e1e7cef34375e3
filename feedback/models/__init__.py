from feedback.models.calibration import Calibration, Variant
from feedback.models.correction import Correction
from feedback.models.counts import ConfidenceCount, DailyCount
from feedback.models.embedding import Embedding, RuleVector
from feedback.models.escape import EscapedBug
from feedback.models.judgement import Judgement, Outcome
from feedback.models.polling import PollTurn
from feedback.models.proposal import AnalysisType, Proposal
from feedback.models.signal import Signal
from feedback.models.suppression import Suppression

__all__ = [
    "AnalysisType",
    "Calibration",
    "ConfidenceCount",
    "Correction",
    "DailyCount",
    "Embedding",
    "EscapedBug",
    "Judgement",
    "Outcome",
    "PollTurn",
    "Proposal",
    "RuleVector",
    "Signal",
    "Suppression",
    "Variant",
]
