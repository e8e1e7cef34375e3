"""A question, and the turns that a model has spent on tools. Turns are only ever appended."""

import json
from dataclasses import dataclass
from enum import Enum, auto

from agnus.gateway.completions import Completion
from agnus.gateway.values import Prompt, Tool


class Offer(Enum):
    """What a request says about tools."""

    OPEN = auto()
    CLOSED = auto()  # still listed, so that the cached prefix holds, but not to be called
    NONE = auto()  # the only offer with a schema: beside one, some servers never call a tool


@dataclass(frozen=True, kw_only=True)
class Turn:
    reply: Completion
    results: tuple[str, ...]  # one for each of its calls


@dataclass(frozen=True, kw_only=True)
class Conversation:
    """What one request holds, whichever API carries it."""

    prompt: Prompt
    turns: tuple[Turn, ...] = ()
    closing: str = ""  # said after the last turn
    tools: tuple[Tool, ...] = ()
    offer: Offer = Offer.NONE

    @property
    def text(self) -> str:
        """All that the model reads, for estimates and for policy."""
        said = (text for turn in self.turns for text in (turn.reply.written, *turn.results))
        return _joined(self.prompt.system, self.prompt.user, *said, self.closing)

    @property
    def thinking(self) -> int:
        return sum(turn.reply.thinking for turn in self.turns)

    @property
    def news(self) -> str:
        """The part of it that no earlier request or reply held."""
        return _joined(*self.turns[-1].results, self.closing) if self.turns else self.text

    @property
    def definitions(self) -> str:
        """What the model reads beside the messages."""
        if self.offer is Offer.NONE:
            return json.dumps(self.prompt.schema)
        return json.dumps([vars(tool) for tool in self.tools])


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
