"""A repository on the stand-in: what people do to it, and what tests read back."""

from tests.support.gitea import Clone
from tests.support.github import documents
from tests.support.github.accounts import ids
from tests.support.github.exchange import Refusal
from tests.support.github.pulls import Pull
from tests.support.github.smart_http import run_git

_LEVELS = ["none", "read", "write", "admin"]


class DirectClone(Clone):
    """Its own clones and pushes skip HTTP, which takes three times the processes."""

    def _transfer(self, *arguments):
        self.git("-c", f"url.{self._repository.path}.insteadOf={self._url}", *arguments)
        if arguments[0] == "push":
            self._repository.forge.notice_push(self._repository, self._user)


class Repository:
    def __init__(self, forge, name, *, private=False):
        self.forge, self.name, self.private, self.id = forge, name, private, next(ids)
        self.owner = name.partition("/")[0]
        self.names = {name.lower()}
        self.path = forge.scratch / f"{self.id}.git"
        self.collaborators, self.pulls, self.reactions, self.statuses = {}, {}, {}, {}
        self.hooks, self.forks, self.labels, self.issues = [], {}, {}, {}
        self.resolved = set()  # the first comments of resolved threads
        run_git(forge.scratch, "init", "--bare", "--template=", "-b", "main", self.path)
        with (self.path / "config").open("a") as config:
            config.write("[receive]\nhideRefs = refs/pull\nautogc = false\n")
        forge.repositories.append(self)

    @property
    def url(self):
        return f"{self.forge.url}/{self.name}"

    def add_collaborator(self, user, permission="write"):
        self.collaborators[user.name] = permission

    def clone(self, user):
        return DirectClone(self, user)

    def fork(self, user):
        fork = Repository(self.forge, f"{user.name}/{self.name.partition('/')[2]}")
        fork.add_collaborator(user, "admin")
        fork.git("fetch", self.path, "refs/heads/*:refs/heads/*")
        self.forks[user.name] = fork
        return fork

    def rename(self, name):
        self.name = f"{self.owner}/{name}"
        self.names.add(self.name.lower())
        self._announce("repository", "renamed")

    def set_private(self, private):
        self.private = private
        self._announce("repository", "privatized" if private else "publicized")

    def open_pull(self, user, head, **options):
        """Returns its number. From a fork, `head` is `owner:branch`."""
        with self.forge.lock:
            number = self.add_pull(user, head, **options)
        self.forge.webhooks.flush()
        return number

    def add_pull(self, user, head, *, base="main", title="A change", body="", draft=False):
        owner, _, branch = head.rpartition(":")
        pull = Pull(
            repository=self,
            source=self.forks[owner] if owner else self,
            number=len(self.pulls) + len(self.issues) + 1,
            author=user,
            title=title,
            body=body,
            head=branch,
            base=base,
            draft=draft,
        )
        self._move_refs(pull)
        self.pulls[pull.number] = pull
        self._queue("pull_request", "opened", user, **self._about(pull.number))
        return pull.number

    def wait_for_head(self, number, sha):
        assert self.pulls[number].head_sha == sha

    def close_pull(self, number):
        self._change(number, "closed", state="closed")

    def reopen_pull(self, number):
        self._move_refs(self.pulls[number])
        self._change(number, "reopened", state="open")

    def mark_ready(self, number):
        self._change(number, "ready_for_review", draft=False)

    def retarget_pull(self, number, base):
        former, sha = self.pulls[number].base, self.git("rev-parse", f"refs/heads/{base}")
        changes = {"base": {"ref": {"from": former}, "sha": {"from": self.pulls[number].base_sha}}}
        self._change(number, "edited", extra={"changes": changes}, base=base, base_sha=sha)

    def set_labels(self, user, number, names):
        labels = [documents.label(self.url, {"name": name, "color": "ffffff"}) for name in names]
        before = [each["name"] for each in self.pulls[number].labels]
        added = [{"label": each} for each in labels if each["name"] not in before]
        for extra in added or [None]:
            action = "labeled" if extra else "unlabeled"
            self._change(number, action, sender=user, extra=extra, labels=labels)

    def merge_pull(self, number, how="merge"):
        """Or `squash`, or `rebase`."""
        pull = self.pulls[number]
        tip = base = f"refs/heads/{pull.base}"
        steps = [pull.head_sha]
        if how == "rebase":
            steps = self.git("rev-list", "--reverse", f"{base}..{pull.head_sha}").split()
        message = {"merge": "Merge", "squash": f"{pull.title} (#{number})"}.get(how, pull.title)
        side = ["-p", pull.head_sha] if how == "merge" else []
        for sha in steps:
            tree = self.git("merge-tree", "--write-tree", base, sha)
            tip = self.git("commit-tree", tree, "-p", tip, *side, "-m", message)
        self.git("update-ref", base, tip)
        self._change(number, "closed", state="closed", merged=True, merge_commit=tip)

    def enqueue(self, number, behind=None):
        """Adds it to the merge queue, after the group `behind`. Returns its own group's commit."""
        pull = self.pulls[number]
        parent = behind or self.git("rev-parse", f"refs/heads/{pull.base}")
        tree = self.git("merge-tree", "--write-tree", parent, pull.head_sha)
        sha = self.git("commit-tree", tree, "-p", parent, "-p", pull.head_sha, "-m", "Merge")
        ref = f"refs/heads/gh-readonly-queue/{pull.base}/pr-{number}-{parent}"
        self.git("update-ref", ref, sha)
        group = {"head_sha": sha, "head_ref": ref, "base_sha": parent}
        group |= {"base_ref": f"refs/heads/{pull.base}"}
        self._announce("merge_group", "checks_requested", merge_group=group)
        return sha

    def comment(self, user, number, body):
        comment = self.add_comment(user, number, body)
        self.forge.webhooks.flush()
        return comment

    def reply(self, user, number, comment_id, body):
        """Answers in the thread of an inline comment."""
        with self.forge.lock:
            comment = self.add_reply(user, number, comment_id, body)
        self.forge.webhooks.flush()
        return comment

    def open_issue(self, user, title, body=""):
        """Returns its number."""
        number = len(self.pulls) + len(self.issues) + 1
        self.issues[number] = {"title": title, "body": body, "author": user}
        return number

    def add_reply(self, user, number, comment_id, body):
        pull = self.pulls[number]
        above = next(each for each in pull.inline if each["id"] == comment_id)
        review = documents.review(self.url, user, "", "COMMENTED", pull.head_sha)
        sent = {"body": body, "path": above["path"], "line": above["line"]}
        sent["in_reply_to_id"] = above.get("in_reply_to_id", comment_id)
        comment = documents.inline_comment(self.url, user, review, sent)
        pull.reviews.append(review)
        pull.inline.append(comment)
        pull.touch()
        self.queue_inline(user, pull, comment)
        return comment

    def react(self, user, comment_id, content="+1"):
        inline = (each for pull in self.pulls.values() for each in pull.inline)
        counts = next(each for each in inline if each["id"] == comment_id)["reactions"]
        counts[content] += 1
        counts["total_count"] += 1
        reaction = {"user": documents.user(self.url, user), "content": content}
        self.reactions.setdefault(comment_id, []).append(documents.record(self.url) | reaction)

    def pull(self, number):
        return documents.pull(self, self.pulls[number])

    def comments(self, number):
        return [dict(each) for each in self.pulls[number].comments]

    def reviews(self, number):
        return [dict(each) for each in self.pulls[number].reviews]

    def inline_comments(self, number):
        return [dict(each) for each in self.pulls[number].submitted_inline()]

    def status(self, sha, context="agnus"):
        """The commit's latest status in that context, or None. `.statuses[sha]` has them all."""
        latest_first = reversed(self.statuses.get(sha, []))
        return next((each for each in latest_first if each["context"] == context), None)

    # The rest serves the API.

    def git(self, *arguments):
        return run_git(self.path, *arguments).decode(errors="replace").strip()

    def permission(self, user):
        if user.site_admin:
            return "admin"
        if user.installed_on == self.owner:
            return "write"
        return self.collaborators.get(user.name, "none" if self.private else "read")

    def require(self, user, level):
        if _LEVELS.index(self.permission(user)) < _LEVELS.index(level):
            raise Refusal(404, "Not Found")

    def add_comment(self, user, number, body):
        comment = documents.written(self.url, user, body, "html issue")
        self.pulls[number].comments.append(comment)
        self.pulls[number].touch()
        issue = {"number": number, "pull_request": {"url": self.url}}
        self._queue("issue_comment", "created", user, issue=issue, comment=comment)
        return comment

    def queue_inline(self, user, pull, comment):
        about = {"pull_request": self.pull(pull.number), "comment": comment}
        self._queue("pull_request_review_comment", "created", user, **about)

    def follow_branches(self, source, user):
        for pull in self.pulls.values():
            if pull.state == "open" and pull.source is source and self._move_refs(pull):
                self._queue("pull_request", "synchronize", user, **self._about(pull.number))

    def _move_refs(self, pull):
        """Whether the head moved. As on GitHub, `base_sha` lags until it does."""
        sha = pull.source.git("rev-parse", f"refs/heads/{pull.head}")
        if sha == pull.head_sha:
            return False
        self.git("fetch", pull.source.path, f"+{sha}:refs/pull/{pull.number}/head")
        pull.head_sha, pull.base_sha = sha, self.git("rev-parse", f"refs/heads/{pull.base}")
        pull.touch()
        return True

    def _about(self, number):
        return {"number": number, "pull_request": self.pull(number)}

    def _change(self, number, action, *, sender=None, extra=None, **fields):
        vars(self.pulls[number]).update(fields)
        self.pulls[number].touch()
        self._announce("pull_request", action, sender, **self._about(number), **(extra or {}))

    def _announce(self, event, action, sender=None, **about):
        self._queue(event, action, sender or self.forge.maintainer, **about)
        self.forge.webhooks.flush()

    def _queue(self, event, action, sender, **about):
        about |= {"repository": documents.repository(self)}
        payload = {"action": action, "sender": documents.user(self.url, sender), **about}
        self.forge.webhooks.queue(self.forge.hooks(self), event, payload)
