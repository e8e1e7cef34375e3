"""Chooses the endpoint that a prompt goes to."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace

from agnus.config import EmbeddingSettings, Endpoint, OperatorConfig
from agnus.gateway.budgets import Limits
from agnus.gateway.checkpoint import Checkpoint
from agnus.gateway.embedder import Embedder
from agnus.gateway.exchange import Exchange
from agnus.gateway.json_replies import strict_object
from agnus.gateway.ledger import Ledger, MemoryLedger
from agnus.gateway.routes import Route, first_answer, room, routes
from agnus.gateway.turns import Turns, note
from agnus.gateway.values import (
    Answer,
    Attempt,
    Investigation,
    ModelFailed,
    Outcome,
    Prompt,
    T,
    Tool,
    ToolCall,
    ToolResult,
)
from agnus.redaction import Tokeniser, tags_in
from agnus.threads import prepared
from agnus.vocabulary import DataTag, Tier

_CHECK_SECONDS = 180
_CHECK_SCHEMA = strict_object(ok={"type": "boolean"})
_NO_MODEL = (
    "No model is configured. Set OPENAI_API_KEY for OpenAI, or OPENAI_BASE_URL and AGNUS_MODEL "
    "for another server."
)


class _Ping:
    tools = (Tool(name="ping", description="Tests the connection.", parameters=strict_object()),)
    called = False

    def run(self, calls: Sequence[ToolCall], room: int) -> list[ToolResult]:
        self.called = True
        return [ToolResult(text="pong") for _ in calls]


class Gateway:
    """One for each review. Cheap to make, and safe to share between threads."""

    def __init__(
        self, config: OperatorConfig, *, ledger: Ledger | None = None, probing: bool = False
    ) -> None:
        self._config = config
        self._checkpoint = Checkpoint(
            compliance=config.compliance,
            limits=Limits(budgets=config.budgets),
            ledger=ledger or MemoryLedger(),
            probing=probing,
        )
        self._tier = config.routing.fixed_tier or Tier.STANDARD
        self._key = secrets.token_hex(8)
        self._weights: Mapping[str, float] = {}
        self._attempts: list[Attempt] = []

    def routed(
        self,
        *,
        tier: Tier | None = None,
        tags: Iterable[DataTag] = (),
        key: str | None = None,
        purpose: str | None = None,
        weights: Mapping[str, float] | None = None,  # learned, by endpoint
        max_calls: int | None = None,  # of all that share the ledger
    ) -> "Gateway":
        """A view with the same budget and attempts. Tags can be added, never taken away."""
        view = copy(self)
        view._tier = self._config.routing.fixed_tier or Tier(tier or self._tier)
        view._key = self._key if key is None else key
        view._weights = weights or self._weights
        tagged = self._checkpoint.tagged(tags)
        limits = replace(tagged.limits, calls=max_calls or tagged.limits.calls)
        view._checkpoint = replace(tagged, purpose=purpose or tagged.purpose, limits=limits)
        return view

    @property
    def configured(self) -> bool:
        return bool(self._config.endpoints)

    @property
    def tags(self) -> frozenset[DataTag]:
        return self._checkpoint.tags

    @property
    def endpoint(self) -> Endpoint | None:
        """The first choice among those that policy allows."""
        allowed = self._routes(self._checkpoint.allows)
        return allowed[0].endpoint if allowed else None

    @property
    def refusal(self) -> str:
        if self.endpoint or not self.configured:
            return ""
        return f"Policy allows no endpoint, so nothing was sent: {self._checkpoint.demands}."

    @property
    def minimum_context(self) -> bool:
        return DataTag.PHI in self.tags and self._config.compliance.hipaa.min_necessary_access

    def could_carry(self, tags: Iterable[DataTag]) -> bool:
        """Whether data with these tags may go wherever this review's own data may.

        What a model has read shapes its findings, which then reach other endpoints too.
        """
        wider, embeddings = self.routed(tags=tags), self._config.embeddings
        remote = [embeddings] if embeddings.enabled and embeddings.base_url else []
        destinations: list[Endpoint | EmbeddingSettings] = [*self._config.endpoints, *remote]
        allowed = filter(self._checkpoint.allows, destinations)
        same_minimum = wider.minimum_context == self.minimum_context
        return same_minimum and all(map(wider._checkpoint.allows, allowed))

    @property
    def prompt_budget(self) -> int:
        """Characters of system and user text together that fit beside the answer."""
        return room(endpoint) if (endpoint := self.endpoint) else 0

    @property
    def attempts(self) -> tuple[Attempt, ...]:
        return tuple(self._attempts)

    @property
    def embedder(self) -> Embedder:
        return Embedder(self._config.embeddings, self._checkpoint)

    def ask(
        self,
        prompt: Prompt,
        parse: Callable[[str], T],
        *,
        investigation: Investigation | None = None,
        deadline: float | None = None,
    ) -> Answer[T]:
        """`parse` raises UnusableReply to have the model asked again. `deadline` is monotonic."""
        view = self.routed(tags=tags_in(prompt.system) | tags_in(prompt.user))
        checkpoint, fallback = view._checkpoint, self._config.routing.fallback
        if not view.endpoint:
            raise ModelFailed(view.refusal or _NO_MODEL)
        tokeniser = Tokeniser()
        hidden = replace(
            prompt, system=tokeniser.hide(prompt.system), user=tokeniser.hide(prompt.user)
        )
        size = len(hidden.system) + len(hidden.user)
        fitting = self._routes(lambda each: checkpoint.allows(each) and size <= room(each))
        if not fitting:
            raise ModelFailed("It does not fit the model's context window.", too_long=True)
        prepared()
        kept = checkpoint.ledger.kept_replies(prompt.identity) if prompt.identity else {}

        def ask_one(route: Route) -> Answer[T]:
            turns = Turns(hidden, investigation, room(route.endpoint))
            paid = kept.get(route.identity, ())
            exchange = Exchange(route, turns, tokeniser, checkpoint, deadline, paid)
            outcome = Outcome.FAILED
            try:
                answer = exchange.answer(parse, fallback.max_retries)
                outcome = Outcome.ANSWERED
                return answer
            finally:
                if exchange.meter.usage.calls:
                    self._note(route, outcome)

        return first_answer(fitting, ask_one, checkpoint.ledger, fallback, kept)

    def check(self) -> tuple[str, bool]:
        """Hold a tiny real conversation. Says what answered, and whether it used a tool."""
        if not (endpoint := self.endpoint):
            raise ModelFailed(self.refusal or _NO_MODEL)
        where = f"{endpoint.model} at {endpoint.base_url}"
        prompt = Prompt(system="", user=note("check"), schema=_CHECK_SCHEMA, schema_name="ok")
        alone = Gateway(OperatorConfig(endpoints=(endpoint,)))
        ping = _Ping()
        trial = Investigation(toolbox=ping, instructions="", rounds=1)
        try:
            alone.ask(prompt, str, investigation=trial, deadline=time.monotonic() + _CHECK_SECONDS)
        except ModelFailed as failure:
            raise ModelFailed(
                f"{where}: {failure}", usage=failure.usage, retry_after=failure.retry_after
            ) from None
        return f"{where} answers", ping.called

    def _routes(self, usable: Callable[[Endpoint], bool]) -> list[Route]:
        return routes(self._config, self._tier, self._key, usable, self._weights)

    def _note(self, route: Route, outcome: Outcome) -> None:
        attempt = Attempt(
            endpoint=route.endpoint.name,
            model=route.endpoint.model,
            tier=route.tier,
            purpose=self._checkpoint.purpose,
            outcome=outcome,
        )
        self._attempts.append(attempt)
