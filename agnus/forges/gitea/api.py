"""Gitea's API through httpx2."""

import json

import httpx2

from agnus.errors import TryLater
from agnus.forges import api, shapes
from agnus.forges.api import Api, repository_path
from agnus.forges.protocol import ForgeRefused, Pace
from agnus.forges.replies import NotAllowed, Reply
from agnus.forges.values import Credentials
from agnus.tls import tls_context

_PAGE_SIZE = 50


class GiteaApi(api.Api):
    page_size = f"limit={_PAGE_SIZE}"

    def __init__(self, credentials: Credentials, pace: Pace) -> None:
        super().__init__(f"{credentials.base_url}/api/v1", pace)
        self._token = credentials.token
        self._http = httpx2.Client(
            verify=tls_context(),
            timeout=api.TIMEOUT,
            headers={"User-Agent": "agnus", "Content-Type": "application/json"},
        )

    def token(self) -> str:
        return api.checked_token(self._token)

    def close(self) -> None:
        self._http.close()

    def _send(self, request: api.Request) -> Reply:
        try:
            response = self._http.request(
                request.method,
                request.url,
                content=None if request.body is None else json.dumps(request.body),
                headers={"Authorization": f"token {request.token}"},
            )
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
            raise ForgeRefused(f"{self.root} is not an address: {error}") from None
        except httpx2.RequestError as error:
            raise TryLater(
                f"Gitea did not answer {request}: {str(error) or type(error).__name__}"
            ) from None
        return request.answered(response.status_code, response.headers, response.text)

    def _has_more(self, reply: Reply, page: int, seen: int) -> bool:
        total = reply.headers.get("x-total-count", "")
        if not total.isdecimal() or seen >= int(total):
            return False
        # The total counts what we may not see, and a server may cap its pages below our size.
        return page * _PAGE_SIZE < int(total) or reply.text.strip() not in ("[]", "null")


class _Team(shapes.Shape):
    permission: str
    units_map: dict[str, str] | None = None

    @property
    def writes_code(self) -> bool:
        code = (self.units_map or {}).get("repo.code")
        return self.permission in ("admin", "owner") or code in ("write", "admin", "owner")


def infer_write_access(api: Api, repository: str, login: str) -> bool:
    """Writers can be assigned. So can members of teams that only read, and then we cannot tell."""
    path = repository_path(repository)
    assignees = api.call("GET", f"{path}/assignees").items(shapes.User)
    if login.lower() not in {user.login.lower() for user in assignees}:
        return False
    try:
        teams = api.call("GET", f"{path}/teams").items(_Team)
    except NotAllowed:  # a person's repository has no teams
        return True
    if all(team.writes_code for team in teams):
        return True
    raise ForgeRefused(
        f"Cannot tell whether {login} may write to {repository}, because a team has read-only"
        " access to it. Give the Agnus account administrator access to the repository."
    )
