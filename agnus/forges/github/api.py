"""GitHub's API through PyGithub's requester, without its retries and pauses."""

from urllib.parse import urlsplit

from github import Auth, Github
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass

from agnus.errors import TryLater
from agnus.forges import api
from agnus.forges.github.installations import Installations
from agnus.forges.protocol import ForgeRefused, Pace
from agnus.forges.replies import Reply, Unauthorised
from agnus.forges.values import Credentials

# One thread-safe pool for the process, so that a job pays for no TLS context or handshake.
_POOL = HTTPSRequestsConnectionClass("", retry=0, pool_size=64).adapter


def api_root(base_url: str) -> str:
    host = urlsplit(base_url).hostname or ""
    if host in ("github.com", "www.github.com"):
        return "https://api.github.com"
    return f"https://api.{host}" if host.endswith(".ghe.com") else f"{base_url}/api/v3"


class GitHubApi(api.Api):
    page_size = "per_page=100"

    def __init__(self, credentials: Credentials, pace: Pace) -> None:
        super().__init__(api_root(credentials.base_url), pace)
        self._token = credentials.token
        self.app = Installations(credentials, self) if credentials.app_id else None
        # Relative to the REST root: Enterprise Server has it at /api/graphql.
        self.graphql = "../graphql" if self.root.endswith("/api/v3") else "/graphql"

    def token(self) -> str:
        return self.app.access().token if self.app else api.checked_token(self._token)

    def close(self) -> None:
        """The connections belong to the pool."""

    def call(self, method: str, path: str, body: object = None) -> Reply:
        token = self.token()
        try:
            return self.call_as(token, method, path, body, pace=self.pace)
        except Unauthorised as refusal:
            if self.app is None:
                raise
            self.app.forget()
            raise TryLater(f"The App's token was revoked. {refusal}") from None

    def _writes(self, request: api.Request) -> bool:
        match request.body:
            case {"query": str(query)}:  # GraphQL posts its reads too
                return query.lstrip().startswith("mutation")
        return super()._writes(request)

    def _send(self, request: api.Request) -> Reply:
        client = Github(
            auth=Auth.AppAuthToken(request.token),  # `Bearer`, which suits every kind of token
            base_url=self.root,
            user_agent="agnus",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        try:
            status, headers, text = client.requester.requestJson(
                request.method, request.url, input=request.body, cnx=self._connection()
            )
        except OSError as error:  # as every error of PyGithub's HTTP library is
            raise TryLater(f"GitHub did not answer {request}: {error}") from None
        except RuntimeError as error:  # how PyGithub refuses a redirect to another host
            raise ForgeRefused(f"{request}: {error}") from None
        return request.answered(status, headers, text)

    def _connection(self) -> HTTPRequestsConnectionClass | HTTPSRequestsConnectionClass:
        root = urlsplit(self.root)
        secure = root.scheme == "https"
        kind = HTTPSRequestsConnectionClass if secure else HTTPRequestsConnectionClass
        connection = kind(root.hostname or "", root.port, timeout=api.TIMEOUT)
        connection.session.mount(f"{root.scheme}://", _POOL)
        return connection

    def _has_more(self, reply: Reply, page: int, seen: int) -> bool:
        return 'rel="next"' in reply.headers.get("link", "")
