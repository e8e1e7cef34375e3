"""GitHub's GraphQL API, which alone can resolve threads. It reports its errors with a 200."""

from pydantic import AliasPath, Field

from agnus.errors import RateLimited, TryLater
from agnus.forges import shapes
from agnus.forges.api import MAX_PAGES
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


_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id comments(first: 1) { nodes { fullDatabaseId } } }
    }
  } }
}"""
_RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
_REOPEN = "mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { thread { id } } }"


class _Thread(shapes.Shape):
    id: str
    first_comment: str = Field(
        default="", validation_alias=AliasPath("comments", "nodes", 0, "fullDatabaseId")
    )


class _Page(shapes.Shape):
    nodes: list[_Thread]
    more: bool = Field(validation_alias=AliasPath("pageInfo", "hasNextPage"))
    cursor: str | None = Field(validation_alias=AliasPath("pageInfo", "endCursor"))


class _Answer(shapes.Shape):
    page: _Page = Field(
        validation_alias=AliasPath("data", "repository", "pullRequest", "reviewThreads")
    )


class Threads:
    def __init__(self, api: GitHubApi) -> None:
        self._api = api
        self._by_first_comment: dict[str, str] = {}

    def set_resolved(self, repository: str, number: int, comment_id: str, resolved: bool) -> None:
        if comment_id not in self._by_first_comment:
            self._list(repository, number)
        if thread := self._by_first_comment.get(comment_id):
            ask(self._api, _RESOLVE if resolved else _REOPEN, id=thread)

    def _list(self, repository: str, number: int) -> None:
        owner, _, name = repository.partition("/")
        cursor = None
        for _page in range(MAX_PAGES):
            reply = ask(self._api, _THREADS, owner=owner, name=name, number=number, after=cursor)
            page = reply.read(_Answer).page
            self._by_first_comment |= {thread.first_comment: thread.id for thread in page.nodes}
            if not page.more:
                return
            cursor = page.cursor
