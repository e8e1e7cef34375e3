"""At merge, each posted finding was fixed or ignored. Most never get any other signal."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import cache
from uuid import UUID

from agnus.diffs import Change, Diff, parse_diff, split_lines
from agnus.forges.protocol import ForgeRefused
from agnus.jobs import Lease
from agnus.limits.forge_pace import forge_of
from feedback.corrections.fates import Fate, Trace, balance, trace
from feedback.corrections.intake import note_other_fix
from feedback.models import Signal
from feedback.signals.reactions import read_reactions
from feedback.signals.record import record_signal
from reviews.analysers.secrets.scan import scan_secrets
from reviews.core.finding import Finding, Source
from reviews.core.identity import found_again
from reviews.core.listing import Listings
from reviews.mirrors import mirror_of
from reviews.models import PullRequest, Review, StoredFinding
from reviews.pipeline.analyse.selection import select_files

logger = logging.getLogger(__name__)


def settle_merge(lease: Lease, pull_id: int) -> str:
    pull = PullRequest.objects.filter(pk=pull_id).first()
    rows = list(pull.findings.filter(shown=True)) if pull else []
    if not (pull and rows and pull.latest_review and (connection := pull.repository.connection)):
        return "Nothing was posted."
    mirror = mirror_of(pull.repository)
    with forge_of(connection) as forge:
        remote = forge.pull(pull.repository.path, pull.number)
        if not remote.merged:
            return "It was not merged, which teaches nothing."
        try:
            read_reactions(pull, connection, forge)
        except ForgeRefused as refusal:
            logger.warning("Could not read the reactions on %s: %s", pull, refusal)
        if pull.latest_review.review_settings.is_agent(remote.author):
            return "An agent wrote it, so its fixes teach nothing."
        mirror.fetch(
            forge.remote(pull.repository.path),
            number=pull.number,
            head_sha=remote.head_sha,
            base_ref=remote.base_ref,
        )
    latest = pull.latest_review
    # The base branch holds the change by now, so compare with the base as it was at review.
    with mirror.change(latest.base_sha or remote.base_sha, remote.head_sha) as change:
        reviewed = select_files(change, latest.review_settings).change
        traces = list(_traces(rows, scan_secrets(reviewed).change))
    pushes = pull.reviews.exclude(pushed_by="").values_list("head_sha", "pushed_by")
    by_agents = {sha for sha, login in pushes if latest.review_settings.is_agent(login)}
    overridden = pull.overrides.filter(head_sha=remote.head_sha).exists()
    outcomes: Counter[str] = Counter()
    for row, found in traces:
        value = _outcome(row, found.fate, reviewed=latest.head_sha == remote.head_sha)
        # A fix that no review saw came with the last push.
        if value == Signal.Value.ACCEPTED and (row.resolved_in or remote.head_sha) in by_agents:
            continue
        if value == Signal.Value.REJECTED and overridden:  # it was merged in need, not ignored
            continue
        if value:
            source, authority = Signal.Source.MERGE, Signal.Authority.OUTCOME
            record_signal(row, value, source=source, authority=authority, key="merge")
            outcomes[value] += 1
        if value == Signal.Value.ACCEPTED and found.fate is Fate.EDITED:
            note_other_fix(row, found.after, sent_by=remote.author, number=pull.number)
    return f"{outcomes['accepted']} fixed and {outcomes['rejected']} ignored, of {len(rows)}."


def _outcome(row: StoredFinding, fate: Fate, *, reviewed: bool) -> str | None:
    """`reviewed` says whether the finding's state is that of the head that was merged."""
    resolved = row.state == row.State.RESOLVED
    if fate in (Fate.DELETED, Fate.UNCLEAR):
        return None
    if fate is Fate.MOVED:
        return Signal.Value.REJECTED
    if resolved and fate is Fate.UNTOUCHED and (row.curated or row.source == Source.RULE):
        return None  # its rule changed, not the code
    if resolved:
        # With the lines untouched, a check or the model saw the fix elsewhere.
        return Signal.Value.ACCEPTED
    if fate is Fate.UNTOUCHED:
        rechecked = row.source != Source.MODEL or row.finding.blocks
        return None if rechecked and not reviewed else Signal.Value.REJECTED
    if fate is Fate.EDITED:
        # Still open after a review of the edit means that the problem outlived it.
        return Signal.Value.REJECTED if reviewed else Signal.Value.ACCEPTED
    return None


def _traces(rows: list[StoredFinding], merged: Change) -> Iterator[tuple[StoredFinding, Trace]]:
    listings, at_merge = Listings(merged), balance(merged.diff)

    @cache
    def as_reviewed(review: Review) -> tuple[Diff, dict[UUID, Finding], set[str]]:
        diff, findings = parse_diff(review.diff), review.result.findings if review.result else ()
        return diff, {each.id: each for each in findings}, set(balance(diff) - at_merge)

    for row in rows:
        diff, findings, lost = as_reviewed(row.review)
        posted = findings.get(row.pk, row.finding)
        found = found_again(row.finding, listings)
        shown = [line for file in diff.files if file.path == posted.file for line in file.lines()]
        then = {line.new: line.text for line in shown if line.new}
        if posted.line not in then:
            # Outside the diff, all that is known of the code is the flagged lines themselves.
            stands = found.intact and posted.code.strip()
            yield row, Trace(fate=Fate.UNTOUCHED if stands else Fate.UNCLEAR)
            continue
        start = list(then).index(posted.line)
        flagged = range(start, start + posted.last_line - posted.line + 1)
        now = split_lines(merged.after.read(found.finding.file) or "")
        yield row, trace(list(then.values()), flagged, now, lost)
