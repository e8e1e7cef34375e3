"""GitLab's API through python-gitlab, without its retries and pauses."""

from contextlib import suppress
from typing import Any

import gitlab

from agnus.errors import TryLater
from agnus.forges import api
from agnus.forges.protocol import Pace
from agnus.forges.replies import Reply
from agnus.forges.values import Credentials
from agnus.tls import trusted_certificates


class GitLabApi(api.Api):
    page_size = "per_page=100"

    def __init__(self, credentials: Credentials, pace: Pace) -> None:
        super().__init__(f"{credentials.base_url}/api/v4", pace)
        self._token = credentials.token
        self._client = gitlab.Gitlab(
            credentials.base_url,
            user_agent="agnus",
            timeout=api.TIMEOUT,
            ssl_verify=trusted_certificates(),
        )
        self._answers: list[Any] = []
        session = self._client.session
        session.max_redirects = 0  # `Api` follows those that stay within this API
        session.auth = self._authorised  # else an entry in ~/.netrc would replace the token
        # The library's errors lack the headers that say how long to wait.
        session.hooks["response"].append(lambda answer, **_: self._answers.append(answer))

    def token(self) -> str:
        return api.checked_token(self._token)

    def close(self) -> None:
        self._client.session.close()

    def _authorised(self, request: Any) -> Any:
        request.headers["Authorization"] = f"Bearer {self.token()}"
        return request

    def _send(self, request: api.Request) -> Reply:
        self._answers.clear()
        try:
            with suppress(gitlab.GitlabError):
                self._client.http_request(
                    request.method.lower(),
                    request.url,
                    post_data=request.body,  # type: ignore[arg-type]
                    obey_rate_limit=False,
                    max_retries=0,
                )
        except OSError as error:  # as every error of the library's HTTP client is
            if not (self._answers and self._answers[0].is_redirect):
                raise TryLater(f"GitLab did not answer {request}: {error}") from None
        answer = self._answers[0]
        headers = {name.lower(): value for name, value in answer.headers.items()}
        text = answer.content.decode(errors="replace")
        return request.answered(answer.status_code, headers, text)

    def _has_more(self, reply: Reply, page: int, seen: int) -> bool:
        return bool(reply.headers.get("x-next-page", "").strip())
