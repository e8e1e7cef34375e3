"""A project on the stand-in: what people do to it, and what tests read back."""

import re
import time

from tests.support.github.accounts import ids
from tests.support.github.repository import Repository
from tests.support.github.smart_http import run_git
from tests.support.gitlab import documents, events, markdown, pipelines, readers
from tests.support.gitlab.accounts import DEVELOPER, GUEST, LEVELS, OWNER, REPORTER
from tests.support.gitlab.merge_requests import DRAFT, MergeRequest
from tests.support.gitlab.refusals import allowed, found, with_id

_EMOJI = {"+1": "thumbsup", "-1": "thumbsdown"}


class Project(Repository):
    """`quick_actions` has each line sent to the API that GitLab would have run.

    What a test writes through these methods is kept as it is, so it can plant such a line.
    """

    def __init__(self, forge, name, *, private=False):
        super().__init__(forge, name, private=private)
        self.owner = name.rpartition("/")[0]
        self.archived = False
        self.internal = False  # visible to whoever is signed in
        self.pipelines_must_succeed = False  # what the API says; `may_merge` always assumes it
        self.protected = {"main"}  # only maintainers can set a status on these branches
        self.branches, self.shares, self.quick_actions = {}, [], []
        self._commits = {}
        with (self.path / "config").open("a") as config:
            config.write("[receive]\nhideRefs = refs/merge-requests\n")

    def add_collaborator(self, user, permission="write"):
        """Or one of GitLab's roles, such as `guest` or `maintainer`."""
        self.collaborators[user.name] = LEVELS[permission]

    def share_with(self, group, permission="write"):
        self.shares.append((self.forge.accounts[group], LEVELS[permission]))

    def clone(self, user):
        clone = super().clone(user)
        if self.forge.ca_file:
            clone.git("config", "http.sslCAInfo", self.forge.ca_file)
        return clone

    def fork(self, user):
        fork = Project(self.forge, f"{user.name}/{self.leaf}", private=self.private)
        fork.git("fetch", self.path, "refs/heads/*:refs/heads/*")
        fork.branches = dict(self.branches)
        self.forks[user.name] = fork
        return fork

    def rename(self, name):
        """No hook is told of this, nor of a change of visibility."""
        self.name = f"{self.owner}/{name}"
        self.names.add(self.name.lower())

    def set_private(self, private):
        self.private = private

    def add_pull(self, user, head, *, base="main", title="A change", body="", draft=False, **rest):
        owner, _, branch = head.rpartition(":")
        title = f"Draft: {title}" if draft else title
        pull = MergeRequest(
            repository=self,
            source=self.forks[owner] if owner else self,
            number=len(self.pulls) + 1,
            author=user,
            title=title,
            body=body,
            head=branch,
            base=base,
            draft=bool(DRAFT.match(title)),
            unprepared_reads=self.forge.unprepared_reads,
            **rest,
        )
        pull.source.read_branches(user)
        pull.add_version(user, pull.source.branches[branch])
        self.pulls[pull.number] = pull
        pipelines.choose_head(pull)
        events.merge_request(pull, user, "open")
        return pull.number

    def edit_pull(self, number, user=None, **fields):
        """Such as `title` or `body`."""
        self.update_pull(self.pulls[number], user or self.forge.maintainer, **fields)
        self.forge.webhooks.flush()

    def close_pull(self, number):
        self.edit_pull(number, state="closed")

    def reopen_pull(self, number):
        self.edit_pull(number, state="open")

    def mark_ready(self, number):
        self.edit_pull(number, title=DRAFT.sub("", self.pulls[number].title))

    def retarget_pull(self, number, base):
        self.read_branches(self.forge.maintainer)
        self.edit_pull(number, base=base)

    def merge_pull(self, number, how="merge"):
        """Or `squash`, which fast-forwards, and so leaves `merge_commit_sha` null."""
        pull = self.pulls[number]
        before = self.branches[pull.base]
        if how == "squash":
            tip = pull.squash_commit = self.commit_merge(pull, pull.title, before)
        else:
            assert how == "merge"
            subject = f"Merge branch '{pull.head}' into '{pull.base}'"
            message = f"{subject}\n\n{pull.title}\n\nSee merge request {self.name}!{number}"
            tip = pull.merge_commit = self.commit_merge(pull, message, before, pull.head_sha)
        self.git("update-ref", f"refs/heads/{pull.base}", tip)
        self.update_pull(pull, self.forge.maintainer, state="closed", merged=True)
        self.forge.notice_push(self, self.forge.maintainer)

    def comment(self, user, number, body, *, internal=False):
        note = self.pulls[number].add_note(user, body, internal=internal)
        self.forge.webhooks.flush()
        return readers.comment(note)

    def edit_comment(self, user, comment_id, body):
        note = self._note(comment_id)
        note.discussion.pull.edit_note(user, note, body)
        self.forge.webhooks.flush()

    def add_reply(self, user, number, comment_id, body):
        pull = self.pulls[number]
        above = with_id(pull.notes, comment_id)
        return readers.comment(pull.add_note(user, body, to=above.discussion))

    def react(self, user, comment_id, content="+1"):
        """Or any of GitLab's names, such as `thumbsup_tone2`."""
        self._note(comment_id).updated_at = time.time()
        name = _EMOJI.get(content, content)
        award = documents.award(self.forge, next(ids), user, name, comment_id)
        self.reactions.setdefault(comment_id, []).append(award)
        return award

    def open_issue(self, user, title, body="", *, confidential=False):
        """Returns its number. Issues are counted apart from merge requests: #1 is not !1."""
        issue = {"id": next(ids), "title": title, "body": body, "author": user}
        self.issues[len(self.issues) + 1] = issue | {"confidential": confidential}
        return len(self.issues)

    def start_pipeline(self, number, kind="branch"):
        """Returns its id. It has one job, `test`, which runs until `finish_pipeline`.

        `branch` and `fork` run in the source project; `detached` and `merged-results` in this one.
        """
        with self.forge.lock:
            pipeline = pipelines.start(self.pulls[number], kind)
        self.forge.webhooks.flush()
        return pipeline.id

    def finish_pipeline(self, pipeline_id, state="success"):
        """Or `failed`."""
        with self.forge.lock:
            with_id(self.forge.pipelines, pipeline_id).jobs[0].move(state)
        self.forge.webhooks.flush()

    def head_pipeline(self, number):
        """As the API shows it, with its latest `statuses`, its own job among them. Or None."""
        if not (head := self.pulls[number].head_pipeline):
            return None
        statuses = [readers.status(job) for job in head.latest_jobs]
        return documents.pipeline(head) | {"statuses": statuses}

    def may_merge(self, number):
        """Under "Pipelines must succeed"."""
        pull = self.pulls[number]
        head = pull.head_pipeline
        return bool(head and head.tests(pull.head_sha) and head.status == "success")

    def comments(self, number):
        return self._read(number, inline=False)

    def inline_comments(self, number):
        return self._read(number, inline=True)

    # The rest serves the API.

    @property
    def leaf(self):
        return self.name.rpartition("/")[2]

    @property
    def namespace(self):
        return self.forge.accounts[self.owner]

    @property
    def groups(self):
        return getattr(self.namespace, "lineage", [])

    @property
    def visibility(self):
        return "private" if self.private else "internal" if self.internal else "public"

    @property
    def pipelines(self):
        return [each for each in self.forge.pipelines if each.project is self]

    def direct_level(self, user):
        return OWNER if user.name == self.owner else self.collaborators.get(user.name, 0)

    def level(self, user):
        """As a member, by any route. An administrator need not be one."""
        inherited = [group.level(user) for group in self.groups]
        shared = [min(group.level(user), most) for group, most in self.shares]
        return max([self.direct_level(user), *inherited, *shared])

    def access(self, user):
        return OWNER if user.site_admin else max(self.level(user), 0 if self.private else GUEST)

    def permission(self, user):
        return "read" if self.access(user) else "none"

    def shows_code_to(self, user):
        return not self.private or self.access(user) >= REPORTER

    def require(self, user, level):
        """For git."""
        if level == "write":
            allowed(user.has_scope("api", "write_repository"))
            allowed(self.access(user) >= DEVELOPER and not self.archived)
        allowed(user.has_scope("api", "write_repository", "read_repository"))
        allowed(self.shows_code_to(user))

    def commit(self, name):
        if name in self._commits:
            return self._commits[name]
        asked = f"{' '.join(name.split())}^{{commit}}\n".encode()
        sha, kind, *_ = run_git(self.path, "cat-file", "--batch-check", content=asked).split()
        found(kind == b"commit", "Commit")
        return self._commits.setdefault(sha.decode(), documents.commit(self, sha.decode()))

    def lines(self, sha, path):
        text = run_git(self.path, "show", f"{sha}:{path}").decode(errors="replace")
        return re.findall(r"[^\n]*\n|[^\n]+", text)

    def commit_merge(self, pull, message, *parents):
        tree = self.git("merge-tree", "--write-tree", parents[0], pull.head_sha)
        return self.git("commit-tree", tree, *(f"-p{each}" for each in parents), "-m", message)

    def run_quick_actions(self, text):
        """Records them, and returns the rest of the text."""
        kept, actions = markdown.take_quick_actions(text)
        self.quick_actions += actions
        return kept

    def update_pull(self, pull, user, **fields):
        before, state, base = events.watched(pull), pull.state, pull.base
        vars(pull).update(fields)
        pull.draft = bool(DRAFT.match(pull.title))
        if events.watched(pull) == before:
            return
        action = "update"
        if pull.state != state:
            action = {"merged": "merge", "closed": "close", "opened": "reopen"}[pull.status]
            pull.ended_at = time.time()
        tip = pull.source.branches.get(pull.head, pull.head_sha)
        if pull.base != base or (action == "reopen" and tip != pull.head_sha):
            pull.add_version(user, tip)
            pipelines.choose_head(pull)
        if pull.base != base:
            pull.add_system_note(user, f"changed target branch from `{base}` to `{pull.base}`")
        if pull.draft != before["draft"]:
            word = "draft" if pull.draft else "ready"
            pull.add_system_note(user, f"marked this merge request as **{word}**")
        pull.touch()
        events.merge_request(pull, user, action, before=before)

    def read_branches(self, user):
        listed = self.git(
            "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"
        )
        before, self.branches = self.branches, dict(map(str.split, listed.splitlines()))
        for name in before | self.branches:
            if before.get(name) != self.branches.get(name):
                events.push(self, user, name, before.get(name), self.branches.get(name))

    def follow_branches(self, source, user):
        for pull in self.pulls.values():
            if pull.state != "open" or pull.source is not source:
                continue
            if not (tip := source.branches.get(pull.head)):
                self.update_pull(pull, user, state="closed")
            elif tip != (former := pull.head_sha):
                pull.add_version(user, tip)
                pull.add_system_note(user, f"added 1 commit\n\n<ul><li>{tip[:8]}</li></ul>")
                pipelines.choose_head(pull)
                pull.touch()
                events.merge_request(pull, user, "update", oldrev=former)

    def _note(self, identity):
        return with_id([note for pull in self.pulls.values() for note in pull.notes], identity)

    def _read(self, number, *, inline):
        written = (note for note in self.pulls[number].notes if not note.system)
        return [readers.comment(n) for n in written if bool(n.discussion.position) == inline]
