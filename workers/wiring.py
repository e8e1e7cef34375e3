"""Reviews cannot import feedback, which lies above them. Here they are handed what they need."""

from functools import partial

from feedback.calibration.routing_weights import routing_weights
from feedback.conversation import learn_from_answer, remember
from feedback.experience import TeamExperience
from feedback.models import Signal
from feedback.signals.links import link_for
from feedback.signals.replies import vote_by_reply
from reviews.jobs.answers import answer_comment, describe
from reviews.jobs.commands import REPLY, Handler, review_again, run_command
from reviews.jobs.override import override
from reviews.jobs.pause import pause, resume
from reviews.jobs.republish import publish_again
from reviews.jobs.review import run_review
from reviews.learning import Learning

LEARNING = Learning(links=link_for, experience=TeamExperience, routing_weights=routing_weights)
COMMANDS: dict[str, Handler] = {
    REPLY: partial(answer_comment, learn_from_answer, asked=False),
    "ask": partial(answer_comment, learn_from_answer, asked=True),
    "describe": describe,
    "remember": remember,
    "pause": pause,
    "resume": resume,
    "review": review_again,
    "override": override,
    "accept": partial(vote_by_reply, Signal.Value.ACCEPTED),
    "dismiss": partial(vote_by_reply, Signal.Value.REJECTED),
}

review = partial(run_review, LEARNING)
republish = partial(publish_again, link_for)
command = partial(run_command, COMMANDS)
