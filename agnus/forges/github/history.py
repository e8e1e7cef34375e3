"""Recent review threads. GraphQL gives those of many pull requests, and their state, at once."""

from pydantic import AliasPath, Field

from agnus.forges import shapes
from agnus.forges.github.api import GitHubApi
from agnus.forges.github.graphql import ask
from agnus.forges.values import RemoteComment, RemoteThread

PAGES = 4
PULLS_A_PAGE = 25

_HISTORY = """
query($owner: String!, $name: String!, $pulls: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(first: $pulls, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}) {
      pageInfo { hasNextPage endCursor }
      nodes { number merged reviewThreads(first: 30) { nodes {
        path isResolved isOutdated
        comments(first: 10) { nodes {
          fullDatabaseId body createdAt state author { login __typename }
        } }
      } } }
    }
  }
}"""


class _Comment(shapes.Shape):
    id: str = Field(alias="fullDatabaseId", pattern=r"^[0-9]{1,18}$")
    body: shapes.Text
    created_at: shapes.Moment = Field(alias="createdAt")
    state: str
    # The author is null once the account is deleted.
    login: shapes.Label = Field(default="ghost", validation_alias=AliasPath("author", "login"))
    kind: str = Field(default="User", validation_alias=AliasPath("author", "__typename"))

    def value(self) -> RemoteComment:
        return RemoteComment(
            id=self.id,
            author=self.login,
            body=self.body,
            by_bot=self.kind == "Bot",
            created_at=self.created_at,
        )


class _Thread(shapes.Shape):
    path: shapes.Text
    resolved: bool = Field(alias="isResolved")
    outdated: bool = Field(alias="isOutdated")
    comments: list[_Comment] = Field(validation_alias=AliasPath("comments", "nodes"))


class _Pull(shapes.Shape):
    number: shapes.Number
    merged: bool
    threads: list[_Thread] = Field(validation_alias=AliasPath("reviewThreads", "nodes"))

    def values(self) -> list[RemoteThread]:
        return [
            RemoteThread(
                number=self.number,
                merged=self.merged,
                path=thread.path,
                comments=tuple(comments),
                resolved=thread.resolved,
                outdated=thread.outdated,
            )
            for thread in self.threads
            if (comments := [each.value() for each in thread.comments if each.state != "PENDING"])
        ]


class _Page(shapes.Shape):
    nodes: list[_Pull]
    more: bool = Field(validation_alias=AliasPath("pageInfo", "hasNextPage"))
    cursor: str | None = Field(validation_alias=AliasPath("pageInfo", "endCursor"))


class _Answer(shapes.Shape):
    page: _Page = Field(validation_alias=AliasPath("data", "repository", "pullRequests"))


def recent_threads(api: GitHubApi, repository: str) -> list[RemoteThread]:
    owner, _, name = repository.partition("/")
    found, cursor = [], None
    for _page in range(PAGES):
        reply = ask(api, _HISTORY, owner=owner, name=name, pulls=PULLS_A_PAGE, after=cursor)
        page = reply.read(_Answer).page
        found += [thread for pull in page.nodes for thread in pull.values()]
        if not page.more:
            break
        cursor = page.cursor
    return found
