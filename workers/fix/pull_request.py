"""`agnus fix --open-pr`."""

import re
from collections.abc import Sequence
from contextlib import closing, suppress
from urllib.parse import urlsplit

from agnus.environment import setting
from agnus.errors import BadInput, TryLater
from agnus.forges import hosted_kind, open_forge, traits
from agnus.forges.protocol import Forge, ForgeRefused, NotOnForge
from agnus.forges.values import Credentials, ForgeKind, InlineComment, NewPull, RemotePull
from agnus.git.worktree import Worktree
from agnus.redaction.secrets import is_fixture, mask_secrets
from agnus.text_templates import text_templates
from reviews.core.finding import Finding, Source
from reviews.core.loop_state import LoopState
from reviews.publish import markdown
from workers.fix.branch import Branch
from workers.fix.loop import LocalLoop
from workers.fix.output import say

MAX_COMMENTS = 50
MAX_BODY = 60_000  # GitHub refuses one of over 65,536 characters
MAX_TITLE = 200

_ORIGIN = re.compile(
    r"(?:(?P<web>https?://)(?:[^/]*@)?(?P<place>[^@/]+)/"
    r"|ssh://(?:[^/]*@)?(?P<ssh>[^/:]+)(?::\d+)?/"
    r"|(?:[^/:]*@)?(?P<scp>[^/:]+):/?)"
    r"(?P<path>[\w.-]+(?:/[\w.-]+?)+?)(?:\.git)?/?"
)
_TEMPLATES = text_templates("workers.fix", "templates")
_TEMPLATES.filters.update(
    prose=markdown.prose, one_line=markdown.one_line, code_span=markdown.code_span
)


def check_ready(worktree: Worktree, forge_kind: ForgeKind | None) -> None:
    """Before the coder runs, so that no time is spent on work that cannot be delivered."""
    _destination(Branch(worktree), forge_kind)


def open_pull_request(
    worktree: Worktree, base_ref: str | None, loop: LocalLoop, forge_kind: ForgeKind | None
) -> str:
    """Returns its address."""
    branch, state = Branch(worktree), loop.state
    readings = _destination(branch, forge_kind)
    try:
        _refuse_secrets(branch, state)
        credentials, name = _first_that_answers(readings)
        with closing(open_forge(credentials)) as forge:
            default = forge.repository(name).default_branch
            base = branch.on_origin(base_ref) or default
            head = branch.commit(base, default)
            branch.push(head, forge.remote(name))
            title = mask_secrets(branch.title(base))[:MAX_TITLE] or head
            new = NewPull(head=head, base=base, title=title, description=_description(state))
            pull = forge.open_pull(name, new)
            say(f"Pushed {head}: {forge.pull_url(name, pull.number)}")
            if pull.description.strip() != new.description:
                _comment_once(forge, name, pull, new.description)
            _comment_on_blockers(forge, name, pull, branch.sha, state)
            return forge.pull_url(name, pull.number)
    except (ForgeRefused, TryLater) as error:
        raise BadInput(f"--open-pr did not finish. Your work is in the checkout. {error}") from None


def _destination(branch: Branch, kind: ForgeKind | None) -> list[tuple[Credentials, str]]:
    """Each way to read the address of origin."""
    if not (origin := branch.origin):
        raise BadInput("--open-pr needs a remote named origin. Add one with `git remote add`.")
    if not (parts := _ORIGIN.fullmatch(origin)):
        raise BadInput("--open-pr needs an origin on a forge, such as https://host/owner/name.")
    base_url = f"{parts['web'] or 'https://'}{parts['place'] or parts['ssh'] or parts['scp']}"
    if not (kind := kind or hosted_kind(urlsplit(base_url).hostname or "")):
        options = " or ".join(f"--forge {each}" for each in ForgeKind)
        raise BadInput(f"Say which forge {base_url} is: {options}.")
    if not (token := setting("AGNUS_FORGE_TOKEN")):
        raise BadInput("--open-pr needs a token in AGNUS_FORGE_TOKEN that may push to origin.")
    if branch.has_conflicts:
        raise BadInput("--open-pr would commit unresolved conflicts. Resolve them first.")
    # The first parts of the path may be a folder that the forge is served under.
    path = parts["path"].split("/")
    starts = range(len(path) - 1) if traits(kind).nests_groups else [len(path) - 2]
    return [
        (
            Credentials(
                kind=kind, base_url="/".join([base_url, *path[:n]]), owner=path[n], token=token
            ),
            "/".join(path[n:]),
        )
        for n in starts
    ]


def _first_that_answers(readings: Sequence[tuple[Credentials, str]]) -> tuple[Credentials, str]:
    for credentials, name in readings[:-1]:
        with suppress(NotOnForge), closing(open_forge(credentials)) as forge:
            forge.repository(name)
            return credentials, name
    return readings[-1]


def _refuse_secrets(branch: Branch, state: LoopState) -> None:
    for each in (*state.blockers, *state.advice):
        if _stops_a_push(each.finding):
            raise BadInput(f"Nothing was pushed, as {each.finding.place} holds a secret.")
    # A review sees only the sum of the commits, and a push sends each of them.
    if finding := next(filter(_stops_a_push, branch.unpushed_secrets()), None):
        raise BadInput(
            f"Nothing was pushed, as {finding.place} holds a secret in an earlier commit, "
            "or in an edit that was not reviewed."
        )


def _stops_a_push(finding: Finding) -> bool:
    """Even a doubtful secret does, as a push is final. A test's made-up one does not."""
    is_made_up = is_fixture(finding.file) and not finding.severity.blocks
    return finding.source is Source.SCANNER and not is_made_up


def _description(state: LoopState) -> str:
    bodies = (_render("description.md", state=state, limit=limit) for limit in (50, 20, 5, 0))
    return next(body for body in bodies if len(body) <= MAX_BODY)


def _comment_once(forge: Forge, name: str, pull: RemotePull, body: str) -> None:
    """The description of a pull request that was already open is its author's to keep."""
    if all(comment.body.strip() != body for comment in forge.comments(name, pull.number)):
        forge.post_comment(name, pull.number, body)


def _comment_on_blockers(
    forge: Forge, name: str, pull: RemotePull, sha: str, state: LoopState
) -> None:
    if not (blockers := [each.finding for each in state.blockers if each.finding.inline]):
        return
    said = {each.body.partition("\n")[0] for each in forge.review_comments(name, pull.number)}
    due = [each for each in blockers[:MAX_COMMENTS] if _marker(each) not in said]
    try:
        if due:
            forge.post_review(name, pull.number, sha, _render("review.md"), _comments(due))
    except ForgeRefused as refusal:
        say(f"Warning: the blockers are listed, but have no comments of their own. {refusal}")


def _comments(findings: Sequence[Finding]) -> list[InlineComment]:
    return [
        InlineComment(
            path=each.file,
            line=each.line,
            end_line=each.end_line,
            body=_render("blocker.md", marker=_marker(each), finding=each),
        )
        for each in findings
    ]


def _marker(finding: Finding) -> str:
    return f"<!-- agnus:fix-{finding.fingerprint} -->"


def _render(template: str, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(**context).strip()
