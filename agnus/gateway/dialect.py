"""Which API and parameters an endpoint accepts, learned from the ones that it rejects."""

import re
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlsplit

from agnus.config.endpoints import Api, Endpoint
from agnus.gateway.rejections import Rejection

_HAS_RESPONSES = re.compile(
    r"(.+\.)?api\.openai\.com|.+\.(openai|cognitiveservices|ai)\.azure\.com"
)
_PLAINER_FORMAT = {"json_schema": "json_object"}
_OTHER_LIMIT = {"max_tokens": "max_completion_tokens"}
# Narrow, as an error about one bad call must not take the tools from all later reviews.
_NO_TOOLS = re.compile(
    r"support\w* (for )?(tool|function.call)|\btools? (param|choice) requires"
    r"|(tools?|tool (use|calling)|function.calling)\W{1,3}(is |are )?not (supported|enabled)"
    r"|(unknown|unrecognized|unsupported|unexpected|extra)[\w ]{0,30}\W{1,3}tools\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Dialect:
    api: Api
    may_change_api: bool
    reasoning: str | None
    tools: bool
    obeys_tool_choice: bool = True
    reply_format: str | None = "json_schema"
    limit_name: str | None = "max_tokens"
    temperature: bool = True
    store: bool = True
    system_role: bool = True
    sealed_reasoning: bool = True
    cache_key: bool = True

    @classmethod
    def first_for(cls, endpoint: Endpoint) -> Self:
        has_responses = _HAS_RESPONSES.fullmatch(urlsplit(endpoint.base_url).hostname or "")
        return cls(
            api=endpoint.api or ("responses" if has_responses else "chat"),
            may_change_api=endpoint.api is None,
            reasoning=endpoint.reasoning_effort,
            tools=endpoint.tools,
        )

    def temperature_for(self, endpoint: Endpoint) -> float | None:
        """A model that reasons refuses a temperature of 0, or goes round in circles at it."""
        usual = 0 if self.reasoning in (None, "none") else None
        chosen = usual if endpoint.temperature is None else endpoint.temperature
        return chosen if self.temperature else None

    def after(self, rejection: Rejection, *, begun: bool) -> "Dialect | None":
        """The dialect to try next. Once a conversation has `begun`, its API and tools stay."""
        if not begun and (other := self._other_api_or_no_tools(rejection)):
            return other
        if not rejection.may_name_a_parameter:
            return None
        plainer = (each for sign, each in self._plainer() if rejection.names(sign))
        return next((each for each in plainer if each != self), None)

    def _other_api_or_no_tools(self, rejection: Rejection) -> "Dialect | None":
        if self.api == "responses" and self.may_change_api:
            unsupported = rejection.names(r"not supported (with|by|in) the responses api")
            if unsupported or rejection.status in (404, 405, 501):
                return replace(self, api="chat", may_change_api=False)
        if rejection.may_name_a_parameter and rejection.names("reasoning"):
            if self.api != "chat" or not rejection.names("tool"):
                return None
            if self.may_change_api:
                return replace(self, api="responses")  # and back again, if a proxy lacks it
            # Left out, the effort would be the model's own default, which is refused as well.
            return replace(self, reasoning="none") if self.reasoning != "none" else None
        if self.tools and (_NO_TOOLS.search(rejection.text) or "tools" in rejection.labels.split()):
            return replace(self, tools=False)
        return None

    def _plainer(self) -> list[tuple[str, "Dialect"]]:
        """Each with the words by which a rejection asks for it."""
        limit = _OTHER_LIMIT.get(self.limit_name or "") if self.api == "chat" else None
        plainer_format = _PLAINER_FORMAT.get(self.reply_format or "")
        return [
            (r"max_(completion_|output_|new_)?tokens", replace(self, limit_name=limit)),
            (r"\btemperature\b", replace(self, temperature=False)),
            (r"\bstore\b", replace(self, store=False)),
            (r"prompt_cache_key", replace(self, cache_key=False)),
            (r"encrypted content is not supported", replace(self, sealed_reasoning=False)),
            (
                r"reasoning[._ ]?effort|support thinking|\Wreasoning['\"]",
                replace(self, reasoning=None),
            ),
            (r"tool_choice", replace(self, obeys_tool_choice=False)),
            (
                r"response.?format|text\.format|schema|json.(object|mode)|structured",
                replace(self, reply_format=plainer_format),
            ),
            (
                r"\bsystem\b|developer instruction|roles must alternate",
                replace(self, system_role=False),
            ),
        ]
