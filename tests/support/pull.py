"""A pull request on either forge, as its author sees it."""

import secrets


def app(**changed):
    """A file of 40 lines. `app(line_2="1 / 0")` gives the second another value."""
    names = [f"line_{number}" for number in range(1, 41)]
    return "".join(f"{name} = {changed.get(name, n)}\n" for n, name in enumerate(names, 1))


PROJECT = {"app.py": app()}
BUGGY = {"app.py": app(line_2="line_1 / 0")}
FIXED = {"app.py": app(line_2="line_1 / 2")}


def finding(**fields):
    """What a model would say of `BUGGY`."""
    place = {"file": "app.py", "line": 2, "severity": "error", "category": "logic"}
    return place | {"description": "This divides by zero.", "confidence": 0.93} | fields


class Pull:
    """Opens it, from a new branch with these files. `sha` is its latest head."""

    def __init__(self, repository, files=BUGGY, *, from_fork=False, **options):
        self.repository, forge = repository, repository.forge
        self.on_gitea = forge.kind == "gitea"
        user = forge.stranger if from_fork else forge.author
        self.clone = (repository.fork(user) if from_fork else repository).clone(user)
        branch = f"change-{secrets.token_hex(4)}"
        self.clone.branch(branch)
        self.sha = self.clone.commit(files)
        self.clone.push()
        head = f"{user.name}:{branch}" if from_fork else branch
        self.number = repository.open_pull(user, head, **options)

    def push(self, files, *, amend=False):
        self.clone.commit(files, f"Change {secrets.token_hex(4)}", amend=amend)
        return self._publish()

    def push_back_to(self, sha):
        self.clone.git("reset", "--hard", sha)
        return self._publish()

    def rebase(self, files):
        """Onto `main`, once that has gained these files."""
        main = self.repository.clone(self.repository.forge.maintainer)
        main.commit(files)
        main.push()
        self.clone.git("pull", "--rebase", "origin", "main")
        return self._publish()

    def comment(self, user, body):
        return self.repository.comment(user, self.number, body)

    def reply(self, user, body, to=0):
        """In the thread of its inline comment at that index."""
        return self.repository.reply(user, self.number, self.inline[to]["id"], body)

    @property
    def replies(self):
        """The text of each of our answers in a thread."""
        return [each["body"] for each in self.inline if "agnus:answer-" in each["body"][:30]]

    @property
    def inline(self):
        return self.repository.inline_comments(self.number)

    @property
    def places(self):
        """The path and line of each inline comment."""
        line = "position" if self.on_gitea else "line"
        return sorted((each["path"], each[line]) for each in self.inline)

    @property
    def forge_reviews(self):
        return self.repository.reviews(self.number)

    @property
    def summaries(self):
        reviews = [each for each in self.forge_reviews if "agnus:summary" in each["body"][:30]]
        return reviews + [each for each in self._ours if "agnus:answer-" not in each["body"]]

    @property
    def answers(self):
        """The text of each answer to a command."""
        return [each["body"] for each in self._ours if "agnus:answer-" in each["body"]]

    @property
    def _ours(self):
        comments = self.repository.comments(self.number)
        return [each for each in comments if each["user"]["login"].startswith("agnus")]

    @property
    def summary(self):
        """The text of the only one."""
        (only,) = self.summaries
        return only["body"]

    @property
    def posted(self):
        """All the text that Agnus has put on it."""
        written = [*self.inline, *self.forge_reviews, *self._ours]
        return "\n".join(each["body"] for each in written)

    def state(self, sha=None):
        """Of the commit status, or None."""
        status = self.repository.status(sha or self.sha)
        return status and status["status" if self.on_gitea else "state"]

    def _publish(self):
        self.clone.push(force=True)
        self.sha = self.clone.git("rev-parse", "HEAD")
        return self.sha
