from reviews.models.answer import StoredAnswer
from reviews.models.catch_up import CatchUp
from reviews.models.delivery import Delivery
from reviews.models.finding import StoredFinding
from reviews.models.loop import Loop, LoopRound
from reviews.models.monitoring import Heartbeat, Observation
from reviews.models.override import Override
from reviews.models.pull_request import PullRequest
from reviews.models.review import Review
from reviews.models.symbols import ParsedFile
from reviews.models.thread import ReviewThread, StudiedText

__all__ = [
    "CatchUp",
    "Delivery",
    "Heartbeat",
    "Loop",
    "LoopRound",
    "Observation",
    "Override",
    "ParsedFile",
    "PullRequest",
    "Review",
    "ReviewThread",
    "StoredAnswer",
    "StoredFinding",
    "StudiedText",
]
