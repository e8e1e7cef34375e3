"""One call to GitHub's GraphQL API, which reports its errors with a 200."""

from agnus.errors import RateLimited, TryLater
from agnus.forges import shapes
from agnus.forges.github.api import GitHubApi
from agnus.forges.protocol import ForgeRefused
from agnus.forges.replies import Forbidden, Reply


class _Fault(shapes.Shape):
    type: str = ""
    message: str


class _Outcome(shapes.Shape):
    errors: list[_Fault] = []


def ask(api: GitHubApi, query: str, **variables: object) -> Reply:
    reply = api.call("POST", api.graphql, {"query": query, "variables": variables})
    for fault in reply.read(_Outcome).errors:
        message = f"GitHub's GraphQL API answered: {fault.message}"
        if fault.type.startswith("RATE_LIMIT"):
            raise RateLimited(message, retry_after=reply.wait())
        if fault.type in ("FORBIDDEN", "INSUFFICIENT_SCOPES"):
            raise Forbidden(message)
        if fault.type in ("NOT_FOUND", "UNPROCESSABLE"):
            raise ForgeRefused(message)
        raise TryLater(message)  # a time-out or a fault of its own comes with no type
    return reply
