"""An open pull request on any forge, and the steps that each forge takes its own way."""

import secrets

from agnus.forges import open_forge
from agnus.forges.values import Credentials, ForgeKind, InlineComment

LINES = [f"line_{number} = {number}\n" for number in range(1, 41)]


def kind_of(server):
    return ForgeKind(server.kind)


def connect(server, user=None, **credentials):
    credentials = {"token": (user or server.bot).token, "owner": "maintainer"} | credentials
    return open_forge(Credentials(kind=kind_of(server), base_url=server.url, **credentials))


def remark(line=2, body="Look here", **options):
    return InlineComment(path="app.py", line=line, body=body, **options)


def create_project(server, **options):
    return server.create_repository({"app.py": "".join(LINES)}, **options)


class Scene:
    """`app.py` has 40 lines, and a new branch alters the second."""

    def __init__(self, server, repository=None, *, opened=True, **options):
        self.server = server
        self.on_stand_in = server.kind != "gitea"
        self.repository = repository or create_project(server, **options)
        self.name = self.repository.name
        self.clone = self.repository.clone(server.author)
        self.base = self.clone.git("rev-parse", "HEAD")
        self.branch = f"change-{secrets.token_hex(4)}"
        self.clone.branch(self.branch)
        changed = "".join([LINES[0], f"branch = {self.branch!r}\n", *LINES[2:]])
        self.sha = self.clone.commit({"app.py": changed})
        self.clone.push()
        if opened:
            self.open()

    def open(self, *, draft=False):
        options = {"draft": draft} if self.on_stand_in else {"title": "WIP: " * draft + "A change"}
        self.number = self.repository.open_pull(self.server.author, self.branch, **options)

    def review(self, forge, *comments):
        """Posts the comments, and returns all that the pull request then has."""
        forge.post_review(self.name, self.number, self.sha, "Summary", comments or [remark()])
        return forge.review_comments(self.name, self.number)

    def mark_ready(self):
        if self.on_stand_in:
            return self.repository.mark_ready(self.number)
        return self.edit(title="A change")

    def retarget(self, base):
        if self.on_stand_in:
            return self.repository.retarget_pull(self.number, base)
        return self.edit(base=base)

    def edit(self, **fields):
        self.repository.api("PATCH", f"/pulls/{self.number}", json=fields)

    def react(self, user, comment_id, content):
        comment_id = int(comment_id)
        if self.on_stand_in:
            return self.repository.react(user, comment_id, content)
        path = f"/issues/comments/{comment_id}/reactions"
        return self.repository.api("POST", path, user=user, json={"content": content})

    def reply(self, user, comment_id, body):
        self.repository.reply(user, self.number, int(comment_id), body)
